/** What the proxy has to say about one request, and about its response. */
import { sharedEnds } from "../../api/text";
import { t } from "@vscode/l10n";
import * as words from "../../timeline/watch/describe";
import type { Sent, Settled, Versions, WatchFinding } from "../../timeline/watch/events";
import type { Exchange } from "../../timeline/watch/state";
import { Button, Icon, Note, RuleLink } from "../controls";

export interface Openers {
  body(request: number, path?: WatchFinding["path"]): unknown;
  /** Undefined if the reply is no longer at hand. */
  comparison(sent: Sent): (() => unknown) | undefined;
}

interface NotesProps {
  exchange: Exchange;
  openers: Openers;
}

const LEVELS = { error: "error", warning: "warning", hint: "info" } as const;

export function RequestNotes({ exchange, openers }: NotesProps) {
  const { sent, settled } = exchange;
  const { number, resend, altered, pastLimit } = sent;
  const compare = altered && openers.comparison(sent);
  return (
    <>
      {resend && (
        <Note level={resend.opens ? "info" : "warning"} icon="sync">
          {words.describeResend(resend)}
        </Note>
      )}
      {altered?.alterations.map((alteration) => (
        <div class="watch-card warning">
          <Note level="warning">
            {alteration.message}{" "}
            {compare && (
              <Button look="link" onClick={compare}>
                {t("Compare in the editor")}
              </Button>
            )}
          </Note>
          <SideBySide
            versions={alteration}
            labels={[t("Received in reply #{0}", altered.reply), t("Sent back in request #{0}", number)]}
          />
        </div>
      ))}
      {words.otherFindings(exchange).map((finding) => (
        <FindingNote finding={finding} onOpen={() => openers.body(number, finding.path)} />
      ))}
      {sent.findings.length > 0 && sent.unlisted > 0 && (
        <Note>{t("Other findings in this body: {0}.", sent.unlisted)}</Note>
      )}
      {pastLimit !== undefined && settled?.outcome !== "blocked" && (
        <Note level="error" icon="stop-circle">
          {pastLimit} {t("This request was let through. To refuse such requests, turn on kimiLens.watch.enforce.")}
        </Note>
      )}
    </>
  );
}

export function ResponseNotes({ exchange: { settled }, openers }: NotesProps) {
  if (!settled) return null;
  const { number, recurrences = [], cacheBreak } = settled;
  return (
    <div class="response-notes">
      <FailureCard settled={settled} openers={openers} />
      {recurrences.map((recurrence) => (
        <Note icon="sync">{words.describeRecurrence(recurrence, number)}</Note>
      ))}
      {cacheBreak && (
        <div class="watch-card warning">
          <Note level="warning" icon="database">
            {words.describeCacheBreak(cacheBreak)}
          </Note>
          {cacheBreak.difference && (
            <SideBySide
              versions={cacheBreak.difference}
              labels={[t("In request #{0}", cacheBreak.previous), t("In request #{0}", number)]}
            />
          )}
        </div>
      )}
    </div>
  );
}

function FailureCard({ settled, openers }: { settled: Settled; openers: Openers }) {
  const { number, outcome, failure, status = 0, explanation } = settled;
  if (!failure) return null;
  const isServersWord = status >= 300 && outcome === "failed";
  return (
    <div class={`watch-card ${outcome === "hung-up" || outcome === "unread" ? "warning" : "error"}`}>
      <div class="pair">
        <div>
          <h3>
            <Icon name="error" /> {isServersWord ? t("The server answered {0}", status) : failure.cause}
          </h3>
          {failure.detail && <p class="code">{failure.detail}</p>}
          {!isServersWord && <p>{failure.nextStep}</p>}
        </div>
        {isServersWord && (
          <div>
            <h3>{explanation === "none" ? t("Not explained") : t("Why")}</h3>
            {typeof explanation === "object" ? (
              <p>
                <FindingWords finding={explanation} onOpen={() => openers.body(number, explanation.path)} />
              </p>
            ) : (
              <p>{explanation === "none" ? words.describeUnexplained() : `${failure.cause} ${failure.nextStep}`}</p>
            )}
          </div>
        )}
      </div>
    </div>
  );
}

interface FindingProps {
  finding: WatchFinding;
  onOpen: () => unknown;
}

function FindingNote(props: FindingProps) {
  return (
    <Note level={LEVELS[props.finding.severity]}>
      <FindingWords {...props} />
    </Note>
  );
}

function FindingWords({ finding: { rule, message, path }, onOpen }: FindingProps) {
  return (
    <>
      {message}
      <span class="finding-links">
        <Button look="link" onClick={onOpen}>
          {path.length > 0 ? t("Open at {0}", words.describePath(path)) : t("Open the request")}
        </Button>
        <RuleLink rule={rule} />
      </span>
    </>
  );
}

function SideBySide({ versions: { before, after }, labels }: { versions: Versions; labels: [string, string] }) {
  const { head, tail } = sharedEnds(before, after);
  const side = (text: string, label: string, Changed: "del" | "ins") => (
    <figure>
      <figcaption class="muted">{label}</figcaption>
      {text === "" ? (
        <p class="version nothing muted">{t("(nothing)")}</p>
      ) : (
        <p class="version code">
          {text.slice(0, head)}
          {head + tail < text.length && <Changed>{text.slice(head, text.length - tail)}</Changed>}
          {text.slice(text.length - tail)}
        </p>
      )}
    </figure>
  );
  return (
    <div class="pair">
      {side(before, labels[0], "del")}
      {side(after, labels[1], "ins")}
    </div>
  );
}
