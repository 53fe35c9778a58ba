/** A Kimi-only field that is passed to the openai package as a keyword never becomes a request. */
import { t } from "@vscode/l10n";
import type { Span } from "../../origin";
import type { CodeFinding } from "../../reading";
import { Layout } from "../../write/layout";
import { moveIntoExtraBody } from "../../write/write-fix";
import type { Evaluation } from "../evaluate";
import type { JudgedSend } from "../requests";

export function refusedKeywords(
  { text, imports }: Evaluation,
  sends: JudgedSend[],
  comments: () => Span[],
): CodeFinding[] {
  // Other vendors' packages have the same methods, and do take `thinking`.
  if (![...imports.keys()].some((source) => /^openai\b/.test(source))) return [];
  const findings = new Map<number, CodeFinding>();
  for (const { source, send, target } of sends) {
    if (!source || send.via !== "openai" || target.kind !== "kimi") continue;
    for (const [key, origin] of send.sighting.refused) {
      const span = origin.key ?? origin.span;
      findings.set(span.start, {
        rule: "invalid-parameter",
        severity: "error",
        message: t(
          "The openai package has no {0} argument, and raises TypeError before anything is sent. Pass it inside extra_body.",
          key,
        ),
        span,
        replaces: [{ rule: "invalid-thinking", span: origin.entry?.span ?? origin.span }],
        fixes: () => {
          const canvas = { layout: new Layout(text, comments()), dialect: "python" } as const;
          const fix = moveIntoExtraBody(t("Move {0} into extra_body", key), key, source, canvas);
          return fix ? [fix] : [];
        },
      });
    }
  }
  return [...findings.values()];
}
