import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, type Level, Note } from "../controls";
import { ClippedText } from "../text";
import { type Examination, type StreamEnd, type StreamedCall, examine } from "./examine";

const ROWS_AT_A_TIME = 100;
const LEVELS: Record<Examination["blame"], Level> = {
  none: "good",
  pending: "info",
  model: "error",
  budget: "error",
  connection: "error",
  host: "error",
};

interface ForensicsProps {
  call: StreamedCall;
  /** All calls of the reply. */
  all: StreamedCall[];
  end: StreamEnd;
  children?: ComponentChildren;
}

export function Forensics({ call, all, end, children }: ForensicsProps) {
  const { parseError, blame, verdict, traps } = examine(call, all, end);
  const [rows, setRows] = useState(ROWS_AT_A_TIME);
  const { fragments, joined } = call;
  return (
    <div class="forensics">
      <Note level={LEVELS[blame]}>
        <strong>{verdict}</strong>
      </Note>
      {traps.map((trap) => (
        <Note>{trap}</Note>
      ))}
      {fragments.length > 0 && (
        <table aria-label={t("Fragments of {0}", call.name)}>
          <thead>
            <tr>
              <th scope="col" title={t("Its place among the fragments of all calls in the reply")}>
                {t("Arrival")}
              </th>
              <th scope="col">index</th>
              <th scope="col">{t("Fragment")}</th>
            </tr>
          </thead>
          <tbody>
            {fragments.slice(0, rows).map(({ arrival, index, id, name, arguments: args }) => (
              <tr>
                <td>{arrival}</td>
                <td>{index ?? t("none")}</td>
                <td class="code">
                  {id !== undefined && <Field name="id" value={id} />}
                  {name !== undefined && <Field name="name" value={name} />}
                  {args !== "" && <span class="piece">{args}</span>}
                  {args === "" && (id ?? name) === undefined && <span class="muted">{t("empty")}</span>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {fragments.length > rows && (
        <Button look="link" onClick={() => setRows(rows + ROWS_AT_A_TIME * 4)}>
          {t("Show more fragments ({0} left)", fragments.length - rows)}
        </Button>
      )}
      <dl class="facts">
        <dt>{t("Joined")}</dt>
        <dd>{joined === "" ? t("empty") : <ClippedText text={joined} class="code" />}</dd>
        {end !== "open" && (
          <>
            <dt>{t("Parsed")}</dt>
            <dd>{parseError ?? t("Valid JSON")}</dd>
          </>
        )}
      </dl>
      {children}
    </div>
  );
}

function Field({ name, value }: { name: string; value: string }) {
  return (
    <>
      <span class="field">
        <span class="muted">{name}:</span> {value}
      </span>{" "}
    </>
  );
}
