import assert from "node:assert/strict";
import fc from "fast-check";
import { KeyMask } from "../../src/session/secrets";
import { seeded } from "../support/seeded";

const KEY = "sk-Zq81sk-Zq7QW90xYzMadeUp4410";

describe("masking a key", () => {
  it("masks it whole, or cut short, and lets a stand-in pass", () => {
    assert.equal(new KeyMask(KEY).text(`a ${KEY} b ${KEY.slice(0, 20)}…`), "a [API key] b [API key]…");
    assert.equal(new KeyMask("none").text("none of it"), "none of it");
  });

  it("keeps it out of a stream however that is split, and changes nothing else", () => {
    const parts = fc.array(fc.constantFrom(KEY, "s", "sk-", "sk-Zq8", "task-list", " ", "好"));
    const property = fc.property(parts, fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (words, sizes) => {
      const text = `${words.join("")}.`;
      const mask = new KeyMask(KEY);
      let [content, args] = ["", ""];
      for (let at = 0, turn = 0; at < text.length; turn++) {
        const piece = text.slice(at, (at += sizes[turn % sizes.length]));
        const [delta] = mask.event({
          type: "deltas",
          deltas: [{ content: piece, calls: [{ slot: 0, arguments: piece }] }],
        }).deltas;
        content += delta.content;
        args += delta.calls[0].arguments;
      }
      // Up to three characters of a key have gone out before it can be told from other text.
      const pattern = text.replaceAll(KEY, "(s|sk|sk-)?\\[API key\\]");
      assert.match(content, new RegExp(`^${pattern}$`));
      assert.equal(args, content);
    });
    seeded(property, 1000);
  });
});
