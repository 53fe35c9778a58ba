import { call, calling, recording, request, result, saying, system, user } from "./support";

/** Five conversations that between them have every kind of note. */
export async function busyWatch() {
  const record = recording({ limits: { stopAt: 3, maxCostUsd: 1 } });
  const tide = {
    ...calling(call("get_tide:0", "get_tide", '{"port": "Brest"}')),
    reasoning_content: "The user wants the tide in Brest. I have no table for today, so I will call get_tide.",
  };
  const found = result("get_tide:0", '{"high": "12:04"}');

  const ask = user("When is high tide in Brest?");
  await record.round(request([ask]), tide);
  await (await record.send(request([ask, found]))).refuse(400, "Invalid request: tool_call_id  is not found");

  const compare = user("Compare the tides in Brest and Hull.");
  const both = { ...tide, tool_calls: [...tide.tool_calls, call("get_tide:1", "get_tide", '{"port": "Hull"}')] };
  const mangled = {
    ...tide,
    reasoning_content: "call get_tide.",
    tool_calls: [call("get_tide:0", "get_tide", '{"port": "Brest"}{"port": "Hull"}')],
  };
  await record.round(request([compare]), both);
  await (await record.send(request([compare, mangled, found]))).refuse(400, "Invalid request: something new");

  const plan = user("Plan a walk at low tide.");
  const usage = (cached_tokens) => ({ prompt_tokens: 48_000, completion_tokens: 90, cached_tokens });
  await record.round(request([system("You are a guide. It is 09:14."), plan]), tide, usage(46_000));
  await record.round(
    request([system("You are a guide. It is 09:15."), plan, tide, found]),
    saying("Set out at six."),
    usage(0),
  );

  const messages = [user("Keep checking the tide.")];
  for (let round = 0; round < 4; round++, messages.push(tide, found)) {
    if (round === 1) await (await record.send(request(messages))).hangUp();
    await (await record.send(request(messages), { retry: round === 1 ? 1 : undefined })).answer(tide);
  }

  await record.send(request([user("Summarise the week's tides.")], { temperature: 0.2 }));
  await record.recorder.see({
    type: "other",
    id: 0,
    at: record.now,
    request: "GET /v1/models",
    secrets: [],
    status: 403,
    refusal: "A web page may not use this proxy.",
  });
  return record;
}
