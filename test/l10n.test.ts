import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./support/cli";

const read = (name) => fs.readFileSync(path.join(ROOT, name), "utf8");
const slotsIn = (text) => [...new Set(text.match(/\{\d+\}|\(command:[^)]*\)/g))].sort();

describe("Simplified Chinese", () => {
  for (const name of ["l10n/bundle.l10n", "package.nls"]) {
    const [english, chinese] = [`${name}.json`, `${name}.zh-cn.json`].map((file) => JSON.parse(read(file)));

    it(`has every string of ${name}.json, and no other`, () => {
      const onlyIn = (one, other) => Object.keys(one).filter((key) => !other[key]);
      assert.deepEqual(
        { missing: onlyIn(english, chinese), stale: onlyIn(chinese, english) },
        { missing: [], stale: [] },
      );
    });

    it(`translates each string of ${name}.json, and keeps its placeholders and links`, () => {
      for (const [key, translation] of Object.entries(chinese)) {
        assert.deepEqual(slotsIn(translation), slotsIn(english[key]), key);
        assert.notEqual(translation, english[key]);
      }
    });
  }

  it("covers the manifest, whose every text is a key of package.nls.json", () => {
    const manifest = read("package.json");
    const texts = [...manifest.matchAll(/"(?:title|description|markdownDescription|altText)": "(.*)"/g)].map(
      ([, text]) => text,
    );
    const keys = Object.keys(JSON.parse(read("package.nls.json"))).map((key) => `%${key}%`);
    assert.deepEqual(new Set(texts), new Set([...keys, "Kimi Lens"]));
  });
});
