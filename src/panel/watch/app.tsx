import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import { hostOf } from "../../api/endpoints";
import { totalTokens } from "../../api/usage";
import { describeSpending } from "../../timeline/describe";
import { describeAside, describeDoubles } from "../../timeline/watch/describe";
import type { Aside } from "../../timeline/watch/events";
import type { Setup } from "../../timeline/watch/messages";
import type { Conversation, Watch } from "../../timeline/watch/state";
import { Button, Icon, IconButton, Note } from "../controls";
import { ask } from "./ask";
import { ConversationView } from "./conversation";
import { ConversationList } from "./conversation-list";
import { CopyUrl, Waiting } from "./waiting";

/** The newest conversation is shown until the user picks one. */
export function WatchApp({ watch, setup }: { watch: Watch; setup: Setup }) {
  const [picked, pick] = useState<number>();
  const shown = watch.conversations.find(({ id }) => id === picked) ?? watch.conversations.at(-1);
  return (
    <>
      <WatchHeader watch={watch} setup={setup} />
      {shown ? (
        <>
          <ConversationList watch={watch} shown={shown.id} onPick={pick} />
          <ConversationView key={shown.id} watch={watch} conversation={shown} />
        </>
      ) : (
        <Waiting watch={watch} setup={setup} />
      )}
      <WatchFooter asides={watch.asides} conversation={shown} />
    </>
  );
}

function WatchHeader({ watch, setup: { edit, variable } }: { watch: Watch; setup: Setup }) {
  const { upstream, url, enforce, stopped, total, conversations } = watch;
  const hasTraffic = conversations.length > 0;
  return (
    <header class="watch-header">
      <div class="summary">
        <h1>
          <Icon name={stopped ? "eye-closed" : "eye"} />{" "}
          {stopped ? t("Recorded") : enforce ? t("Guarding") : t("Watching")}{" "}
          <span class="muted" title={upstream}>
            {hostOf(upstream)}
          </span>
        </h1>
        <span class="total muted">{totalTokens(total) > 0 && t("Tokens: {0}", describeSpending(total))}</span>
        <div class="toolbar">
          {hasTraffic && !stopped && <CopyUrl url={url} compact />}
          {hasTraffic && !stopped && variable !== undefined && (
            <IconButton
              icon="terminal"
              label={t("Open a terminal that sets {0}", variable)}
              onClick={() => ask({ type: "open-terminal" })}
            />
          )}
          {hasTraffic && (
            <IconButton
              icon="export"
              label={t("Export the journal for a bug report")}
              onClick={() => ask({ type: "export-journal" })}
            />
          )}
          {!stopped && (
            <Button onClick={() => ask({ type: "stop-watching" })}>
              <Icon name="debug-stop" /> {t("Stop")}
            </Button>
          )}
        </div>
      </div>
      {stopped && edit?.made && (
        <Note level="warning">
          {t("{0} still points to the proxy, which has stopped.", edit.place)}{" "}
          <Button look="link" onClick={() => ask({ type: "toggle-edit" })}>
            {t("Undo the edit")}
          </Button>
        </Note>
      )}
    </header>
  );
}

function WatchFooter({ asides, conversation }: { asides: readonly Aside[]; conversation: Conversation | undefined }) {
  const doubles = describeDoubles(conversation?.exchanges ?? []);
  const trouble = asides.findLast(({ kind }) => kind !== "passed");
  if (doubles.length === 0 && asides.length === 0) return null;
  return (
    <footer class="watch-footer">
      {trouble && (
        <div role="status">
          <Note level="error">{describeAside(trouble)}</Note>
        </div>
      )}
      {doubles.length > 0 && (
        <details>
          <summary>
            <Icon name="chevron-right" /> {t("Do you see something twice?")}
          </summary>
          {doubles.map((words) => (
            <p>{words}</p>
          ))}
        </details>
      )}
      {asides.length > 0 && (
        <details>
          <summary>
            <Icon name="chevron-right" /> {t("Other requests ({0})", asides.length)}
          </summary>
          {asides.toReversed().map((aside) => (
            <p class="code">{describeAside(aside)}</p>
          ))}
        </details>
      )}
    </footer>
  );
}
