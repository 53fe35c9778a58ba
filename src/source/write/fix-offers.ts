/** Which of a finding's fixes can be written into a text, and which of them is preferred. */
import type { Fix } from "../../lint/edits";
import { lint } from "../../lint/lint";
import type { Finding } from "../../lint/rule";
import type { CodeLanguage } from "../languages";
import type { Entry, Origin } from "../origin";
import type { Reading, SourceRequest } from "../reading";
import type { TextEdit } from "./entries";
import { Layout } from "./layout";
import { type Canvas, type WrittenFix, writeFix } from "./write-fix";

const MOST_USES = 200;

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
    const offers: WrittenFix[] = [];
    for (const [rank, fix] of (finding.fixes?.() ?? []).entries()) {
      let known = this.written.get(fix);
      if (!known || known.branch !== branch) {
        const changesModel =
          this.language && fix.edits.some((edit) => edit.op === "redefine" && edit.path[0] === "model");
        // A request for another retired model fails as it is, and will have to lose the settings that it shares too.
        const failing = changesModel ? new Set([...affected, ...this.retired()]) : affected;
        const own = this.write(fix, source, branch, failing);
        known = { branch, fix: own && changesModel ? this.forEveryUse(own, finding, source, failing) : own };
        this.written.set(fix, known);
      }
      if (!known.fix) continue;
      // That a repair cannot be written is no reason to delete instead.
      const isLastResort = rank > 0 && fix.edits.every(({ op }) => op === "remove");
      offers.push({ ...known.fix, preferred: known.fix.preferred && !isLastResort && offers.length === 0 });
    }
    return offers;
  }

  private write(fix: Fix, source: SourceRequest, branch: object | undefined, affected: ReadonlySet<SourceRequest>) {
    const { text, reading, language } = this;
    this.canvas ??= {
      layout: new Layout(text, reading.comments()),
      dialect: language ?? "json",
      importOffset: reading.importOffset,
    };
    const servesAnother = (entry: Entry) =>
      language !== undefined && this.usersOf(entry).some((user) => !affected.has(user) && !isSameCall(user, source));
    return writeFix(fix, source, this.canvas, { branch, servesAnother });
  }

  /** A model that is written once changes for every request that uses it, and each has its own settings to adapt. */
  private forEveryUse(
    own: WrittenFix,
    { rule }: Finding,
    source: SourceRequest,
    affected: ReadonlySet<SourceRequest>,
  ): WrittenFix {
    const edits = [...own.edits];
    const uses = this.reading.requests.filter(({ target }) => target.model === source.target.model).slice(0, MOST_USES);
    const adapted = new Set([...affected, ...uses]);
    for (const other of uses) {
      const fixes =
        other === source ? [] : lint(other).flatMap((each) => (each.rule === rule ? (each.fixes?.()[0] ?? []) : []));
      for (const written of fixes.map((fix) => this.write(fix, other, undefined, adapted))) {
        const added = written?.edits.filter((edit) => !edits.some((known) => isSameEdit(edit, known))) ?? [];
        const sharesModel = added.length < (written?.edits.length ?? 0);
        if (sharesModel && added.every((edit) => edits.every(({ start, end }) => end < edit.start || edit.end < start)))
          edits.push(...added);
      }
    }
    return { ...own, edits: edits.sort((a, b) => a.start - b.start) };
  }

  private retired(): SourceRequest[] {
    return this.reading.requests.filter(({ target }) => target.row?.status === "retired").slice(0, MOST_USES);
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

function isSameEdit(a: TextEdit, b: TextEdit): boolean {
  return a.start === b.start && a.end === b.end && a.text === b.text;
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
