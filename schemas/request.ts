/**
 * Completion and hover for a `*.kimi.json`. Outside `lens` it constrains nothing: what Kimi refuses depends on the
 * model and the host, and is for the rules to say. Model ids come from the language server, which knows the config's.
 */
import { MODELS, SAMPLING_FIELDS } from "../src/api/models";
import { LENS } from "./lens";
import { type Schema, about, suggest } from "./parts";

const YES_OR_NO: Schema = { examples: [true, false] };
const EMPTY_TEXT: Schema = { defaultSnippets: [{ label: '""', body: "$1" }] };
const FUNCTION_TYPE = suggest({ function: "A function that your program runs." });

const snippet = (label: string, body: unknown) => ({ label, body });
const object = (properties: Record<string, Schema>, body: unknown = {}): Schema => ({
  properties,
  defaultSnippets: [{ body }],
});
const list = (items: Schema): Schema => ({ items, defaultSnippets: [{ label: "[]", bodyText: "[$1]" }] });

const CALL_BODY = { id: "${1:call_0}", type: "function", function: { name: "$2", arguments: "{$3}" } };
const CALL: Schema = {
  defaultSnippets: [snippet("tool call", CALL_BODY)],
  properties: {
    id: about("The id that the result repeats as its `tool_call_id`. It is unique within this message.", EMPTY_TEXT),
    type: FUNCTION_TYPE,
    function: object({
      name: about("The name of a declared tool.", EMPTY_TEXT),
      arguments: about("The arguments, as a **string** that holds JSON.", EMPTY_TEXT),
    }),
  },
};

const TOOL: Schema = {
  defaultSnippets: [
    snippet("tool", {
      type: "function",
      function: {
        name: "$1",
        description: "$2",
        parameters: { type: "object", properties: { "${3:query}": { type: "string" } }, required: ["${3:query}"] },
      },
    }),
  ],
  properties: {
    type: FUNCTION_TYPE,
    function: object({
      name: about("Up to 128 letters, digits, `_` and `-`. It does not begin with a digit or `-`.", EMPTY_TEXT),
      description: about("What the tool does, and when the model should call it.", EMPTY_TEXT),
      parameters: about('The arguments, in the part of JSON Schema that Kimi takes. The root has `"type": "object"`.', {
        defaultSnippets: [{ body: { type: "object", properties: {} } }],
      }),
      strict: about("Whether the arguments must fit the schema. On Kimi it is true by default.", YES_OR_NO),
    }),
  },
};

const MEDIA = about(
  "A `data:` URL in base64, or `ms://FILE_ID`. Kimi fetches no http(s) URL.",
  object({ url: EMPTY_TEXT }),
);
const PART: Schema = {
  defaultSnippets: [
    snippet("text", { type: "text", text: "$1" }),
    snippet("image", { type: "image_url", image_url: { url: "data:image/png;base64,$1" } }),
  ],
  properties: {
    type: suggest({ text: "Text.", image_url: "An image.", video_url: "A video." }),
    text: EMPTY_TEXT,
    image_url: MEDIA,
    video_url: MEDIA,
  },
};

const MESSAGE: Schema = {
  defaultSnippets: [
    snippet("user message", { role: "user", content: "$1" }),
    snippet("system message", { role: "system", content: "$1" }),
    snippet("assistant message", { role: "assistant", reasoning_content: "", content: "$1" }),
    snippet("assistant message with a call", { role: "assistant", reasoning_content: "", tool_calls: [CALL_BODY] }),
    snippet("tool result", { role: "tool", tool_call_id: "$1", content: "$2" }),
    snippet("prefill", { role: "assistant", content: "$1", partial: true }),
  ],
  properties: {
    role: about(
      "Who speaks.",
      suggest({
        system: "Instructions. They may stand anywhere in the conversation.",
        user: "What the user says.",
        assistant: "A reply of the model, sent back whole.",
        tool: "The result of a call in the assistant message before it.",
      }),
    ),
    content: about("Text, or a list of text, image and video parts.", { ...EMPTY_TEXT, items: PART }),
    reasoning_content: about("The reasoning that came with this reply. Send it back unchanged.", EMPTY_TEXT),
    tool_calls: about("The calls of this reply. A result for each follows directly, in any order.", list(CALL)),
    tool_call_id: about("The `id` of the call that this result answers.", EMPTY_TEXT),
    name: about("The speaker, or in a result the tool. It is optional.", EMPTY_TEXT),
    partial: about("On the last message, an assistant's: the model goes on from its `content`.", { examples: [true] }),
    tools: about("On a system message without content: tools that exist from here on. K3 models only.", list(TOOL)),
  },
};

const fixedByModel = about("Kimi fixes this, and refuses any other value. The model's hover shows which.", {
  doNotSuggest: true,
});

export const REQUEST: Schema = {
  title: "A Kimi request",
  allowComments: true,
  allowTrailingCommas: true,
  defaultSnippets: [snippet("Kimi request", { model: MODELS[0].id, messages: [{ role: "user", content: "$1" }] })],
  properties: {
    model: about("The id of the model."),
    messages: about("The conversation so far.", list(MESSAGE)),
    tools: about("The tools that the model may call.", list(TOOL)),
    tool_choice: about("Whether the model calls a tool.", {
      properties: { type: FUNCTION_TYPE, function: object({ name: EMPTY_TEXT }) },
      defaultSnippets: [
        ...(suggest({
          auto: "The model decides. This is the default.",
          none: "No call.",
          required: "At least one call. K2 models refuse it while they think.",
        }).defaultSnippets ?? []),
        {
          ...snippet("one named tool", { type: "function", function: { name: "$1" } }),
          markdownDescription: "It works only with thinking off.",
        },
      ],
    }),
    reasoning_effort: about("How hard a K3 model thinks. Changing it within a conversation breaks the cache.", {
      examples: [...(MODELS[0].efforts ?? [])],
    }),
    thinking: about(
      "The thinking control of K2 models. K3 models take `reasoning_effort`.",
      object({
        type: suggest({ enabled: "The default.", disabled: "Not every model allows it." }),
        keep: suggest({ all: "The model also reads the reasoning of earlier turns." }),
      }),
    ),
    response_format: about("Makes the reply a JSON object.", {
      defaultSnippets: [
        snippet("json_object", { type: "json_object" }),
        snippet("json_schema", {
          type: "json_schema",
          json_schema: { name: "$1", schema: { type: "object", properties: {} } },
        }),
      ],
      properties: {
        type: suggest({
          text: "The default.",
          json_object: "Any JSON object. Describe its fields in the prompt.",
          json_schema: "An object that fits `json_schema.schema`.",
        }),
        json_schema: object({
          name: about("Required.", EMPTY_TEXT),
          schema: about("Required. It is in the part of JSON Schema that Kimi takes.", object({})),
          strict: about("True by default.", YES_OR_NO),
        }),
      },
    }),
    max_completion_tokens: about("The most tokens in the reply, reasoning included. Give a tool loop 16,000 or more."),
    max_tokens: about("The former name of `max_completion_tokens`.", { doNotSuggest: true }),
    stop: about("Up to 5 strings that end the reply, each of up to 32 bytes in UTF-8.", list({})),
    stream: about("A session streams unless this is false.", YES_OR_NO),
    stream_options: about("A session adds this itself.", object({ include_usage: YES_OR_NO })),
    prompt_cache_key: about("A stable id for the conversation. Prefixes are also cached without it.", EMPTY_TEXT),
    prompt_cache_options: about(
      "How long a prefix stays in the cache.",
      object({
        mode: suggest({ implicit: "The only mode." }),
        ttl: suggest({ "5m": "The default.", "1h": "Writing to this cache costs more." }),
      }),
    ),
    logprobs: about("Returns the log probability of each token.", YES_OR_NO),
    top_logprobs: about("0 to 20 alternatives for each token. It needs `logprobs`."),
    safety_identifier: about("A stable id for your end user.", EMPTY_TEXT),
    ...Object.fromEntries(SAMPLING_FIELDS.map((name) => [name, fixedByModel])),
    lens: LENS,
  },
  // A bare list of messages can be run too.
  items: MESSAGE,
};
