import { type Model, findHostedModel } from "../api/models";
import { readChain } from "./chain/read";
import type { RuleContext, Subject } from "./rule";
import type { Target } from "./target";
import { thinksIn } from "./thinking";
import { declaredTools } from "./tools";

/** What several rules need is worked out once. */
export function contextOf(subject: Subject): RuleContext {
  const { request, extent, target } = subject;
  const model = modelOf(target);
  // A bare list does not show the fields beside it, one of which may switch thinking off.
  const showsFields = request.model !== undefined || extent.end === "sent";
  const thinks = showsFields || model?.thinking !== "optional" ? thinksIn(request, model) : undefined;
  const tools = declaredTools(request);
  return { request, extent, target, chain: readChain(subject), tools, model, thinks, schemaFaults: undefined };
}

function modelOf({ kind, model = "", row, table }: Target): Model | undefined {
  // Another host retires a model when it likes.
  if (kind === "hosted") return findHostedModel(model, table);
  return row?.status === "retired" ? undefined : row;
}
