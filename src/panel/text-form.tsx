import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useSpareFocus } from "./hooks";
import { saveDraft, savedDraft } from "./host";

interface TextFormProps {
  /** The name under which the unsent text is kept. */
  draft: string;
  label: string;
  submitLabel: string;
  initial?: string;
  code?: boolean;
  disabled?: boolean;
  /** Takes the focus when it can be typed in, unless the user is working elsewhere. */
  takesFocus: boolean;
  /** The text is cleared only once this resolves with true. */
  onSubmit: (text: string) => Promise<boolean>;
  /** Makes it an editor, which may be left empty and which Escape closes. */
  onCancel?: () => void;
  /** They stand in place of the submit button. */
  children?: ComponentChildren;
}

/** Enter submits, and Shift+Enter breaks the line. */
export function TextForm(props: TextFormProps) {
  const { draft, label, submitLabel, initial = "", code, disabled, takesFocus, onSubmit, onCancel, children } = props;
  const [text, setText] = useState(() => savedDraft(draft) ?? initial);
  const [isSending, setSending] = useState(false);
  const field = useSpareFocus<HTMLTextAreaElement>(takesFocus);
  const canSubmit = !disabled && !isSending && (onCancel !== undefined || text.trim() !== "");

  const change = (next: string) => {
    setText(next);
    saveDraft(draft, next === initial ? undefined : next);
  };
  const submit = async () => {
    if (!canSubmit) return;
    setSending(true);
    if (await onSubmit(text)) change(initial);
    setSending(false);
  };
  const cancel = () => {
    change(initial);
    onCancel?.();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    // Enter and Escape also confirm and dismiss a candidate in a Chinese or Japanese input method.
    if (event.isComposing) return;
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      void submit();
    } else if (event.key === "Escape" && onCancel) {
      event.stopPropagation();
      cancel();
    }
  };

  return (
    <div class={onCancel ? "text-form editor" : "text-form"}>
      <textarea
        ref={field}
        class={code ? "code" : undefined}
        rows={1}
        aria-label={label}
        placeholder={label}
        title={t("Enter sends. Shift+Enter starts a new line.")}
        readOnly={isSending}
        value={text}
        onInput={(event) => change(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {children ?? (
        <button type="button" class="primary" disabled={!canSubmit} onClick={() => void submit()}>
          {submitLabel}
        </button>
      )}
      {onCancel && (
        <button type="button" class="secondary" onClick={cancel}>
          {t("Cancel")}
        </button>
      )}
    </div>
  );
}
