import assert from "node:assert/strict";
import { withCustomModels } from "../../src/api/custom-models";
import { MODELS, findHostedModel, findModel, successorOf, usableModels } from "../../src/api/models";
import { ask, lintData } from "./cases";

describe("the model table", () => {
  const rowOf = (id, models) => findModel(id, withCustomModels(models));

  it("has one row for an id, and a current successor for each that ends", () => {
    assert.equal(new Set(MODELS.map(({ id }) => id)).size, MODELS.length);
    for (const model of MODELS.filter(({ status }) => status !== "current"))
      assert.equal(successorOf(model)?.status, "current", model.id);
    assert.deepEqual(
      usableModels().filter(({ status }) => status === "retired"),
      [],
    );
  });

  it("finds the model behind another host's name", () => {
    const names = ["moonshotai/Kimi-K2.6:free", "accounts/fireworks/models/kimi-k2p6", "moonshotai/kimi-k2"];
    assert.deepEqual(
      names.map((name) => findHostedModel(name)?.id),
      ["kimi-k2.6", "kimi-k2.6", undefined],
    );
  });

  it("changes a row key by key, and leaves the built-in one alone", () => {
    const { usd, fixed: sampling, dynamicTools } = rowOf("kimi-k3", { "kimi-k3": { usd: { input: 1 }, fixed: null } });
    assert.deepEqual(
      [usd.input, usd.output, sampling, dynamicTools, findModel("kimi-k3").usd.input],
      [1, 15, undefined, true, 3],
    );
  });

  it("extends a row that comes later, without its retirement", () => {
    const { status, successor, contextTokens, thinking } = rowOf("b", {
      b: { extends: "a" },
      a: { extends: "kimi-k2.7-code", contextTokens: 9 },
    });
    assert.deepEqual([status, successor, contextTokens, thinking], ["current", undefined, 9, "always"]);
  });

  it("lets a new row drive the rules, and the fix of a retired one", () => {
    const modelTable = withCustomModels({
      tuned: { extends: "kimi-k3" },
      "kimi-k3": { status: "retired", successor: "tuned" },
    });
    const [sampling] = lintData(ask({ model: "tuned", temperature: 0 }), { modelTable });
    const [retired] = lintData(ask(), { modelTable });
    assert.deepEqual([sampling.rule, retired.fixes()[0].title], ["fixed-sampling", "Use tuned"]);
  });

  for (const [models, error] of [
    [[], /models must be an object/],
    [{ a: 1 }, /models\["a"\] must be an object/],
    [{ a: { context: 1 } }, /no field "context".*contextTokens/],
    [{ a: { contextTokens: "8k" } }, /\.contextTokens must be a whole number/],
    [{ a: { thinking: true } }, /"optional" \| "always"/],
    [{ a: { usd: { input: 1, cached: 1 } } }, /usd\.output is missing/],
    [{ a: { extends: "kimi-k9" } }, /extends "kimi-k9"/],
    [{ a: { extends: "b" }, b: { extends: "a" } }, /a → b → a/],
    [{ a: { successor: "b" } }, /successor is "b"/],
  ])
    it(`refuses ${JSON.stringify(models)}`, () => assert.throws(() => withCustomModels(models), error));
});
