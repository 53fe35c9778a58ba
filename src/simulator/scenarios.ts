/** What the simulated model says next. It keeps no state: like the real one, it goes by the request alone. */
import { type Json, type JsonObject, isJsonObject, stringifyExact } from "../api/json";
import { excerpt } from "../api/text";
import type { AssistantMessage, ChatRequest, ToolCall } from "../api/wire";
import { withoutReminders } from "../guard/reminders";
import { valueAt } from "../lint/data";
import { expectsReasoning, resolveTarget } from "../lint/target";
import { declaredTools } from "../lint/tools";
import { forcesCall } from "../session/history";
import type { Scenario } from "../session/lens";
import { sampleOf } from "./sample";

interface Tool {
  name: string;
  parameters: Json | undefined;
}

interface Situation {
  tools: [Tool, ...Tool[]];
  /** Rounds of calls since the user last spoke. */
  round: number;
  /** The last result came with a reminder. */
  reminded: boolean;
  /** The last two results are the same. */
  hasSettled: boolean;
}

/** A call is a tool, and which variant of its arguments to make up. No plan means that it is time to answer. */
type Plan = { thought: string; calls: [Tool, number][]; breaksArguments?: boolean } | undefined;

const CHANGING_ROUNDS = 12;
const SECOND_THOUGHTS = "Wait, I should check that once more before I answer. ".repeat(40);

function oneCall({ tools: [tool], round }: Situation): Plan {
  return round > 0
    ? undefined
    : { thought: `The ${tool.name} tool can answer this, so I will call it.`, calls: [[tool, 0]] };
}

const PLANS: Record<Scenario, (situation: Situation) => Plan> = {
  "one-call": oneCall,
  "self-repeat": oneCall,
  "rate-limit": oneCall,
  "cut-stream": oneCall,
  "broken-arguments"(situation) {
    const plan = oneCall({ ...situation, round: Math.max(0, situation.round - 1) });
    return plan && { ...plan, breaksArguments: situation.round === 0 };
  },
  cycle: ({ tools: [first, second], round }) => ({
    thought: round % 2 === 0 ? "I will check the first." : "Now the other, and then the first again.",
    calls: [round % 2 === 0 ? [first, 0] : second ? [second, 0] : [first, 1]],
  }),
  polling: ({ tools: [tool], round, hasSettled }) =>
    hasSettled || round >= CHANGING_ROUNDS
      ? undefined
      : { thought: round === 0 ? "I will ask how it stands." : "It is moving. I will ask again.", calls: [[tool, 0]] },
  "parallel-calls"({ tools: [first, ...others], round }) {
    const calls: [Tool, number][] = [
      [first, 0],
      [first, 1],
      ...others.slice(0, 2).map((tool): [Tool, number] => [tool, 0]),
    ];
    return round > 0
      ? undefined
      : { thought: "These lookups do not depend on each other, so I will make them all at once.", calls };
  },
  "changing-arguments": ({ tools: [tool], round }) =>
    round >= CHANGING_ROUNDS
      ? undefined
      : {
          thought: round === 0 ? "I will start at the beginning." : "It is not in there. I will try the next one.",
          calls: [[tool, round]],
        },
  "no-progress"({ tools: [tool], round, reminded }) {
    const thought = reminded
      ? "I was told to try something else, but one more check cannot hurt."
      : "Nothing has changed yet. I will check again.";
    return { thought: round === 0 ? `I will look this up with ${tool.name}.` : thought, calls: [[tool, 0]] };
  },
};

export function nextMessage(request: ChatRequest, scenario: Scenario): AssistantMessage {
  const messages = request.messages.filter(isJsonObject);
  const userAt = messages.findLastIndex(({ role }) => role === "user");
  const sinceUser = messages.slice(userAt + 1);
  const results = sinceUser.filter(({ role }) => role === "tool").map(textOf);
  const [tool, ...otherTools] = toolsOf(request);
  const round = sinceUser.filter((message) => Array.isArray(message.tool_calls)).length;
  const hasReminder = (text: string) => withoutReminders(text) !== text.trimEnd();
  // A user who steps into a loop gets an answer.
  const userSteppedIn = messages[userAt - 1]?.role === "tool";
  const situation: Situation | undefined = tool && {
    tools: [tool, ...otherTools],
    round,
    reminded: hasReminder(results.at(-1) ?? ""),
    hasSettled: results.length > 1 && results.at(-1) === results.at(-2),
  };
  const mayCall = !userSteppedIn && messages.at(-1)?.partial !== true;
  const plan =
    situation &&
    ((mayCall ? PLANS[scenario](situation) : undefined) ??
      (forcesCall(request) ? oneCall({ ...situation, round: 0 }) : undefined));

  const thinks = expectsReasoning(request, resolveTarget(request, { forced: true }));
  const dithering = scenario === "self-repeat" && !plan ? SECOND_THOUGHTS : "";
  const reasoning = thinks ? dithering + (plan?.thought ?? "I have what I need, so I will answer now.") : "";
  if (!plan)
    return {
      role: "assistant",
      reasoning_content: reasoning,
      content: (thinks ? "" : dithering) + answerTo(request, textOf(messages[userAt]), results.map(withoutReminders)),
    };
  const earlierCalls = messages.filter(({ role }) => role === "tool").length;
  const toolCalls = plan.calls.map(([{ name, parameters }, variant], index): ToolCall => ({
    id: `${name}_${earlierCalls + index}`,
    type: "function",
    function: {
      name,
      arguments: stringifyExact(sampleOf(parameters, variant)).slice(0, plan.breaksArguments ? -1 : undefined),
    },
  }));
  return { role: "assistant", reasoning_content: reasoning, content: "", tool_calls: toolCalls };
}

function toolsOf(request: ChatRequest): Tool[] {
  if (request.tool_choice === "none") return [];
  const chosen = valueAt(request, ["tool_choice", "function", "name"]);
  return declaredTools(request).flatMap(({ name, path }) =>
    typeof name === "string" && (chosen ?? name) === name
      ? { name, parameters: valueAt(request, [...path, "function", "parameters"]) as Json | undefined }
      : [],
  );
}

function textOf(message: JsonObject | undefined): string {
  const content = message?.content ?? "";
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => (isJsonObject(part) && typeof part.text === "string" ? part.text : "")).join("");
}

function answerTo(request: ChatRequest, question: string, results: string[]): string {
  const format = valueAt(request, ["response_format", "type"]);
  if (format === "json_schema")
    return stringifyExact(
      sampleOf(valueAt(request, ["response_format", "json_schema", "schema"]) as Json | undefined, 0),
    );
  const text =
    results.length > 0
      ? `This is a simulated answer. The tools returned:\n${[...new Set(results)]
          .slice(-4)
          .map((result) => `- ${excerpt(result, 160)}`)
          .join("\n")}`
      : `This is a simulated answer to “${excerpt(question, 120)}”. With an API key, Kimi itself answers here.`;
  return format === "json_object" ? stringifyExact({ answer: text }) : text;
}
