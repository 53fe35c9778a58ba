import { Unknown } from "../../src/lint/data";
import { kimi, tool, user } from "../support/messages";
import { accepts, reports } from "./cases";

describe("invalid-dynamic-tools", () => {
  const tools = [tool("search")];
  const declares = { role: "system", tools };
  const k2 = { model: "kimi-k2.6" };

  reports("invalid-dynamic-tools", {
    content: [
      kimi([user(), { ...declares, content: "New." }]),
      "error 1.tools",
      kimi([user(), { role: "system", content: "New." }, declares]),
    ],
    "a user's message": [kimi([{ ...user(), tools }]), "error 0.tools", kimi([declares, user()])],
    "a wrong role alone": [kimi([user(), { role: "user", tools }]), "error 1.tools", kimi([user(), declares])],
    "an object": [kimi([user(), { role: "system", tools: tools[0] }]), "error 1.tools", kimi([user(), declares])],
    "a model without them": [kimi([user(), declares], k2), "error 1.tools", kimi([user()], { ...k2, tools })],
    "that, beside other tools": [
      kimi([user(), declares], { ...k2, tools: [tool("open")] }),
      "error 1.tools",
      kimi([user()], { ...k2, tools: [tool("open"), ...tools] }),
    ],
  });
  accepts({
    "any position, beside top-level tools": kimi(
      [declares, user(), { role: "system", content: "", tools: [tool("open")] }],
      { tools: [tool("close")] },
    ),
    "tools that may be none": kimi([{ ...user(), tools: new Unknown("tools") }]),
    "a model that the table lacks": kimi([declares, user()], { model: "kimi-k9" }),
  });
});
