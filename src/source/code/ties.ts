/** What makes the findings in one statement of a file depend on another, besides using what the other declares. */
import type { Span } from "../origin";
import type { Evaluation } from "./evaluate";
import type { Judgement } from "./requests";
import { type Value, type Variable, contentsOf } from "./values";

export interface Ties {
  /** What is concluded about the file as a whole, in order, each with code that shows it. */
  clues: Map<string, Span>;
  /** The variables at the top of the file through which any code that names them can affect any other. */
  stateful: string[];
  /** The calls that send. Where one stands in a helper, its callers decide together where it goes. */
  sends: Span[];
}

export function tiesOf(evaluation: Evaluation, judgement: Judgement, namesakes: ReadonlyMap<string, Span>): Ties {
  const { heap, traffic, imports, lessons, topScope } = evaluation;
  const clues = new Map<string, Span>();
  const groups = { client: traffic.clientUrls, import: imports, change: lessons.byName, function: namesakes };
  for (const [kind, group] of Object.entries(groups))
    for (const [key, span] of group) clues.set(`${kind} ${key}`, span);
  if (heap.firstDamage) clues.set("damage", heap.firstDamage);
  const witness = judgement.witnessOfVendor();
  if (witness) clues.set(`vendor ${witness.isKimis} ${witness.vendor} ${witness.url}`, witness.span);

  const variables = [...topScope.variables, ...(topScope.parent?.variables ?? [])];
  return {
    clues,
    stateful: variables.flatMap(([name, variable]) => (isStateful(variable, evaluation) ? name : [])),
    sends: judgement.sends.map(({ call }) => call),
  };
}

function isStateful(variable: Variable, { heap, topScope }: Evaluation): boolean {
  if (heap.changedAtTop.has(variable)) return true;
  // A set visits what is added to it while it is being iterated, and each member once.
  const held = new Set<Value>([variable.state.value]);
  for (const value of held) {
    if (value.kind === "instance" || (value.kind === "class" && value.statics)) return true;
    if (value.kind === "function" && value.scope !== topScope) return true;
    if (value.kind === "opaque") {
      if (value.tail) return true;
      for (const candidate of contentsOf(value)) held.add(candidate);
    } else if (value.kind === "list" || value.kind === "object") {
      if (heap.changedAtTop.has(value)) return true;
      for (const slot of value.kind === "list" ? value.state.items : value.state.slots.values()) held.add(slot.value);
    }
  }
  return false;
}
