/** "Insert assistant message": the turn that a run of orphaned results is missing. */
import { t } from "@vscode/l10n";
import { Unknown, field, identityOf, isBlank, isHole, isList } from "../data";
import { Copy, type Edit, type Fix, type NewValue, Placeholder } from "../edits";
import type { RuleContext } from "../rule";
import { expectsReasoning } from "../target";
import { VALID_TOOL_NAME } from "../tools";
import { type Result, type Turn, callPath, messagePath } from "./model";
import { freshId } from "./repairs";

const ID_WITH_SUFFIX =
  /^(?:functions[._])?(.{1,128}?)(?::.*|[_-]\d+(?:_[0-9a-f]{6,})?|_[a-zA-Z]+\d[a-zA-Z0-9]*|_\d[a-zA-Z0-9]*)$/;
/** Hosts make ids such as call_Ab3, toolu_vrtx_01A or a UUID, which name no tool. */
const GENERIC_ID = /^((call|tool|toolu|toolcall|tooluse|chatcmpl|id|tc|fc)([_-][^:]*|:.*)$|[0-9a-f]{8}-)/i;

export type AssistantInserter = (turn: Turn, orphans: Result[]) => Fix;

/** What holds for the whole request is worked out once, however many runs there are to fix. */
export function assistantInserter(context: RuleContext): AssistantInserter {
  const { request, target, chain } = context;
  const nameFor = toolNamer(context);
  const withReasoning =
    expectsReasoning(request, target) ||
    (target.kind === "unknown" && chain.turns.some((turn) => turn.message?.reasoning_content !== undefined));

  return (turn, orphans) => {
    const edits: Edit[] = [];
    const seen = new Set<unknown>();
    const calls = orphans.map((result) => {
      const idPath = messagePath(result, "tool_call_id");
      let id: NewValue = new Copy(idPath);
      // One call cannot serve two results, nor a result that has no id.
      if (result.id === undefined || seen.has(identityOf(result.id))) {
        id = freshId(chain, result, typeof result.id === "string" ? result.id : "call");
        edits.push({ op: "set", path: idPath, value: id });
      } else {
        seen.add(identityOf(result.id));
      }
      return callOf(id, nameFor(result));
    });

    const lastCall = turn.calls.at(-1);
    if (lastCall) {
      edits.push({ op: "insert", side: "after", anchor: callPath(lastCall), values: calls });
    } else if (
      turn.message?.role === "assistant" &&
      (isList(turn.message.tool_calls) || isBlank(field(turn.message, "content")))
    ) {
      // This turn has lost its calls, and would be left empty by a new one.
      if (withReasoning && field(turn.message, "reasoning_content") === undefined)
        edits.push({ op: "set", path: messagePath(turn, "reasoning_content"), value: "" });
      edits.push({ op: "set", path: messagePath(turn, "tool_calls"), value: calls });
    } else {
      const message = assistantTurn(calls, withReasoning);
      edits.push({ op: "insert", side: "before", anchor: ["messages", turn.position + 1], values: [message] });
    }
    return { title: t("Insert assistant message"), safe: false, edits };
  };
}

export function callOf(id: NewValue, name: NewValue): NewValue {
  return { id, type: "function", function: { name, arguments: "{}" } };
}

export function assistantTurn(calls: NewValue[], withReasoning: boolean): NewValue {
  return { role: "assistant", content: null, ...(withReasoning && { reasoning_content: "" }), tool_calls: calls };
}

function toolNamer({ request, tools }: RuleContext): (result: Result) => NewValue {
  const declared = new Set(tools.map((tool) => tool.name));
  const mayDeclareMore = isHole(request.tools) || (isList(request.tools) && request.tools.some(isHole));
  const onlyTool = tools.length === 1 && !mayDeclareMore ? tools[0] : undefined;
  const placeholder = new Placeholder("tool_name");

  const fromId = (id: string): NewValue => {
    // Ids seen from Kimi: search:0, functions.search:0, search_0 and search_0_2fdaa899.
    const stems = [...id.slice(0, 200).matchAll(/[:_-]\d/g)].map(({ index }) =>
      id.slice(0, index).replace(/^functions[._]/, ""),
    );
    const named = [id, ...stems.toReversed()].find((stem) => declared.has(stem));
    if (named !== undefined) return named;
    if (onlyTool) return new Copy(onlyTool.namePath, placeholder);
    const prefix = ID_WITH_SUFFIX.exec(id)?.[1] ?? "";
    return VALID_TOOL_NAME.test(prefix) && !GENERIC_ID.test(id) ? prefix : placeholder;
  };

  return (result) => {
    const guess = fromId(typeof result.id === "string" ? result.id : "");
    const { name } = result.message;
    const usable =
      name instanceof Unknown || (typeof name === "string" && (declared.has(name) || VALID_TOOL_NAME.test(name)));
    return usable ? new Copy(messagePath(result, "name"), guess) : guess;
  };
}
