import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { FromPage } from "../timeline/messages";
import { send } from "./host";

export function Icon({ name, spin }: { name: string; spin?: boolean }) {
  return <span class={`codicon codicon-${name}${spin ? " codicon-modifier-spin" : ""}`} aria-hidden="true" />;
}

export function Action({
  message,
  look = "secondary",
  children,
}: {
  message: FromPage;
  look?: "primary" | "secondary" | "link";
  children: ComponentChildren;
}) {
  return (
    <button type="button" class={look} onClick={() => send(message)}>
      {children}
    </button>
  );
}

interface TextFormProps {
  label: string;
  submitLabel: string;
  code?: boolean;
  disabled?: boolean;
  /** Takes the focus when it can be typed in, unless the user is working elsewhere. */
  takesFocus: boolean;
  onSubmit: (text: string) => void;
  children?: ComponentChildren;
}

/** Enter submits, and Shift+Enter breaks the line. `children` stand in place of the submit button. */
export function TextForm({ label, submitLabel, code, disabled, takesFocus, onSubmit, children }: TextFormProps) {
  const [text, setText] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const canSubmit = !disabled && text.trim() !== "";

  useEffect(() => {
    if (takesFocus && document.hasFocus() && document.activeElement === document.body) field.current?.focus();
  }, [takesFocus]);

  const submit = (event: Event) => {
    event.preventDefault();
    if (!canSubmit) return;
    onSubmit(text);
    setText("");
  };
  // Enter also confirms a candidate in a Chinese or Japanese input method.
  const onKeyDown = (event: KeyboardEvent) =>
    event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event);

  return (
    <div class="text-form">
      <textarea
        ref={field}
        class={code ? "code" : undefined}
        rows={Math.min(8, text.split("\n").length)}
        aria-label={label}
        placeholder={label}
        title={t("Enter sends. Shift+Enter starts a new line.")}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {children ?? (
        <button type="button" class="primary" disabled={!canSubmit} onClick={submit}>
          {submitLabel}
        </button>
      )}
    </div>
  );
}
