/** The messages that the user wrote: those of the request, and later turns. */
import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Json, isJsonObject, stringifyExact } from "../api/json";
import { ClippedText } from "./text";

const SHOWN_AT_FIRST = 4;
const SHOWN_AT_A_TIME = 100;

export function OpeningMessages({ messages }: { messages: Json[] }) {
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const hidden = Math.max(0, messages.length - shown);
  return (
    <>
      {hidden > 0 && (
        <button type="button" class="link earlier" onClick={() => setShown(shown + SHOWN_AT_A_TIME)}>
          {t("Show earlier messages ({0})", hidden)}
        </button>
      )}
      {messages.slice(hidden).map((message, index) => {
        const {
          role,
          content,
          tool_calls: calls,
          tools,
          partial,
        } = isJsonObject(message) ? message : { content: message };
        const extras = [calls, tools].flatMap((list) => (Array.isArray(list) ? list.map(describeFunction) : []));
        const named = typeof role === "string" ? role : "?";
        const label = Array.isArray(tools) ? t("{0} (adds tools from here on)", named) : named;
        return (
          <MessageView
            key={hidden + index}
            role={partial === true ? t("{0} (prefill)", label) : label}
            text={[describeContent(content), ...extras].filter(Boolean).join("\n")}
          />
        );
      })}
    </>
  );
}

export function MessageView({ role, text, tools }: { role: string; text: string; tools?: ComponentChildren }) {
  return (
    <article class={role === "user" ? "message user" : "message"}>
      <div class="message-head">
        <h2>{role}</h2>
        {tools && <div class="toolbar">{tools}</div>}
      </div>
      <ClippedText text={text} />
    </article>
  );
}

/** An image or a video is named, and never loaded. */
export function describeContent(content: Json | undefined): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return content == null ? "" : stringifyExact(content);
  return content
    .map((part) =>
      isJsonObject(part)
        ? typeof part.text === "string"
          ? part.text
          : `[${describeContent(part.type)}]`
        : describeContent(part),
    )
    .join("\n");
}

function describeFunction(item: Json): string {
  const fn = isJsonObject(item) && isJsonObject(item.function) ? item.function : {};
  return `${describeContent(fn.name)}(${describeContent(fn.arguments)})`;
}
