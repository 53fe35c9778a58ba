import assert from "node:assert/strict";
import { LimitError } from "../../src/source/limits";
import { finds, read, silent } from "../support/lint";
import { ASKS, ORPHAN, RESULT, USER } from "../support/messages";

const send = (messages = "messages") =>
  `await client.chat.completions.create({ model: "kimi-k3", messages: ${messages} });`;

describe("reading code", () => {
  const certain = {
    "the smallest snippet": `const messages = [${USER}, ${ORPHAN}];`,
    "an exported list of any name": `export const fixture = [${USER}, ${ORPHAN}];`,
    "a messages variable that opens on a result": `const messages = [${ORPHAN}];`,
    "a messages value that opens on a result": `run({ messages: [${ORPHAN}] });`,
    "constants and shorthand": `const role = "tool", first = ${USER}; const m = [first, { role, tool_call_id: «"a"», content }];`,
    "spreads of lists and objects": `const base = { role: "tool", content: "" }, head = [${USER}]; const m = [...head, { ...base, tool_call_id: «"a"» }];`,
    casts: `const m = <any>([${USER} as const, (${ORPHAN} satisfies Message)!] as Message[]);`,
    "templates and sums":
      'const kind = "to"; const m = [{ role: `user`, content: `${q}` }, { role: kind + "ol", tool_call_id: «`${kind}:${n}`», content }];',
    "a destructured constant": `const config = { head: ${USER} }; const { head } = config; const m = [head, ${ORPHAN}];`,
    "JSON.stringify given to fetch": `fetch(url, { body: JSON.stringify({ model: "kimi-k3", messages: [${ORPHAN}] }) });`,
    pushes: `const messages = [];\nmessages.push(${USER});\nconsole.log(messages);\nmessages.push(${ORPHAN});\n${send()}`,
    "a push through an alias": `const messages = [${USER}]; const body = { model, messages }; body.messages.push(${ORPHAN});`,
    "a push after a send": `const messages = [${USER}]; ${send()} messages.push(${ORPHAN});`,
    "a push in a branch": `const messages = [${USER}]; if (done) { messages.push(${ORPHAN}); }`,
    "a push in a try block": `const messages = [${USER}]; try { messages.push(${ORPHAN}); ${send()} } catch {}`,
    "pushes onto a parameter": `function add(history) { history.push(${USER}); history.push(${ORPHAN}); }`,
    "pushes onto a field": `class Agent { add() { this.history.push(${USER}); this.history.push(${ORPHAN}); } }`,
    "a list that is rebuilt": `let messages = [${USER}]; messages = [...messages, ${ORPHAN}];`,
    concat: `const messages = [${USER}].concat([${ORPHAN}]);`,
    "a known message after an unknown history": `const messages = [...history, ${USER}, ${ORPHAN}];`,
    "a list that is handed to a helper": `const messages = [${USER}, ${ORPHAN}]; function main() { log(); ask(messages); }`,
    "a list that a loop goes on to grow": `const messages = [${USER}, ${ORPHAN}]; while (more()) { ${send()} messages.push(reply); }`,
    "filter(Boolean)": `${send(`[verbose && system, ${USER}, null, ${ORPHAN}].filter(Boolean)`)}`,
    "a list that is also mapped": `const messages = [${USER}, ${ORPHAN}]; log(messages.map(describe)); ${send()}`,
    "a list that is logged": `const messages = [${USER}]; logger.info(messages); messages.push(${ORPHAN});`,
    "an enum": `enum Role { Tool = "tool" } const m = [${USER}, { role: Role.Tool, tool_call_id: «"a"» }];`,
    "a class field": `class Agent { messages = [${ORPHAN}]; }`,
    "a typo in another role": `const m = [{ role: "asistant", content: "" }, ${USER}, ${ORPHAN}];`,
    "a returned list": `function build() { return [${USER}, ${ORPHAN}]; }`,
    "one side of a conditional": `${send(`short ? [${USER}] : [${USER}, ${ORPHAN}]`)}`,
    "a request with overrides": `create({ model: "kimi-k3", messages: [${USER}, ${ORPHAN}], ...options });`,
    "a constant that two requests share": `const messages = [${USER}, ${ORPHAN}]; ${send()} ${send("[...messages]")}`,
    "a branch that has returned": `function f() { const m = [${USER}]; if (x) { m.push(${ASKS}, ${RESULT}); return; } m.push(${ORPHAN}); }`,
    "a name that an inner scope shadows": `const turn = ${ASKS}; { const turn = ${USER}; const m = [turn, ${ORPHAN}]; }`,
    "syntax that the grammar lacks, elsewhere": `export type * from "./types";\nconst messages = [${USER}, ${ORPHAN}];`,
    "a half-typed statement elsewhere": `const messages = [${USER}, ${ORPHAN}];\nfunction later() { const x = ; }`,
    "a half-typed message further down": `const messages = [${USER}, ${ORPHAN}, { role: "user", content: }];`,
  };
  for (const [name, code] of Object.entries(certain))
    it(`finds an orphan through ${name}`, () => finds(code, "error orphan-tool-result"));

  it("reads JSX, in both languages", async () => {
    const code = `export const App = () => <Chat initial={[${USER}, ${ORPHAN}]} role="log">Hi</Chat>;`;
    for (const language of ["tsx", "javascript"]) await finds(code, "error orphan-tool-result", { language });
  });

  const unsure = {
    "a lone result": `const message = ${RESULT};`,
    "a fragment": `const results = [${RESULT}];`,
    "a messages variable that is spread after an unknown": `const messages = [${RESULT}]; ${send("[...history, ...messages]")}`,
    "a messages variable that is pushed onto an unknown": `const messages = [${RESULT}]; history.push(...messages);`,
    "a messages variable that is concatenated": `const messages = [${RESULT}]; use(history.concat(messages));`,
    "a messages variable that is iterated": `const messages = [${RESULT}]; for (const m of messages) history.push(m);`,
    "a messages variable that is flattened": `const messages = [${RESULT}]; use([history, messages].flat());`,
    "a messages variable that is returned": `function answer() { const messages = [${RESULT}]; return messages; }`,
    "replies that script a mock": `const client = fake([${ASKS}, { role: "assistant", content: "Done" }]);`,
    "a name that is being typed": `const m1 = ${USER}, m10 = ${RESULT}; const all = [${ASKS}, m1\`0];`,
    "a table of test cases": `it.each([${USER}, ${RESULT}])("renders", render);`,
    "a list that one function starts and another ends": `let m; beforeEach(() => { m = [${USER}, ${ASKS}]; }); it("", () => { m.push(${RESULT}); });`,
    "a list that is turned round": `const messages = [${RESULT}, ${ASKS}, ${USER}].toReversed();`,
    "tools that are deduplicated": `const a = [{ type: "function", function: { name: "tide" } }]; use([...a, ...a].filter(isFirst), uniqBy([...a, ...a], nameOf));`,
    "tools that are renamed on the way": `const defs = [{ type: "function", function: { name: "a.b" } }]; use(defs.map(clean));`,
    "a head that is continued": `const head = [${USER}, ${ASKS}]; ${send(`[...head, ${RESULT}]`)}`,
    "a call that is answered by a later push": `const messages = [${USER}, ${ASKS}]; log(JSON.stringify({ model, messages })); messages.push(${RESULT});`,
    "a call that is answered in a loop": `const messages = [${USER}, ${ASKS}]; for (const r of results) messages.push(r); ${send()}`,
    "a call that is answered in a callback": `const messages = [${USER}, ${ASKS}]; results.forEach((r) => messages.push(r)); ${send()}`,
    "a call that a helper may answer": `const messages = [${USER}, ${ASKS}]; await runTools(messages); ${send()}`,
    "a turn that a hoisted function adds": `const messages = [${USER}]; add(reply); messages.push(${RESULT}); function add(m) { messages.push(m); }`,
    "a turn that is added under another name": `const list = [${USER}]; const add = (m) => list.push(m); add(reply); list.push(${RESULT});`,
    "a list that something holds on to": `const m = []; const agent = new Agent(m); m.push(${USER}); await agent.step(); m.push(${RESULT});`,
    "a field that a method may grow": `class A { f() { this.m.push(${USER}); this.step(); this.m.push(${RESULT}); } }`,
    "a turn from an earlier lap": `const m = [${USER}]; for (;;) { if (late) m.push(${RESULT}); m.push(reply); }`,
    "branches on one condition": `const m = [${USER}]; if (x) m.push(${ASKS}); if (x) m.push(${RESULT});`,
    "branches that exclude each other": `const m = [${USER}, ${ASKS}]; if (x) m.push(${RESULT}); else m.push(${RESULT}); ${send("m")}`,
    "cases of a switch": `const m = [...history]; switch (x) { case 1: m.push(${USER}); break; case 2: m.push(${RESULT}); }`,
    "a try and its catch": `const m = [${USER}, ${ASKS}]; try { m.push(${RESULT}); } catch { m.push(${RESULT}); }`,
    "two functions on one list": `const m = []; function a() { m.push(${USER}); } function b() { m.push(${RESULT}); }`,
    "calls that are assigned afterwards": `const turn = { role: "assistant", content: "" }; const m = [turn, ${RESULT}]; turn.tool_calls = calls;`,
    "calls that are assigned in a branch": `const turn = { role: "assistant", content: "" }; if (calls) turn.tool_calls = calls; const m = [turn, ${RESULT}];`,
    "calls that a helper may assign": `const turn = { role: "assistant", content: "" }; attach(turn); const m = [turn, ${RESULT}];`,
    "calls that are spread in on a condition": `const m = [{ role: "assistant", content: "", ...(calls && { tool_calls: calls }) }, ${RESULT}];`,
    "calls that are pushed": `const turn = { role: "assistant", tool_calls: [] }; for (const c of calls) turn.tool_calls.push(c); const m = [turn, ${RESULT}];`,
    "a turn that is spliced in": `const messages = [${USER}, ${RESULT}]; messages.splice(1, 0, ${ASKS});`,
    "a turn that is spliced in somewhere": `const messages = [${USER}, ${RESULT}]; messages.splice(at, 0, reply);`,
    "a turn that is put in front": `const messages = [${RESULT}]; messages.unshift(${USER}, ${ASKS}); ${send()}`,
    "a message that is replaced": `const messages = [${USER}, ${RESULT}]; messages[0] = reply;`,
    "a message that is popped": `const messages = [${ASKS}, ${USER}]; messages.pop(); messages.push(${RESULT});`,
    "a variable that is reassigned": `let turn = ${USER}; if (x) turn = reply; const m = [turn, ${RESULT}];`,
    "a variable that another function sets": `let turn = ${USER}; beforeEach(() => { turn = reply; }); it("", () => use([turn, ${RESULT}]));`,
    "a parameter that shadows a constant": `const turn = ${USER}; const f = (turn) => [turn, ${RESULT}];`,
    "a name that a loop repairs": `const tools = [{ type: "function", function: { name: "a.b" } }]; for (const t of tools) t.function.name = clean(t.function.name);`,
    "text in comments and strings": `// [${USER}, ${RESULT}]\nconst doc = '[${USER}, ${RESULT}]';`,
    "an object that holds itself": `const a = { role: "user", content: "" }; a.self = a; const m = [a]; m.push(m);`,
  };
  for (const [name, code] of Object.entries(unsure)) it(`is silent on ${name}`, () => silent(code));

  it("obeys ignore comments", async () => {
    await silent(
      `const messages = [${USER},\n// kimi-lens-ignore orphan-tool-result because it is a test\n${RESULT}];`,
    );
    await silent(
      `/* kimi-lens-ignore-file repeated-tool-call, orphan-tool-result */\nconst messages = [${USER}, ${RESULT}];`,
    );
    await finds(
      `// kimi-lens-ignore orphan-tool-result\nconst messages = [${USER},\n${ORPHAN}];`,
      "error orphan-tool-result",
    );
    await finds(
      `const hint = "kimi-lens-ignore-file orphan-tool-result";\nconst messages = [${ORPHAN}];`,
      "error orphan-tool-result",
    );
  });

  it("follows long chains that are not nesting", async () => {
    const prompt = Array(5000).fill('"word "').join(" + ");
    const branches = Array(2000).fill("if (x) log();").join(" else ");
    await finds(
      `${branches}\nconst messages = [{ role: "user", content: ${prompt} }, ${ORPHAN}];`,
      "error orphan-tool-result",
    );
  });

  it("refuses what is nested too deeply or doubles without end", async () => {
    await assert.rejects(read(`const role = ${"[".repeat(20000)}${"]".repeat(20000)};`), LimitError);
    await assert.rejects(read(`const role = ${"() => ".repeat(2000)}temperature;`), LimitError);
    const doubling = Array.from({ length: 60 }, (_, n) => `const m${n + 1} = [...m${n}, ...m${n}];`).join("\n");
    await assert.rejects(read(`const m0 = [${USER}];\n${doubling}`), LimitError);
  });
});
