/** From the server's own error text to the rules that explain it. The texts are quoted on the rules' pages. */
import { t } from "@vscode/l10n";

export interface Refusal {
  /** The rules that find this fault, likeliest first. Empty where it cannot be seen in the request. */
  rules: readonly string[];
  cause: string;
  nextStep: string;
}

type Row = [text: RegExp, rules: string[], words: () => [cause: string, nextStep: string]];

/** Matched against `plainWords`. The first match counts, so a text that wraps another comes after it. */
const REFUSALS: Row[] = [
  [
    /tool_call_id (\S+ )?(is )?not found/,
    ["orphan-tool-result"],
    () => [
      t("A tool result matches no call before it."),
      t("Put the assistant message that made the call before the result."),
    ],
  ],
  [
    /must be followed by tool messages|did not have response messages/,
    ["unanswered-tool-call", "interrupted-tool-results", "orphan-tool-result"],
    () => [t("A tool call is not followed directly by its result."), t("Answer every call before any other message.")],
  ],
  [
    /tool call id (\S+ ){0,4}is duplicated/,
    ["duplicate-tool-call-id"],
    () => [t("Two calls in one assistant message share an id."), t("Give each call its own id.")],
  ],
  [
    /tokenization failed/,
    ["duplicate-tool-result", "invalid-dynamic-tools"],
    () => [
      t("Kimi could not read the history. Most often one call is answered twice."),
      t("Keep one result per call. On a K2 model, also move any tools from a system message to the top level."),
    ],
  ],
  [
    /reasoning_content is missing/,
    ["missing-reasoning-content"],
    () => [
      t("An assistant message with tool calls went back without its reasoning."),
      t("Send each reply back whole, with its reasoning_content."),
    ],
  ],
  [
    /function name is invalid/,
    ["invalid-tool-name"],
    () => [
      t("A tool's name is not valid."),
      t("Use only letters, digits, underscores and dashes, starting with a letter."),
    ],
  ],
  [
    /function name (\S+ ){0,4}is duplicated|duplicate tool name/,
    ["duplicate-tool-name"],
    () => [t("Two tools share a name."), t("Declare each tool once.")],
  ],
  [
    /unknown tool type/,
    ["invalid-tool"],
    () => [
      t("A tool has a type that Kimi does not know."),
      t('Use "type": "function", with the name and parameters under "function".'),
    ],
  ],
  [
    /message tools at position|messages\.tools field/,
    ["invalid-dynamic-tools"],
    () => [
      t("A message declares tools in a way that Kimi refuses."),
      t("Put the array of tools on a system message that has no content."),
    ],
  ],
  [
    /parameters\.type is required/,
    ["schema-rejected"],
    () => [t("A tool's parameters are not an object schema."), t('Give the parameters "type": "object".')],
  ],
  [
    /when using (anyof|\$ref), type should|conflicting keywords found|is not defined in properties|does not match any type in|not a valid (integer|number)|reference graph is too complex|(minimum|maximum) must be a number|(min|max)(items|length) must be an integer/,
    ["schema-risky"],
    () => [
      t("A schema has a form that only one version of Kimi's validator accepts."),
      t("Rewrite the keyword at the path in the message. The linter offers the form that both versions accept."),
    ],
  ],
  [
    /references must start with|\$ref must be a string/,
    ["schema-rejected", "schema-risky"],
    () => [t("A schema has a $ref that Kimi cannot follow."), t('Keep definitions under "$defs", at the root.')],
  ],
  [
    /unsupported keywords:|invalid keywords:|is not allowed in combination with multiple types|cannot be greater than max|must be non-negative|is reserved for json schema keywords|must be at root level|duplicate types in type array|duplicate items in required array|is not allowed at the same level as/,
    ["schema-not-enforced"],
    () => [
      t("A schema uses a keyword that Kimi does not enforce, and a strict check refused it."),
      t("Rewrite or remove the keyword at the path in the message."),
    ],
  ],
  [
    /moonshot flavou?red json schema|\bat path \S+:|detected infinite recursion|schema (depth )?exceeds maximum|total number of properties keys|type is not defined|invalid type in type array|type array cannot be empty|type must be string or array|(properties|items|\$defs|schema in anyof) must be an object|property schema for|(required|enum|anyof) must (be an array|have 1-)|items in required array|enum array cannot|enum is specified|in combination with enum|(description|pattern|\$id) must be a string|additionalproperties must be|definition name cannot be empty|\$defs (not found|schema must|property name)|invalid \$ref path/,
    ["schema-rejected", "schema-risky"],
    () => [
      t("A schema is outside the part of JSON Schema that Kimi accepts."),
      t("Check the request: the server names only the first fault, and the linter finds each one with its tool."),
    ],
  ],
  [
    /invalid (temperature|top_p|n|presence_penalty|frequency_penalty) ?: only/,
    ["fixed-sampling"],
    () => [t("The model allows only one value for this sampling field."), t("Leave the field out.")],
  ],
  [
    /invalid thinking/,
    ["invalid-thinking"],
    () => [t("The model does not allow this thinking setting."), t("Leave it out, or use a model that allows it.")],
  ],
  [
    /tool_choice \w+ is incompatible with thinking/,
    ["invalid-tool-choice"],
    () => [
      t("The model cannot be forced to call a tool in this way while it thinks."),
      t('Use "auto", or switch thinking off.'),
    ],
  ],
  [
    /unknown tool choice strategy|tool_choice \w+ requires at least one tool/,
    ["invalid-tool-choice"],
    () => [
      t("tool_choice has an unknown value, or forces a call where no tool is declared."),
      t('Use "auto", or declare the tool.'),
    ],
  ],
  [
    /\brole \S+ is not allowed/,
    ["invalid-role"],
    () => [t("A message has a role that Kimi does not know."), t("Use system, user, assistant or tool.")],
  ],
  [
    /messages must not be empty|with role \S+ must not be empty|text content is empty/,
    ["empty-message"],
    () => [t("A message or a text part is empty, or there is none."), t("Give it content, or leave it out.")],
  ],
  [
    /unsupported image (url|format)/,
    ["invalid-content-part"],
    () => [
      t("An image is given by a web address, or in a format that Kimi does not read."),
      t("Send a PNG, JPEG, GIF or WebP image as a base64 data: URL, or upload it and use its ms:// address."),
    ],
  ],
  [
    /response_format\.type must be|missing required parameter: response_format|schema must not be empty|the response_format\S* field/,
    ["invalid-response-format"],
    () => [
      t("response_format is incomplete, or has an unknown type."),
      t('Use "text", "json_object", or "json_schema" with a json_schema that holds a name and a schema.'),
    ],
  ],
  [
    /stop array too long|stop sequence must not be longer/,
    ["invalid-parameter"],
    () => [t("stop is past its limits."), t("Use at most 5 sequences, each of at most 32 bytes.")],
  ],
  [
    /logprobs must be set to true/,
    ["invalid-parameter"],
    () => [t("top_logprobs is set without logprobs."), t("Set logprobs to true, or remove top_logprobs.")],
  ],
  [
    /logit_bias is not supported|prompt_cache_breakpoint/,
    ["invalid-parameter"],
    () => [t("The request has a field that Kimi does not support."), t("Remove the field that the message names.")],
  ],
  [
    /function\.arguments field in the request/,
    ["invalid-tool-arguments"],
    () => [t("The arguments of a call in the history are not a string."), t("Send them as a string that holds JSON.")],
  ],
  [
    /messages\.content\S* field in the request/,
    ["invalid-parameter", "invalid-content-part"],
    () => [t("A message's content has the wrong JSON type."), t("Send a string, or an array of parts.")],
  ],
  [
    /the tools\.\S+ field in the request/,
    ["invalid-tool"],
    () => [t("A field of a tool has the wrong JSON type."), t("Give it the type that the message names.")],
  ],
  [
    /field in the request \(expected type/,
    ["invalid-parameter"],
    () => [t("A field has the wrong JSON type."), t("Give it the type that the message names.")],
  ],
  [
    /not found the model/,
    ["retired-model"],
    () => [t("The model does not exist, is retired, or is closed to this account."), t("Use a current model.")],
  ],
  [
    /token length too long|exceeded model token limit|total message size \d+ exceeds|request exceeds the maximum size/,
    [],
    () => [
      t("The conversation is too long for the model."),
      t("Shorten the history, keeping each tool call with its results."),
    ],
  ],
  [
    /content_filter|considered high risk/,
    [],
    () => [t("Kimi's content filter refused the request or its reply."), t("Reword the conversation.")],
  ],
];

/** Takes the server's message alone, or anything around it: an SDK's prefix, a JSON body, a Python repr, a log line. */
export function explainRefusal(text: string): Refusal | undefined {
  const words = plainWords(text);
  const row = REFUSALS.find(([pattern]) => pattern.test(words));
  if (!row) return undefined;
  const [cause, nextStep] = row[2]();
  return { rules: row[1], cause, nextStep };
}

/** Each wrapper quotes, escapes and folds the text in its own way, so quotes and spacing are left out of the match. */
function plainWords(text: string): string {
  return text
    .replace(/\\u([0-9a-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\\[nrt]/g, " ")
    .replace(/[\\"'`‘’“”]|&(#\w{2,3}|quot|apos);/g, "")
    .replace(/\s+/g, " ")
    .toLowerCase();
}
