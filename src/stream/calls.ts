import { isRecord, stringifyExact } from "../api/json";
import type { ToolCall } from "../api/wire";

/** One piece of a tool call, and the call that it was merged into. */
export interface CallFragment {
  /** The call's position among the calls, in the order in which they were opened. */
  slot: number;
  /** The index on the wire, which some hosts leave out. */
  index?: number;
  id?: string;
  name?: string;
  arguments: string;
}

interface OpenCall {
  slot: number;
  index: number | undefined;
  id: string;
  type: string;
  name: string;
  arguments: string;
}

/** Merges the fragments of parallel tool calls by `index`. */
export class CallMerger {
  sawFragmentWithoutIndex = false;
  private readonly calls: OpenCall[] = [];
  private readonly byIndex = new Map<number, OpenCall>();
  private readonly byId = new Map<string, OpenCall>();

  merge(fragment: Record<string, unknown>): CallFragment {
    const fn = isRecord(fragment.function) ? fragment.function : {};
    const index = typeof fragment.index === "number" ? fragment.index : undefined;
    const id = text(fragment.id);
    const name = text(fn.name);
    const args = isRecord(fn.arguments) ? stringifyExact(fn.arguments) : text(fn.arguments);
    if (index === undefined) this.sawFragmentWithoutIndex = true;

    const call = this.callFor(index, id, name) ?? this.open(index);
    const merged: CallFragment = { slot: call.slot, index, arguments: args };
    const isOnlyMoreId = name === "" && args === "";
    if (id !== "" && id !== call.id && (call.id === "" || isOnlyMoreId)) {
      merged.id = call.id += id;
      this.byId.set(call.id, call);
    }
    if (name !== "" && name !== call.name) merged.name = call.name += name;
    call.type = text(fragment.type) || call.type;
    call.arguments += args;
    return merged;
  }

  /** The calls in index order, whichever of them started first. */
  toolCalls(): ToolCall[] {
    return this.calls
      .toSorted((a, b) => (a.index ?? a.slot) - (b.index ?? b.slot))
      .map((call) => ({ id: call.id, type: call.type, function: { name: call.name, arguments: call.arguments } }));
  }

  private callFor(index: number | undefined, id: string, name: string): OpenCall | undefined {
    if (index !== undefined) {
      const call = this.byIndex.get(index);
      // Some hosts send every call under index 0. A new id together with a name opens another.
      const opensAnother = call && call.id !== "" && call.name !== "" && id !== "" && name !== "" && id !== call.id;
      return opensAnother ? undefined : call;
    }
    const sameId = this.byId.get(id);
    if (sameId && (name === "" || sameId.name === "" || sameId.name === name)) return sameId;
    const last = this.calls.at(-1);
    const opensAnother = (name !== "" && last?.name !== "") || (id !== "" && last?.id !== "");
    return opensAnother ? undefined : last;
  }

  private open(index: number | undefined): OpenCall {
    const call = { slot: this.calls.length, index, id: "", type: "function", name: "", arguments: "" };
    this.calls.push(call);
    if (index !== undefined) this.byIndex.set(index, call);
    return call;
  }
}

function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}
