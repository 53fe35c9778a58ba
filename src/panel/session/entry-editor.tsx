/** Changes one part of a round or a turn, and runs the session again from there. */
import { t } from "@vscode/l10n";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Edit } from "../../timeline/events";
import type { Entry, Timeline } from "../../timeline/state";
import { Button } from "../controls";
import { send } from "../host";
import { TextForm } from "../text-form";

interface Part {
  id: string;
  label: string;
  /** Absent if nothing is changed. */
  text?: string;
  edit: (text: string) => Edit;
}

interface EditorProps {
  timeline: Timeline;
  position: number;
  firstPart: string | undefined;
  onClose: () => void;
}

export function EntryEditor({ timeline: { id, entries, writes }, position, firstPart, onClose }: EditorProps) {
  const parts = partsOf(entries[position]);
  const [chosen, setChosen] = useState(firstPart);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    (box.current?.querySelector("textarea") ?? box.current?.querySelector("button"))?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "nearest" });
  }, []);
  const part = parts.find((each) => each.id === chosen) ?? parts[0];
  if (!part) return null;

  const run = async (text: string) => {
    const accepted = await send({ type: "edit", entry: position, edit: part.edit(text) });
    if (accepted) onClose();
    return accepted;
  };
  const closeOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.stopPropagation();
    onClose();
  };
  const later = entries.slice(position + 1).filter(({ kind }) => kind === "round").length;
  const consequences = [
    later > 0 && t("Later rounds that are dropped: {0}.", later),
    writes.length > 0 && t("A write that was made is not made again without asking."),
  ].filter(Boolean);
  return (
    <div ref={box} class="entry-editor" role="group" aria-label={t("Run again from here")} onKeyDown={closeOnEscape}>
      {parts.length > 1 && (
        <label>
          {t("Change")}
          <select value={part.id} onChange={(event) => setChosen(event.currentTarget.value)}>
            {parts.map((each) => (
              <option value={each.id}>{each.label}</option>
            ))}
          </select>
        </label>
      )}
      {consequences.length > 0 && <p class="muted">{consequences.join(" ")}</p>}
      {part.text === undefined ? (
        <div class="actions">
          <Button look="primary" onClick={() => run("")}>
            {t("Run from here")}
          </Button>
          <Button onClick={onClose}>{t("Cancel")}</Button>
        </div>
      ) : (
        <TextForm
          key={part.id}
          code
          draft={`edit ${id} ${position} ${part.id}`}
          label={part.label}
          initial={part.text}
          submitLabel={t("Run from here")}
          takesFocus={false}
          onSubmit={run}
          onCancel={onClose}
        />
      )}
    </div>
  );
}

/** Where "Edit a result" leads. */
export function lastResultIn(entries: readonly Entry[]): { entry: number; part: string } | undefined {
  const answered = (entry: Entry | undefined) =>
    entry?.kind === "round" ? entry.calls.findLastIndex(({ result }) => result) : -1;
  const entry = entries.findLastIndex((each) => answered(each) >= 0);
  return entry < 0 ? undefined : { entry, part: `result ${answered(entries[entry])}` };
}

function partsOf(entry: Entry | undefined): Part[] {
  if (!entry) return [];
  if (entry.kind === "user")
    return [{ id: "turn", label: t("Your turn"), text: entry.content, edit: (content) => ({ kind: "user", content }) }];
  const again: Part = { id: "again", label: t("Nothing: ask for this round again"), edit: () => ({ kind: "again" }) };
  if (!entry.message) return [again];

  const parts: Part[] = [];
  for (const [call, { id, name, arguments: args, result }] of entry.calls.entries()) {
    const named = entry.calls.length > 1 ? `${name} (${id})` : name;
    if (result)
      parts.push({
        id: `result ${call}`,
        label: t("Result of {0}", named),
        text: result.content,
        edit: (content) => ({ kind: "result", call, content }),
      });
    parts.push({
      id: `arguments ${call}`,
      label: t("Arguments of {0}", named),
      text: args,
      edit: (text) => ({ kind: "reply", arguments: { [call]: text } }),
    });
  }
  return [
    ...parts,
    {
      id: "content",
      label: t("Text of the reply"),
      text: entry.content,
      edit: (content) => ({ kind: "reply", content }),
    },
    {
      id: "reasoning",
      label: t("Reasoning"),
      text: entry.reasoning,
      edit: (reasoning) => ({ kind: "reply", reasoning }),
    },
    again,
  ];
}
