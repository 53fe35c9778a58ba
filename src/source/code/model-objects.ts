/** A framework's model object puts its model and sampling settings into every request. Its messages are not ours to read. */
import type { Call, Flow } from "./flow";
import { optionOf } from "./objects";
import type { Slot } from "./values";

/** Those of LangChain, LlamaIndex, AutoGen, Agno and smolagents. A project's own wrapper may adapt what it is given. */
const MODEL_OBJECT =
  /(^|\.)(ChatOpenAI|ChatMoonshot|MoonshotChat|init_chat_model|OpenAI(Like|Chat|ChatCompletionClient|ServerModel))$/;
const SETTINGS = {
  model: ["model", "model_name", "modelName", "model_id", "id"],
  temperature: ["temperature"],
  top_p: ["top_p", "topP"],
  presence_penalty: ["presence_penalty", "presencePenalty"],
  frequency_penalty: ["frequency_penalty", "frequencyPenalty"],
};

export function observeModelObject(flow: Flow, call: Call, url: string): void {
  const { path, syntax } = call;
  if (!MODEL_OBJECT.test(path)) return;
  const slots = new Map<string, Slot>();
  for (const [key, names] of Object.entries(SETTINGS)) {
    const slot = optionOf(flow, call, names);
    if (slot) slots.set(key, slot);
  }
  if (!slots.has("model")) return;
  // No fix may add a key, since the framework has its own names for them.
  const literal = { kind: "object" as const, entries: [], damaged: true };
  const body = flow.heap.object(syntax, syntax, literal, { slots, unknownKeys: syntax });
  const sighting = flow.observer.observeNow(body, "sdk");
  sighting.sent = { call: syntax, via: "library", url, isChat: true, isSettings: true, sighting };
}
