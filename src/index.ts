/** What the editor and the panel use, for an agent in production. See docs/library.md. */
export type { BudgetStop, GuardOptions, Repeat, Verdict } from "./api/guard";
export type { AssistantMessage, ToolCall, ToolExchange, Usage } from "./api/wire";
export { LoopGuard, type Spent } from "./guard/loop-guard";
export { type FixOptions, type FixResult, fixRequest } from "./library/fix-request";
export { type LintOptions, type RequestFinding, lintRequest } from "./library/lint-request";
export { type Delta, type Reply, StreamAccumulator, type StreamProblem } from "./stream/accumulator";
