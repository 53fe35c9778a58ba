/** Which of a finding's fixes can be written into a text, and which of them is preferred. */
import type { Fix } from "../../lint/edits";
import type { Finding } from "../../lint/rule";
import type { CodeLanguage } from "../languages";
import type { Entry, Origin } from "../origin";
import type { Reading, SourceRequest } from "../reading";
import { Layout } from "./layout";
import { type Canvas, type WrittenFix, writeFix } from "./write-fix";

export class FixOffers {
  private canvas: Canvas | undefined;
  private users: Map<number, SourceRequest[]> | undefined;
  /** The findings of one run share a fix, which is written once. */
  private readonly written = new WeakMap<Fix, { branch: object | undefined; fix: WrittenFix | undefined }>();

  constructor(
    private readonly text: string,
    private readonly reading: Reading,
    /** Undefined for JSON. */
    private readonly language: CodeLanguage | undefined,
  ) {}

  /** `affected` are all the requests that have the finding at this origin. */
  of(finding: Finding, source: SourceRequest, affected: ReadonlySet<SourceRequest>): WrittenFix[] {
    const { path } = finding.at;
    const branch = source.origin(path.slice(0, path[2] === "tool_calls" && path.length > 3 ? 4 : 2))?.entry?.code
      ?.branch;
    const servesAnother = (entry: Entry) =>
      this.language !== undefined &&
      this.usersOf(entry).some((user) => !affected.has(user) && !isSameCall(user, source));
    const offers: WrittenFix[] = [];
    for (const [rank, fix] of (finding.fixes?.() ?? []).entries()) {
      this.canvas ??= {
        layout: new Layout(this.text, this.reading.comments()),
        dialect: this.language ?? "json",
        importOffset: this.reading.importOffset,
      };
      let known = this.written.get(fix);
      if (!known || known.branch !== branch) {
        known = { branch, fix: writeFix(fix, source, this.canvas, { branch, servesAnother }) };
        this.written.set(fix, known);
      }
      if (!known.fix) continue;
      // That a repair cannot be written is no reason to delete instead.
      const isLastResort = rank > 0 && fix.edits.every(({ op }) => op === "remove");
      offers.push({ ...known.fix, preferred: known.fix.preferred && !isLastResort && offers.length === 0 });
    }
    return offers;
  }

  private usersOf(entry: Entry): SourceRequest[] {
    if (!this.users) {
      const users = (this.users = new Map<number, SourceRequest[]>());
      for (const request of this.reading.requests.filter(
        ({ extent, body }) => extent.end === "sent" && body.model !== undefined,
      )) {
        for (const used of entriesUnder(request.origin([]))) {
          const known = users.get(used.span.start);
          if (known) known.push(request);
          else users.set(used.span.start, [request]);
        }
      }
    }
    return this.users.get(entry.span.start) ?? [];
  }
}

/** A helper's request is seen once on its own, and once for each of its callers, who may choose other models. */
function isSameCall(user: SourceRequest, source: SourceRequest): boolean {
  const { kind, model = source.target.model } = user.target;
  return user.span().start === source.span().start && kind !== "foreign" && model === source.target.model;
}

function entriesUnder(root: Origin | undefined): Set<Entry> {
  const entries = new Set<Entry>();
  // A set visits what is added to it while it is being iterated, and each member once.
  const pending = new Set([root?.children]);
  for (const children of pending) {
    for (const { entry, children: inner } of children?.values() ?? []) {
      if (entry) entries.add(entry);
      pending.add(inner);
    }
  }
  return entries;
}
