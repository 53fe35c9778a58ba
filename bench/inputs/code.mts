/** Source files: ordinary functions and classes, with a tool loop and its tools every so often. */
import { seededRandom } from "./random.mts";

const typescript = {
  head: `import OpenAI from "openai";

const MODEL = process.env.MODEL ?? "kimi-k3";
const client = new OpenAI({ apiKey: process.env.MOONSHOT_API_KEY, baseURL: "https://api.moonshot.ai/v1" });
`,
  plain: (name, { word, sentence, below }) => `
export interface ${name}Row {
  id: string;
  ${word()}Count: number;
  tags?: readonly string[];
}

export class ${name}Store {
  private readonly rows = new Map<string, ${name}Row>();

  add(row: ${name}Row): void {
    if (this.rows.has(row.id)) throw new Error(\`\${row.id} is taken\`);
    this.rows.set(row.id, { ...row, tags: row.tags?.filter((tag) => tag.length > ${below(9)}) });
  }

  summary(limit = ${below(99)}): { note: string; ids: string[] } {
    const note = "${sentence(8)}";
    const ids: string[] = [];
    for (const [id, row] of this.rows) {
      if (ids.length < limit && (row.tags ?? []).includes("${word()}")) ids.push(id.toUpperCase());
    }
    return { note, ids };
  }
}
`,
  agent: (name, { word, sentence }, isBroken) => `
const ${name}Tools = [
  {
    type: "function" as const,
    function: {
      name: "find_${word()}",
      description: "${sentence(8)}",
      parameters: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    },
  },
];

export async function ask${name}(question: string): Promise<string | null> {
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    { role: "system", content: "${sentence(12)}" },
    { role: "user", content: question },
  ];
  for (let round = 0; round < 20; round++) {
    const response = await client.chat.completions.create({ model: MODEL, messages, tools: ${name}Tools });
    const { message } = response.choices[0];
    ${isBroken ? "" : "messages.push(message);"}
    if (!message.tool_calls) return message.content;
    for (const call of message.tool_calls) {
      const result = await runTool(call.function.name, JSON.parse(call.function.arguments));
      messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
    }
  }
  return null;
}
`,
};

const python = {
  head: `import json
import os

from openai import OpenAI

MODEL = os.getenv("MODEL", "kimi-k3")
client = OpenAI(api_key=os.environ["MOONSHOT_API_KEY"], base_url="https://api.moonshot.ai/v1")
`,
  plain: (name, { word, sentence, below }) => `

class ${name}Store:
    def __init__(self) -> None:
        self.rows: dict[str, dict] = {}

    def add(self, row: dict) -> None:
        if row["id"] in self.rows:
            raise ValueError(f"{row['id']} is taken")
        self.rows[row["id"]] = {**row, "tags": [tag for tag in row.get("tags", []) if len(tag) > ${below(9)}]}

    def summary(self, limit: int = ${below(99)}) -> dict:
        note = "${sentence(8)}"
        ids = []
        for key, row in self.rows.items():
            if len(ids) < limit and "${word()}" in row["tags"]:
                ids.append(key.upper())
        return {"note": note, "ids": ids}
`,
  agent: (name, { word, sentence }, isBroken) => `

${name}_TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "find_${word()}",
            "description": "${sentence(8)}",
            "parameters": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
        },
    },
]


def ask_${name}(question: str) -> str | None:
    messages = [
        {"role": "system", "content": "${sentence(12)}"},
        {"role": "user", "content": question},
    ]
    for _ in range(20):
        response = client.chat.completions.create(model=MODEL, messages=messages, tools=${name}_TOOLS)
        message = response.choices[0].message
        ${isBroken ? "" : "messages.append(message)"}
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            result = run_tool(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
    return None
`,
};

/** The first agent forgets the assistant's message, so that a file with agents has exactly one finding. */
export function sourceFile(language, lines, { agentEvery = 400, random = seededRandom() } = {}) {
  const { head, plain, agent } = { typescript, python }[language];
  const parts = agentEvery === Infinity ? [] : [head];
  for (let written = 0, agents = 0; written < lines; written += parts.at(-1).split("\n").length - 1) {
    const name = `Part${parts.length}`;
    const isAgent = agentEvery !== Infinity && written >= agents * agentEvery;
    parts.push(isAgent ? agent(name, random, agents++ === 0) : plain(name, random));
  }
  return parts.join("");
}

/** TypeScript in which one `main` calls every agent, and all of them send through one helper. */
export function connectedFile(lines) {
  const text = sourceFile("typescript", lines).replaceAll("await client.chat.completions.create(", "await send(");
  const calls = Array.from(
    text.matchAll(/function (ask\w+)/g),
    ([, name]) => `  console.log(await ${name}(question));\n`,
  );
  return `${text}
function send(body: OpenAI.ChatCompletionCreateParamsNonStreaming) {
  return client.chat.completions.create(body);
}

async function main(question: string) {
${calls.join("")}}

await main(process.argv[2]);
`;
}

/** TypeScript whose agents, and all else, lie in one function. */
export function wrappedFile(lines) {
  const body = sourceFile("typescript", lines).slice(typescript.head.length).replaceAll("export ", "");
  return `${typescript.head}\nexport function createAgents() {${body}}\n`;
}
