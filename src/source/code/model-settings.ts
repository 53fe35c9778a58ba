/** A model and its sampling settings, where they are known to go to Moonshot although no whole request is. */
import { isMoonshotUrl } from "../../api/endpoints";
import { findModel, modelFamily } from "../../api/models";
import type { Span } from "../origin";
import { isHidden } from "./conditions";
import type { Call, Flow } from "./flow";
import { optionOf } from "./objects";
import { type Slot, type Value, stringsOf } from "./values";

type Setting = [key: string, slot: Slot];

/** Those of LangChain, LlamaIndex, AutoGen, Agno and smolagents. A project's own wrapper may adapt what it is given. */
const MODEL_OBJECT =
  /(^|\.)(ChatOpenAI|ChatMoonshot|MoonshotChat|init_chat_model|OpenAI(Like|Chat|ChatCompletionClient|ServerModel))$/;
const MODEL_KEYS = ["model", "model_name", "modelName", "model_id", "id"];
const SAMPLING = {
  temperature: ["temperature"],
  top_p: ["top_p", "topP"],
  presence_penalty: ["presence_penalty", "presencePenalty"],
  frequency_penalty: ["frequency_penalty", "frequencyPenalty"],
};

/** A framework's model object puts these into every request. Its messages are not ours to read. */
export function observeModelObject(flow: Flow, call: Call, url: string): void {
  const model = MODEL_OBJECT.test(call.path) ? optionOf(flow, call, MODEL_KEYS) : undefined;
  if (model) observeSettings(flow, call.syntax, url, [["model", model], ...samplingIn(flow, call)]);
}

/**
 * A call that serves several providers has a URL and a model for each. If only one of the models is Kimi's, it is the
 * one that goes to Moonshot. Only its retirement is certain, since the other settings may be chosen to match.
 */
export function observeAmongProviders(flow: Flow, call: Span, urls: (Value | undefined)[], body: Value): void {
  const { assumptions } = flow;
  const model = body.kind === "object" ? body.state.slots.get("model") : undefined;
  if (model?.value.kind !== "opaque" || model.value.candidates.length < 2 || assumptions.otherProvider) return;
  const possible = (value: Value | undefined) => stringsOf(value).filter((each) => !isHidden(assumptions, each));
  const url = urls.flatMap(possible).find(({ value }) => isMoonshotUrl(value))?.value;
  const [id, another] = possible(model.value).filter(({ value }) => modelFamily(value) === "kimi");
  if (url === undefined || !id || another || findModel(id.value)?.status !== "retired") return;
  // The other providers get these settings too. Without their entries, no fix can take them away.
  const shared = samplingIn(flow, { args: [{ value: body, span: call }], keywords: undefined }).map(
    ([key, slot]): Setting => [key, { ...slot, entry: undefined }],
  );
  observeSettings(flow, call, url, [["model", { ...model, value: id }], ...shared]);
}

function samplingIn(flow: Flow, options: Pick<Call, "args" | "keywords">): Setting[] {
  return Object.entries(SAMPLING).flatMap(([key, names]): Setting[] => {
    const slot = optionOf(flow, options, names);
    return slot ? [[key, slot]] : [];
  });
}

function observeSettings(flow: Flow, call: Span, url: string, settings: Setting[]): void {
  const slots = new Map(settings);
  // This object is written nowhere, so no fix may add a key to it.
  const body = flow.heap.object(
    call,
    call,
    { kind: "object", entries: [], damaged: true },
    { slots, unknownKeys: call },
  );
  const sighting = flow.observer.observeNow(body, "sdk");
  sighting.sent = { call, via: "library", url, isChat: true, isSettings: true, sighting };
}
