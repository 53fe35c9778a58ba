/** The messages that the user wrote: those of the request, and later turns. */
import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import { type Json, isJsonObject, stringifyExact } from "../api/json";
import { ClippedText } from "./text";

const SHOWN_AT_FIRST = 4;

export function OpeningMessages({ messages }: { messages: Json[] }) {
  const [all, setAll] = useState(false);
  const hidden = all ? 0 : Math.max(0, messages.length - SHOWN_AT_FIRST);
  return (
    <>
      {hidden > 0 && (
        <button type="button" class="link earlier" onClick={() => setAll(true)}>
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
        const label = typeof role === "string" ? role : "?";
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

export function MessageView({ role, text }: { role: string; text: string }) {
  return (
    <article class={role === "user" ? "message user" : "message"}>
      <h3>{role}</h3>
      <ClippedText text={text} />
    </article>
  );
}

/** An image or a video is named, and never loaded. */
function describeContent(content: Json | undefined): string {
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
