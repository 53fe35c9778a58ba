import { accepts, ask, reports } from "./cases";

describe("ignored-parameter", () => {
  reports("ignored-parameter", {
    "each field": [
      ask({ parallel_tool_calls: false, store: true, metadata: {}, verbosity: "low" }),
      ["hint parallel_tool_calls", "hint store", "hint metadata", "hint verbosity"],
      ask(),
    ],
  });
  accepts({
    "what Kimi does anyway": ask({ parallel_tool_calls: true, seed: 1, user: "u1" }),
    "a data set's own metadata": ask({ id: 7, metadata: {} }),
  });
});
