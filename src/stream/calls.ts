import { isRecord, stringifyExact, tryParse } from "../api/json";

/** One piece of a tool call, and the call that it was merged into. */
export interface CallFragment {
  /** The call's position among the calls, in the order in which they were opened. */
  slot: number;
  /** The index on the wire, which some hosts leave out. */
  index?: number;
  /** The call's whole id so far, if this fragment changed it. Likewise its name. */
  id?: string;
  name?: string;
  /** The id on the wire, if that is not `id`: a repeat, or a further piece. Likewise the name. */
  sentId?: string;
  sentName?: string;
  arguments: string;
}

export interface MergedCall {
  slot: number;
  index: number | undefined;
  id: string;
  type: string;
  name: string;
  arguments: string;
  /** The last character of the arguments, blanks aside. It spares parsing them after every fragment. */
  ending: string;
  firstFrame: number;
  lastFrame: number;
}

/** Merges the fragments of parallel tool calls by `index`. */
export class CallMerger {
  firstFrameWithoutIndex: number | undefined;
  private readonly calls: MergedCall[] = [];
  private readonly byIndex = new Map<number, MergedCall>();
  private readonly byId = new Map<string, MergedCall>();

  merge(fragment: Record<string, unknown>, frame: number): CallFragment {
    const fn = isRecord(fragment.function) ? fragment.function : {};
    const index = typeof fragment.index === "number" ? fragment.index : undefined;
    const id = text(fragment.id);
    const name = text(fn.name);
    const args = isRecord(fn.arguments) ? stringifyExact(fn.arguments) : text(fn.arguments);
    if (index === undefined) this.firstFrameWithoutIndex ??= frame;

    const isOnlyMoreId = name === "" && args === "";
    const call = this.callFor(index, id, name, isOnlyMoreId) ?? this.open(index, frame);
    const merged: CallFragment = { slot: call.slot, index, arguments: args };
    if (id !== "" && id !== call.id && (call.id === "" || isOnlyMoreId)) {
      merged.id = call.id += id;
      this.byId.set(call.id, call);
    }
    if (name !== "" && name !== call.name) merged.name = call.name += name;
    if (id !== "" && id !== merged.id) merged.sentId = id;
    if (name !== "" && name !== merged.name) merged.sentName = name;
    call.lastFrame = frame;
    call.type = text(fragment.type) || call.type;
    call.arguments += args;
    call.ending = args.trimEnd().at(-1) ?? call.ending;
    return merged;
  }

  /** The calls in index order, whichever of them started first. */
  inOrder(): MergedCall[] {
    return this.calls.map((call) => ({ ...call })).sort((a, b) => (a.index ?? a.slot) - (b.index ?? b.slot));
  }

  private callFor(index: number | undefined, id: string, name: string, isOnlyMoreId: boolean): MergedCall | undefined {
    if (index !== undefined) {
      const call = this.byIndex.get(index);
      // Some hosts send every call under index 0. A new id together with a name opens another.
      const opensAnother = call && call.id !== "" && call.name !== "" && id !== "" && name !== "" && id !== call.id;
      return opensAnother ? undefined : call;
    }
    const sameId = this.byId.get(id);
    // Ids may repeat too. So a name opens another call, unless it is that of one whose arguments are still coming.
    if (sameId && (name === "" || sameId.name === "" || (sameId.name === name && !isWhole(sameId)))) return sameId;
    const last = this.calls.at(-1);
    if (isOnlyMoreId && last && !isWhole(last)) return last;
    const opensAnother = (name !== "" && last?.name !== "") || (id !== "" && last?.id !== "");
    return opensAnother ? undefined : last;
  }

  private open(index: number | undefined, frame: number): MergedCall {
    const call = {
      slot: this.calls.length,
      index,
      id: "",
      type: "function",
      name: "",
      arguments: "",
      ending: "",
      firstFrame: frame,
      lastFrame: frame,
    };
    this.calls.push(call);
    if (index !== undefined) this.byIndex.set(index, call);
    return call;
  }
}

function isWhole(call: MergedCall): boolean {
  return call.ending === "}" && tryParse(call.arguments) !== undefined;
}

function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}
