import { t } from "@vscode/l10n";
import {
  type Budget,
  type BudgetStop,
  DEFAULT_GUARD,
  type GuardOptions,
  type Repeat,
  type RepeatedCall,
  type Verdict,
} from "../api/guard";
import { stringifyExact } from "../api/json";
import { formatUsd } from "../api/usage";
import type { ToolExchange } from "../api/wire";
import { type Tone, reminderFor } from "./reminders";
import { roundSignature } from "./signature";

/** What has been used since the last user turn. */
export interface Spent {
  rounds?: number;
  seconds?: number;
  costUsd?: number;
  tokens?: number;
}

const LONGEST_CYCLE = 5;

/**
 * Tells an agent that repeats itself from one that makes progress. It has no clock and does no I/O.
 *
 * A repeat is a round with the same set of calls and results as the one before it, or as the one a cycle of up to five
 * rounds earlier. Key order, spacing and reminders make no difference; any new call, argument or result is progress.
 *
 * Keep one guard for each conversation. Call `checkBudgets` before each request, `observe` once the calls of a reply
 * have their results, and `reset` when the user speaks.
 */
export class LoopGuard {
  /** With the defaults filled in. */
  readonly options: GuardOptions;
  private recent: { signature: string; calls: RepeatedCall[] }[] = [];
  /** Per period, how many rounds in a row have equalled the round one period earlier. */
  private streaks = new Map<number, number>();

  constructor(options: Partial<GuardOptions> = {}) {
    // An option that is undefined, as from an unset variable, must not switch its limit off.
    const given = Object.entries<unknown>(options).filter(([, value]) => value !== undefined);
    this.options = { ...DEFAULT_GUARD, ...Object.fromEntries(given) };
  }

  /**
   * Judges one round: all the calls of one reply, each with its result. A request that was only retried is no round.
   * On `remind`, append the `reminder` to the round's last result. On `stop`, send no further request.
   */
  observe(made: readonly { name: string; arguments: unknown; result: unknown }[]): Verdict {
    const round = made.map((call): ToolExchange => ({
      name: call.name,
      arguments: asText(call.arguments),
      result: asText(call.result),
    }));
    if (round.length === 0) return { count: 1, period: 1, calls: [], action: "continue" };
    const signature = roundSignature(round);
    for (let period = 1; period <= LONGEST_CYCLE; period++) {
      const repeats = this.recent.at(-period)?.signature === signature;
      this.streaks.set(period, repeats ? (this.streaks.get(period) ?? 0) + 1 : 0);
    }
    const calls = round.map(({ name, arguments: args }) => ({ name, arguments: args }));
    this.recent = [...this.recent.slice(1 - LONGEST_CYCLE), { signature, calls }];

    const { repeat, lapJustEnded } = this.strongestRepeat();
    if (repeat.count >= this.options.stopAt) return { ...repeat, action: "stop", reason: describeRepeat(repeat) };
    if (lapJustEnded && this.options.remindAt.includes(repeat.count)) {
      return { ...repeat, action: "remind", reminder: reminderFor(repeat, this.toneAt(repeat.count)) };
    }
    return { ...repeat, action: "continue" };
  }

  /** The first budget that is used up. Ask before each request, so that a final answer is never discarded. */
  checkBudgets({ rounds = 0, seconds = 0, costUsd = 0, tokens = 0 }: Spent): BudgetStop | undefined {
    const { maxRounds, maxSeconds, maxCostUsd, maxTokens = Infinity } = this.options;
    const stop = (budget: Budget, reason: string) => ({ budget, reason });
    if (rounds >= maxRounds) return stop("maxRounds", t("The limit of {0} rounds (maxRounds) was reached.", maxRounds));
    if (seconds >= maxSeconds)
      return stop("maxSeconds", t("The limit of {0} seconds (maxSeconds) was reached.", maxSeconds));
    if (costUsd >= maxCostUsd)
      return stop("maxCostUsd", t("The limit of {0} (maxCostUsd) was reached.", formatUsd(maxCostUsd)));
    if (tokens >= maxTokens) return stop("maxTokens", t("The limit of {0} tokens (maxTokens) was reached.", maxTokens));
    return undefined;
  }

  /** Ask before each write, with the number that have been made. */
  checkWrite(writes: number): BudgetStop | undefined {
    const { maxWrites = Infinity } = this.options;
    return writes < maxWrites
      ? undefined
      : { budget: "maxWrites", reason: t("The limit of {0} writes (maxWrites) was reached.", maxWrites) };
  }

  /** Forgets every round. Call it when the user speaks. */
  reset(): void {
    this.recent = [];
    this.streaks = new Map();
  }

  private strongestRepeat(): { repeat: Repeat; lapJustEnded: boolean } {
    let strongest = { repeat: { count: 1, period: 1, calls: this.recent.at(-1)?.calls ?? [] }, lapJustEnded: false };
    for (const [period, streak] of this.streaks) {
      const count = 1 + Math.floor(streak / period);
      if (count <= strongest.repeat.count) continue;
      const calls = this.recent.slice(-period).flatMap((round) => round.calls);
      if (calls.every((call) => this.options.exempt?.includes(call.name))) continue;
      strongest = { repeat: { count, period, calls }, lapJustEnded: streak % period === 0 };
    }
    return strongest;
  }

  private toneAt(count: number): Tone {
    if (count === Math.min(...this.options.remindAt)) return "mild";
    return count === Math.max(...this.options.remindAt) ? "final" : "firm";
  }
}

/** An agent may hold arguments and results as data, or as the text that is on the wire. */
function asText(value: unknown): string {
  return typeof value === "string" ? value : stringifyExact(value);
}

export function describeRepeat({ count, period, calls }: Repeat): string {
  const tools = [...new Set(calls.map((call) => call.name))].join(", ");
  return period === 1
    ? t("{0} was called {1} times in a row with the same arguments and the same result.", tools, count)
    : t(
        "A cycle of {0} rounds ({1}) ran {2} times with the same arguments and the same results.",
        period,
        tools,
        count,
      );
}
