/** Until the first request: how to get the agent's traffic here, and what to check if none comes. */
import { t } from "@vscode/l10n";
import { useEffect, useState } from "preact/hooks";
import { type Setup, isOpenAiVariable } from "../../timeline/watch/messages";
import type { Watch } from "../../timeline/watch/state";
import { Button, Icon, IconButton } from "../controls";
import { send } from "../host";
import { ask } from "./ask";

const COPIED_MS = 1500;

export function Waiting({ watch: { url, upstream, stopped }, setup }: { watch: Watch; setup: Setup }) {
  if (stopped)
    return (
      <main class="empty" tabIndex={0}>
        <p>{t("No chat request came through the proxy.")}</p>
      </main>
    );
  return (
    <main class="waiting-for-traffic" tabIndex={0}>
      <h2>
        <Icon name="loading" spin /> {t("Waiting for your agent's first request")}
      </h2>
      <p>{t("Give its client this base URL. Requests go on to {0} unchanged, with the agent's own key.", upstream)}</p>
      <div class="base-url">
        <span class="code">{url}</span>
        <CopyUrl url={url} />
      </div>
      <Ways setup={setup} />
      <h2>{t("If nothing comes")}</h2>
      <ul>
        <li>{t("Start the agent again. One that is running keeps its old URL.")}</li>
        {setup.variable !== undefined && (
          <li>
            {t(
              "Run it in the terminal that sets {0}, and check that no .env file or shell profile overrides that.",
              setup.variable,
            )}
          </li>
        )}
        <li>{t("Check where the client gets its URL. One that is written in the code outranks any variable.")}</li>
        <li>{t("Run it on this machine. A container has a 127.0.0.1 of its own.")}</li>
        <li>{t("If HTTP_PROXY is set, add 127.0.0.1 to NO_PROXY.")}</li>
      </ul>
    </main>
  );
}

function Ways({ setup: { variable, edit } }: { setup: Setup }) {
  const offersOpenAi = variable === undefined ? !edit : isOpenAiVariable(variable);
  const terminal = (look: "primary" | "secondary") => (
    <Button look={look} onClick={() => ask({ type: "open-terminal" })}>
      {t("Open a terminal that sets {0}", variable ?? "OPENAI_BASE_URL")}
    </Button>
  );
  return (
    <>
      {variable !== undefined && <p>{t("Your code takes its base URL from {0}.", variable)}</p>}
      {variable === undefined && edit && (
        <p>
          {edit.made
            ? t("{0} now points here. Run your agent.", edit.place)
            : t("Your code has its base URL in {0}.", edit.place)}
        </p>
      )}
      <div class="actions">
        {variable !== undefined && !offersOpenAi && terminal("primary")}
        {edit && (
          <Button
            look={edit.made || (variable && !offersOpenAi) ? "secondary" : "primary"}
            onClick={() => ask({ type: "toggle-edit" })}
          >
            {edit.made ? t("Undo the edit in {0}", edit.place) : t("Point {0} here", edit.place)}
          </Button>
        )}
        {offersOpenAi && terminal("secondary")}
      </div>
      {offersOpenAi && (
        <p class="muted">
          {t("Every OpenAI client in that terminal would then send its requests here, with its key.")}
        </p>
      )}
    </>
  );
}

export function CopyUrl({ url, compact }: { url: string; compact?: boolean }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = isCopied ? setTimeout(() => setCopied(false), COPIED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = async () => setCopied(await send({ type: "copy", text: url }));
  return compact ? (
    <IconButton icon={isCopied ? "check" : "link"} label={t("Copy {0}", url)} onClick={copy} />
  ) : (
    <Button onClick={copy}>{isCopied ? t("Copied") : t("Copy")}</Button>
  );
}
