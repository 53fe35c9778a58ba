import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Redactor } from "../../src/session/export/redactor";
import { parseLines, sessionIn } from "../../src/session/journal-format";
import { useScratchFolder } from "../support/cli";
import { call } from "../support/messages";
import { answers, finish, frame, startMockApi, streams } from "../support/mock-api";

const OTHER_KEY = `sk-${"a1B2".repeat(10)}`;
const QUESTION = `Mail ann@example.com about ORDER-1234. It's $(id) \`id\`\nREQUEST\n${OTHER_KEY}`;
const inPieces = (text, toDelta) =>
  text
    .match(/[^]{1,3}/g)
    .map((piece) => frame(toDelta(piece)))
    .join("");

describe("kimi-lens export", () => {
  const scratch = useScratchFolder();
  let api, recorded;
  before(async () => (api = await startMockApi()));
  after(() => api.close());
  beforeEach(async () => scratch.write("j.jsonl", (recorded ??= await record()).journal));

  async function record() {
    const args = '{"to":"ann\\u0040example.com","password":"correct horse"}';
    api.script(
      streams(
        inPieces("I mail ann@example.com and bob@example.org with correct horse.", (piece) => ({
          reasoning_content: piece,
        })) +
          frame({ tool_calls: [{ index: 0, ...call("a", "mail", "") }] }) +
          inPieces(args, (piece) => ({ tool_calls: [{ index: 0, function: { arguments: piece } }] })) +
          finish("tool_calls"),
      ),
      answers("Sent for ORDER-1234."),
    );
    scratch.write("mail.kimi.json", {
      model: "kimi-k3",
      messages: [{ role: "user", content: QUESTION }],
      tools: [{ type: "function", function: { name: "mail", parameters: { type: "object" } } }],
      lens: {
        tools: {
          mail: { results: ["Your account org-0a1b2c3d4e5f6a7b<ak-9z8y7x6w5v4u3t2s> sent it.", "Sent already."] },
        },
      },
    });
    const { code, stderr } = await scratch.cli(
      ["run", "mail.kimi.json", "--base-url", api.baseUrl, "--journal", "j.jsonl"],
      { env: { MOONSHOT_API_KEY: "none" } },
    );
    assert.equal(code, 0, stderr);
    return { journal: scratch.read("j.jsonl"), sent: api.requests[1] };
  }
  const exported = async (...args) => (await scratch.cli(["export", "j.jsonl", ...args])).stdout;

  it("replaces private text consistently, also where it was split over fragments", async () => {
    const text = await exported("--redact", "ORDER-\\d+", "--redact", "^(result|round|user)$");
    const { lines } = parseLines(Buffer.from(text));
    const deltas = lines.flatMap((line) => line.deltas ?? []);
    const streamed = [
      deltas.map((delta) => delta.reasoning ?? ""),
      deltas.map((delta) => delta.calls?.[0].arguments ?? ""),
    ].map((pieces) => pieces.join(""));
    assert.doesNotMatch(text + streamed.join(), /example\.|ORDER|a1B2|0a1b2c|9z8y7x|horse/);
    const { timeline } = sessionIn(parseLines(Buffer.from(text)));
    const [first, second] = timeline.entries;
    assert.equal(first.reasoning, "I mail [email-1] and [email-2] with [key-2].");
    assert.deepEqual(streamed, [`${first.reasoning}Done.`, '{"to":"[email-1]","password":"[key-2]"}']);
    assert.match(timeline.request.messages[0].content, /^Mail \[email-1\] about \[private-\d\]/);
    assert.ok(timeline.request.messages[0].content.includes(/\[private-\d\]/.exec(second.content)[0]));

    scratch.write("report.jsonl", text);
    assert.equal((await scratch.cli(["run", "--resume", "report.jsonl", "--simulate"])).code, 2);
  });

  it("gives a round as a file that sends the same request", async () => {
    const { sent } = recorded;
    scratch.write("round.kimi.json", await exported("--round", "2"));
    api.script(answers("Again."));
    await scratch.cli(["run", "round.kimi.json", "--base-url", api.baseUrl], { env: { MOONSHOT_API_KEY: "none" } });
    assert.deepEqual(api.requests[0].body, sent.body);
  });

  it("masks the key in a round, if the journal holds it", async () => {
    const { stdout } = await scratch.cli(["export", "j.jsonl", "--round", "1"], {
      env: { MOONSHOT_API_KEY: OTHER_KEY },
    });
    assert.ok(JSON.parse(stdout).messages[0].content.endsWith("REQUEST\n[API key]"));
  });

  it("leaves out of a round the results that earlier rounds have used up", async () => {
    const { lens } = JSON.parse(await exported("--round", "2"));
    assert.deepEqual(lens.tools.mail.results, ["Sent already."]);
  });

  it("gives a round as curl that sends the same request, and runs none of its text", async () => {
    const { sent } = recorded;
    const command = await exported("--round", "2", "--curl", "--base-url", api.baseUrl);
    api.script(answers("Again."));
    await promisify(execFile)("sh", ["-c", command], { env: { PATH: process.env.PATH, MOONSHOT_API_KEY: "mine" } });
    assert.deepEqual([api.requests[0].body, api.requests[0].headers.authorization], [sent.body, "Bearer mine"]);
  });

  it("names what is wrong with a round, a pattern or a file", async () => {
    scratch.write("mail.kimi.json", {});
    for (const [args, cause] of [
      [["j.jsonl", "--round", "3"], /no round 3/],
      [["j.jsonl", "--redact", "("], /The pattern \( cannot be used/],
      [["j.jsonl", "--curl"], /goes with --round/],
      [["mail.kimi.json"], /not a Kimi Lens journal/],
    ]) {
      const { code, stdout, stderr } = await scratch.cli(["export", ...args]);
      assert.deepEqual([code, stdout], [2, ""]);
      assert.match(stderr, cause);
    }
  });
});

describe("Redactor", () => {
  const redacted = (text, ...patterns) => new Redactor(patterns).text(text);

  it("finds keys, accounts, addresses and user names", () => {
    for (const [text, expected] of [
      [`密钥${OTHER_KEY}。`, "密钥[key-1]。"],
      [`{"cut": "a\\n${OTHER_KEY}`, '{"cut": "a\\n[key-1]'],
      ["Bearer abcdefghijklmnop1234", "Bearer [key-1]"],
      ["postgres://app:hunter2@db/x?api_key=abc&b=1", "postgres://app:[key-1]@db/x?api_key=[key-2]&b=1"],
      ["Msh-Uid: cq1a2b3c4d5e", "Msh-Uid: [account-1]"],
      ["server --api-key=abc123 --port=1", "server --api-key=[key-1] --port=1"],
      ["联系zhang@例子.com然后等待", "联系[email-1]然后等待"],
      ["to ann@exam…", "to [email-1]"],
      [
        "/home/ann/app, file:///Users/ann/a and C:\\Users\\bob\\app",
        "/home/[user-1]/app, file:///Users/[user-1]/a and C:\\Users\\[user-2]\\app",
      ],
      ['{"env":{"TOKEN":"abc"}}', '{"env":{"TOKEN":"[key-1]"}}'],
    ])
      assert.equal(redacted(text), expected);
  });

  it("knows an account id again in later text, without the words that gave it away", () => {
    const redactor = new Redactor([]);
    redactor.text("Your account cq1a2b3c4d5e is suspended");
    assert.equal(redactor.text("id=cq1a2b3c4d5e"), "id=[account-1]");
  });

  it("keeps JSON valid where a number matches", () =>
    assert.equal(redacted('{"phone": 5550100}', "555\\d{4}"), '{"phone":"[private-1]"}'));

  it("leaves look-alikes as they are written", () => {
    for (const text of [
      "task-management-and-more",
      "preact@10.0.1",
      "https://example.com/users/list",
      '{ "env": { "type": "string" }, "id": 12345678901234567890 }',
    ])
      assert.equal(redacted(text), text);
  });
});
