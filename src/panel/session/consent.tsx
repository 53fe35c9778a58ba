/** Shows exactly what would be started, and asks whether it may be. */
import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import type { Launch } from "../../timeline/events";
import { Action, Note } from "../controls";
import { useSpareFocus } from "../hooks";

interface ConsentProps {
  launches: Launch[];
  trusted: boolean;
  takesFocus: boolean;
  /** Further buttons. */
  children?: ComponentChildren;
}

export function Consent({ launches, trusted, takesFocus, children }: ConsentProps) {
  // The focus goes to the text and not to a button, so that a stray Enter approves nothing.
  const box = useSpareFocus<HTMLDivElement>(takesFocus);
  const simulated = launches.some((launch) => launch.simulated);
  return (
    <div ref={box} class="consent" role="group" aria-label={t("Approval")} tabIndex={-1}>
      {launches.map(({ kind, name, command, folder, env }) => (
        <dl class="facts">
          {kind === "mcp" && (
            <>
              <dt>{t("Server")}</dt>
              <dd class="code">{spelledOut(name)}</dd>
            </>
          )}
          <dt>{t("Command")}</dt>
          <dd class="code">{command.map(spelledOut).join(" ")}</dd>
          <dt>{t("Folder")}</dt>
          <dd class="code">{spelledOut(folder)}</dd>
          <dt>{t("Environment")}</dt>
          {Object.entries(env).map(([variable, value]) => (
            <dd class="code">{`${spelledOut(variable)}=${spelledOut(value)}`}</dd>
          ))}
          {Object.keys(env).length === 0 && <dd class="muted">{t("The file sets no variables.")}</dd>}
        </dl>
      ))}
      {simulated && (
        <Note level="warning">
          {t("The session is simulated, but this runs for real, with arguments that the simulator makes up.")}
        </Note>
      )}
      {!trusted && <Note icon="workspace-untrusted">{t("Nothing runs until you trust this workspace.")}</Note>}
      <div class="actions">
        {trusted ? (
          <Action look="primary" message={{ type: "approve", launches, remember: false }}>
            {t("Allow for this session")}
          </Action>
        ) : (
          <Action look="primary" message={{ type: "manage-trust" }}>
            {t("Manage workspace trust")}
          </Action>
        )}
        {trusted && !simulated && (
          <Action message={{ type: "approve", launches, remember: true }}>{t("Always allow in this workspace")}</Action>
        )}
        {children}
      </div>
    </div>
  );
}

/** Quoted unless it is one plain word, with every character that is invisible or turns the text round as an escape. */
function spelledOut(word: string): string {
  const hidden = /[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;
  if (word !== "" && !word.includes('"') && word.search(hidden) < 0) return word;
  return JSON.stringify(word).replace(hidden, (sign) =>
    sign === " " ? sign : `\\u{${(sign.codePointAt(0) ?? 0).toString(16)}}`,
  );
}
