/** Whether a model thinks in a request, which decides its temperature, its ways to force a call and more. */
import type { Model } from "../api/models";
import { type DataObject, Unknown, field, isObject } from "./data";

/** Undefined if that is not certain. */
export function thinksIn(request: DataObject, model: Model | undefined): boolean | undefined {
  if (model?.thinking === undefined) return undefined;
  return model.thinking === "optional" ? thinkingSwitchOf(request, model) : model.thinking === "always";
}

/** What the request asks for, on a model that thinks unless it is told not to. */
export function thinkingSwitchOf(request: DataObject, model: Model | undefined): boolean | undefined {
  // A log of Python's arguments still has these under extra_body.
  const extra = request.extra_body;
  if ((field(extra, "thinking") ?? field(extra, "reasoning_effort")) !== undefined) return undefined;
  const thinking = field(request, "thinking");
  if (thinking != null && !isObject(thinking)) return undefined;
  const type = field(thinking, "type");
  if (type === "disabled") return false;
  const effort = field(thinking, "effort") ?? field(request, "reasoning_effort");
  const mayBeNone = effort === "none" || effort instanceof Unknown;
  // That the type outranks the effort has only been seen on the models whose own control is the effort.
  if (type === "enabled") return !mayBeNone || model?.thinkingControl === "reasoning_effort" ? true : undefined;
  return type != null || effort instanceof Unknown ? undefined : effort !== "none";
}

/** Whether the model certainly reads the reasoning of every earlier turn, and not only that of a running tool loop. */
export function keepsReasoning(request: DataObject, model: Model | undefined): boolean {
  const keeps = model?.keepsReasoning;
  return keeps === "always" || (keeps === "on-request" && field(request.thinking, "keep") === "all");
}
