import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { lines } from "../support/lint";
import { finds, fixes, offersNoFix, silent } from "./agent";

const WARNING = "warning hardcoded-api-key";
/** Made here, so that nothing that looks like a key is in the repository. */
const KEY = `sk-${createHash("sha512").update("no key").digest("base64").replace(/\W/g, "").slice(0, 48)}`;
const URL = '"https://api.moonshot.cn/v1"';
const python = (...parts) => ({ language: "python", text: `${lines(...parts)}\n` });
const script = (...parts) => ({ language: "typescript", text: `${lines(...parts)}\n` });

describe("hardcoded-api-key", () => {
  it("reads the key from the environment, and never repeats it", async () => {
    const file = script`
      const secret = «"${KEY}"»;
      const client = new OpenAI({ apiKey: secret, baseURL: ${URL} });`;
    const [{ message }] = await finds(file, WARNING);
    const { title } = await fixes(file, `"${KEY}"`, "process.env.MOONSHOT_API_KEY");
    assert.ok(!`${message} ${title}`.includes(KEY.slice(3, 9)));
  });

  it("imports os below the docstring, unless it is imported", async () => {
    const file = python`
      """Tides."""
      from openai import OpenAI
      client = OpenAI(api_key=«'${KEY}'», base_url=${URL})`;
    await finds(file, WARNING);
    await fixes(file, "from openai", "import os\nfrom openai", `'${KEY}'`, "os.environ['MOONSHOT_API_KEY']");
    await fixes(
      python`
      import json, os
      client = OpenAI(api_key="${KEY}", base_url=${URL})`,
      `"${KEY}"`,
      'os.environ["MOONSHOT_API_KEY"]',
    );
  });

  it("finds a key in a header", async () => {
    const file = script`
      await fetch("https://api.moonshot.ai/v1/chat/completions", {
        headers: { Authorization: «"Bearer ${KEY}"» },
        body: JSON.stringify({ model: "kimi-k3", messages }),
      });`;
    await finds(file, WARNING);
    await fixes(file, `"Bearer ${KEY}"`, "`Bearer $${process.env.MOONSHOT_API_KEY}`");
  });

  it("takes away a key that backs the variable up", async () => {
    await fixes(
      script`new OpenAI({ apiKey: process.env.MOONSHOT_API_KEY ?? "${KEY}", baseURL: ${URL} });`,
      ` ?? "${KEY}"`,
      "",
    );
    await fixes(python`OpenAI(api_key=os.getenv("MOONSHOT_API_KEY", "${KEY}"), base_url=${URL})`, `, "${KEY}"`, "");
  });

  it("finds a key that is named for Kimi, and does not set a variable to itself", async () => {
    await finds(python`KIMI_API_KEY = «"${KEY}"»`, WARNING);
    await offersNoFix(python`os.environ["MOONSHOT_API_KEY"] = "${KEY}"`);
  });

  it("is silent on placeholders, comments and the keys of others", async () => {
    for (const key of [
      "$MOONSHOT_API_KEY",
      `sk-${"x".repeat(48)}`,
      "dummy-key-for-build",
      "sk-YourKeyGoesHereYourKeyGoesHere0123456789",
    ])
      await silent(python`OpenAI(api_key="${key}", base_url=${URL})`);
    await silent(python`# MOONSHOT_API_KEY = "${KEY}"`);
    await silent(python`
      kimi = OpenAI(base_url=${URL})
      other = OpenAI(api_key="${KEY}", base_url="https://api.deepseek.com")
      plain = OpenAI(api_key="${KEY}")`);
  });
});
