"""A tool loop that forgets to append the assistant's reply, the best-known cause of "tool_call_id is not found"."""

import json
import os

from openai import OpenAI

client = OpenAI(api_key=os.environ["MOONSHOT_API_KEY"], base_url="https://api.moonshot.ai/v1")

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_weather",
            "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
        },
    },
]


def get_weather(city):
    return f"4 °C and sleet in {city}"


messages = [{"role": "user", "content": "Do I need a coat in Oslo?"}]
for _ in range(10):
    response = client.chat.completions.create(model="kimi-k3.1-pro", messages=messages, tools=TOOLS, temperature=0.3)
    message = response.choices[0].message
    if not message.tool_calls:
        print(message.content)
        break
    for call in message.tool_calls:
        result = get_weather(**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
