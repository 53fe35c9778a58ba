import { finds, fixes, jsRound, pyRound, silent } from "./agent";

const ERROR = "error loop-rewrites-tool-call-id";
const python = (id) => pyRound`
  messages.append(reply)
  for number, call in enumerate(reply.tool_calls):
      messages.append({"role": "tool", "tool_call_id": «${id}», "content": execute(call)})`;
const script = (id) => jsRound`
  messages.push(reply);
  for (const call of reply.tool_calls) messages.push({ role: "tool", tool_call_id: «${id}», content: "ok" });`;

describe("loop-rewrites-tool-call-id", () => {
  for (const [agent, ids] of [
    [
      python,
      [
        'f"call_{number}"',
        "str(uuid.uuid4())",
        'call.id.split(":")[0]',
        "call.function.name",
        '"call_1"',
        "call.id[:9]",
        're.sub("[:.]", "_", call.id)',
      ],
    ],
    [
      script,
      [
        "crypto.randomUUID()",
        "Math.random().toString(36).slice(2)",
        "String(call.index)",
        "`call_${Date.now()}`",
        '"tool_" + call.id',
        "call.id.toLowerCase()",
      ],
    ],
  ])
    for (const id of ids)
      it(`finds and mends ${id}`, async () => {
        await finds(agent(id), ERROR);
        await fixes(agent(id), new RegExp(`(?<=tool_call_id"?: ).*(?=, "?content)`), "call.id");
      });

  it("finds an id that is changed in the rebuilt call alone", async () => {
    const file = jsRound`
      const calls = reply.tool_calls.map((call, at) => ({ id: «"call_" + at», type: "function", function: call.function }));
      messages.push({ ...reply, tool_calls: calls });
      for (const call of reply.tool_calls) messages.push({ role: "tool", tool_call_id: call.id, content: "ok" });`;
    await finds(file, ERROR);
    await fixes(file, '"call_" + at', "call.id");
  });

  it("is silent on an id that is only converted, backed up, or passed through other code", async () => {
    for (const id of [
      "str(call.id)",
      'f"{call.id}"',
      "call.id.strip()",
      'call.id or f"call_{number}"',
      "id_of(call)",
      '"%s" % call.id',
      '"{}".format(call.id)',
      '("a|" + call.id).split("|")[1]',
      "clean(call.id)",
    ])
      await silent(python(id));
    for (const id of ["call.id ?? crypto.randomUUID()", "String(call.id)"]) await silent(script(id));
  });

  it("is silent where both sides are changed", async () => {
    await silent(pyRound`
      messages.append(reply)
      for call in reply.tool_calls:
          call.id = call.id.replace(":", "_")
          messages.append({"role": "tool", "tool_call_id": call.id, "content": "ok"})`);
    await silent(jsRound`
      const calls = reply.tool_calls.map((call) => ({ ...call, id: call.id.replace(":", "_") }));
      messages.push({ ...reply, tool_calls: calls });
      for (const call of reply.tool_calls) messages.push({ role: "tool", tool_call_id: call.id.replace(":", "_"), content: "ok" });`);
  });

  it("finds a part of a split id", () =>
    finds(
      jsRound`
      messages.push(reply);
      for (const { id } of reply.tool_calls) messages.push({ role: "tool", tool_call_id: «id.split(":").pop()», content: "ok" });`,
      "error loop-rewrites-tool-call-id",
    ));
});
