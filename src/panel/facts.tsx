import { t } from "@vscode/l10n";
import { IconButton } from "./controls";
import { send } from "./host";

/** Labelled values, of which those that are missing are left out. An id can be copied. */
export function Facts({ facts }: { facts: [label: string, value: string | null | undefined, isId?: boolean][] }) {
  const known = facts.filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <dl class="facts">
      {known.map(([label, value, isId]) => (
        <>
          <dt>{label}</dt>
          <dd>
            {isId ? <span class="code">{value}</span> : value}{" "}
            {isId && (
              <IconButton
                icon="copy"
                label={t("Copy: {0}", label)}
                onClick={() => send({ type: "copy", text: value ?? "" })}
              />
            )}
          </dd>
        </>
      ))}
    </dl>
  );
}
