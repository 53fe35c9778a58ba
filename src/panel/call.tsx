import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { ResultSource } from "../timeline/events";
import type { CallState, Round } from "../timeline/state";
import { Icon, IconButton, Note } from "./controls";
import { Difference } from "./difference";
import { Facts } from "./facts";
import { type StreamEnd, endOf, streamedCalls } from "./forensics/examine";
import { Forensics } from "./forensics/forensics";
import { useNow } from "./hooks";
import { ClippedText, Text } from "./text";

const RESULT_ICONS: Partial<Record<ResultSource, string>> = { refused: "circle-slash", unknown: "question" };

export function CallView({ call, round, children }: { call: CallState; round: Round; children?: ComponentChildren }) {
  const { id, name, arguments: args, result, previous, runningSince, edited } = call;
  const [isInspected, setInspected] = useState(false);
  const isStreaming = round.status === "streaming";
  return (
    <div class="call">
      <div class="call-head">
        <Icon name={isStreaming ? "loading" : "tools"} spin={isStreaming} />
        <strong class="code">{name}</strong>
        {edited && <span class="badge">{t("edited")}</span>}
        <span class="call-id code muted">{id}</span>
        <div class="toolbar">
          <IconButton
            icon="search"
            label={t("Inspect the fragments of {0}", name)}
            expanded={isInspected}
            onClick={() => setInspected(!isInspected)}
          />
        </div>
      </div>
      {isStreaming ? <Text text={args} class="code arguments" /> : <ClippedText text={args} class="code arguments" />}
      {isInspected && <Inspection call={call} round={round} />}
      {runningSince !== undefined && <Running since={runningSince} />}
      {result && (
        <div class={`result ${result.source}`}>
          <Icon name={RESULT_ICONS[result.source] ?? "arrow-left"} />
          <ClippedText text={result.content} class="code" />
          <span class="source muted">{describeSource(result.source)}</span>
        </div>
      )}
      {result && previous && <Difference round={previous.round} before={previous.content} after={result.content} />}
      {children}
    </div>
  );
}

function Inspection({ call, round }: { call: CallState; round: Round }) {
  const { id, name, slot, executionId, idempotencyKey, milliseconds, edited } = call;
  const all = streamedCalls(round.fragments?.items.slice(0, round.fragments.length) ?? []);
  const streamed = slot === undefined ? undefined : all[slot];
  return (
    <Forensics call={streamed ?? { id, name, joined: call.arguments, fragments: [] }} all={all} end={endOfRound(round)}>
      {!streamed && <Note>{t("The reply was not streamed, so the call came in one piece.")}</Note>}
      {streamed && edited && <Note>{t("This is what the model sent, before you edited it.")}</Note>}
      <Facts
        facts={[
          [t("Call id"), id, true],
          [t("Execution id"), executionId, true],
          [t("Idempotency key"), idempotencyKey, true],
          [t("Ran for"), milliseconds === undefined ? undefined : t("{0} s", (milliseconds / 1000).toFixed(2))],
        ]}
      />
    </Forensics>
  );
}

function endOfRound({ status, problems, finishReason = null }: Round): StreamEnd {
  if (status === "waiting" || status === "streaming") return "open";
  return status === "dropped" && finishReason === null ? "cut" : endOf(problems, finishReason);
}

function Running({ since }: { since: number }) {
  const seconds = Math.max(0, Math.floor((useNow(true) - since) / 1000));
  return (
    <div class="result muted">
      <Icon name="loading" spin /> {t("Running for {0} s", seconds)}
    </div>
  );
}

function describeSource(source: ResultSource): string {
  return {
    lens: "lens.tools",
    hand: t("by hand"),
    command: t("command"),
    mcp: "MCP",
    twin: t("same as its twin"),
    reused: t("reused"),
    edited: t("edited"),
    echo: t("built in"),
    refused: t("not run"),
    unknown: t("outcome unknown"),
    agent: t("from the agent"),
  }[source];
}
