import type { ComponentChildren } from "preact";
import type { CommonAction, SessionAction } from "../timeline/actions";
import { send } from "./host";

export type Level = "info" | "good" | "warning" | "error";
type Look = "primary" | "secondary" | "link";

const LEVEL_ICONS: Record<Level, string> = { info: "info", good: "pass", warning: "warning", error: "error" };

export function Icon({ name, spin }: { name: string; spin?: boolean }) {
  return <span class={`codicon codicon-${name}${spin ? " codicon-modifier-spin" : ""}`} aria-hidden="true" />;
}

interface ButtonProps {
  look?: Look;
  disabled?: boolean;
  onClick: () => unknown;
  children: ComponentChildren;
}

export function Button({ look = "secondary", disabled, onClick, children }: ButtonProps) {
  // The second half of a double click could land on the next question's button.
  return (
    <button type="button" class={look} disabled={disabled} onClick={({ detail }) => detail < 2 && void onClick()}>
      {children}
    </button>
  );
}

/** A button that asks the extension for something. */
export function Action({
  message,
  ...button
}: { message: SessionAction | CommonAction } & Omit<ButtonProps, "onClick">) {
  return <Button {...button} onClick={() => send(message)} />;
}

interface IconButtonProps {
  icon: string;
  label: string;
  disabled?: boolean;
  /** For a button that shows and hides something. */
  expanded?: boolean;
  onClick: () => unknown;
}

export function IconButton({ icon, label, disabled, expanded, onClick }: IconButtonProps) {
  return (
    <button
      type="button"
      class="icon"
      title={label}
      aria-label={label}
      aria-expanded={expanded}
      disabled={disabled}
      onClick={() => void onClick()}
    >
      <Icon name={icon} />
    </button>
  );
}

export function RuleLink({ rule }: { rule: string }) {
  return (
    <Action look="link" message={{ type: "open-rule", rule }}>
      {rule}
    </Action>
  );
}

/** Each level has an icon of its own, so that none rests on colour. */
export function Note({
  level = "info",
  icon,
  children,
}: {
  level?: Level;
  icon?: string;
  children: ComponentChildren;
}) {
  return (
    <div class={`note ${level}`}>
      <Icon name={icon ?? LEVEL_ICONS[level]} />
      <div>{children}</div>
    </div>
  );
}

/** The whole page, when there is nothing to show yet. */
export function Empty({ icon, title, children }: { icon: string; title: string; children?: ComponentChildren }) {
  return (
    <main class="empty" tabIndex={0}>
      <h1>
        <Icon name={icon} /> {title}
      </h1>
      {children}
    </main>
  );
}
