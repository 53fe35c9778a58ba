/** Follows statements along one path. */
import { type Statement, type StatementOf, dottedPath, namesBoundBy } from "../../code/syntax";
import { eachStatement } from "../../code/walk";
import { type Stakes, holds } from "./conditions";
import { EXITS } from "./escapes";
import { bind, evaluate } from "./expressions";
import { iterate, pumping } from "./iteration";
import { GIVE_UP, HALT, type Run, THROWN } from "./run";
import { Scope } from "./scope";
import type { Check } from "./trace";
import { From, NOTHING, type Value } from "./values";

/** How a statement ended, if not by running to its end. */
export type Jump = { how: "return"; value: Value } | { how: "break" | "continue"; label?: string } | undefined;

/** A loop that neither sends nor reads a chunk is followed far enough for a walk over a short list. */
const MOST_IDLE_LAPS = 4;
const MOST_LAPS_OVER_MESSAGES = 16;
const CATCHES_ALL = /^except\s*(:|\(?\s*(Base)?Exception\b)/;

export function executeAll(run: Run, body: readonly Statement[]): Jump {
  // A function can be called from above its declaration.
  for (const statement of body)
    if (statement.kind === "declare" && statement.value?.kind === "function")
      bind(run, statement.pattern, evaluate(run, statement.value), run.scope);
  for (const statement of body) {
    const jump = execute(run, statement);
    if (jump) return jump;
  }
  return undefined;
}

function execute(run: Run, statement: Statement): Jump {
  if (--run.stage.steps <= 0) throw HALT;
  const parent = run.place;
  run.place = { statement, scope: run.scope, parent, frame: run.frame };
  const jump = perform(run, statement);
  run.place = parent;
  return jump;
}

function perform(run: Run, statement: Statement): Jump {
  switch (statement.kind) {
    case "declare": {
      const value = statement.value ? evaluate(run, statement.value) : NOTHING;
      bind(run, statement.pattern, value, statement.scope === "block" ? run.scope : run.scope.ofFunction);
      return undefined;
    }
    case "locals":
      for (const { name } of statement.names) if (!run.scope.own(name.name)) run.scope.declare(name.name, undefined);
      return undefined;
    case "import":
      for (const { local, imported } of statement.names) {
        const module = imported ? `${statement.source}.${imported}` : statement.source;
        run.scope.declare(local.name, Object.assign(run.unknown(local.name), { module, truthy: true }));
      }
      return undefined;
    case "expression": {
      const { value } = statement;
      const asserted =
        value.kind === "other" && run.stage.text.startsWith("assert", value.start) ? value.parts[0] : undefined;
      if (asserted && !holds(run, asserted, { likely: true, matters: false, exit: "throw" })) raise(run);
      if (!asserted && !onlyLogs(run, statement)) evaluate(run, value);
      return undefined;
    }
    case "block":
      return run.stage.isPython ? executeAll(run, statement.body) : scoped(run, () => executeAll(run, statement.body));
    case "branch":
      for (const [index, { test, body }] of statement.arms.entries())
        if (!test || holds(run, test, stakesOf(run, statement)[index] as Stakes)) return execute(run, body);
      return undefined;
    case "loop":
      return loop(run, statement);
    case "try":
      return attempt(run, statement);
    case "attempt": {
      // Cases that fall through are not followed, so nothing is known of a path on which they matter.
      if (statement.label === undefined && run.stage.outline.reach(statement, run.stage.outline.aboutMessages))
        throw GIVE_UP;
      const jump = statement.label === undefined ? undefined : execute(run, statement.body);
      return jump?.how !== "return" && jump?.label === statement.label ? undefined : jump;
    }
    case "exit": {
      const value = statement.value ? evaluate(run, statement.value) : NOTHING;
      if (statement.how === "throw") raise(run);
      if (statement.how !== "return" || run.frame === run.working?.opening.place.frame) run.detour("jump", statement);
      return statement.how === "return" ? { how: "return", value } : { how: statement.how, label: statement.label };
    }
  }
}

export function raise(run: Run, handler?: Statement): never {
  run.throwing = { handler, callId: run.working?.callId };
  throw THROWN;
}

/** The handler that would take an error, where Python's name only some. */
export function handlerFor(run: Run, named?: RegExp): Statement | undefined {
  for (const { statement } of run.guards.toReversed()) {
    const handler = statement.handlers.find((each) => {
      const head = run.stage.text.slice(each.start, Math.min(each.end, each.start + 120)).split("\n", 1)[0] ?? "";
      return !run.stage.isPython || CATCHES_ALL.test(head) || named?.test(head);
    });
    if (handler) return handler;
  }
  return undefined;
}

function scoped<Result>(run: Run, act: () => Result): Result {
  const outer = run.scope;
  run.scope = new Scope(outer, false);
  const result = act();
  run.scope = outer;
  return result;
}

const LOGS = /^(print|console\.\w+|((self|this)\.)?_?log(ger|ging)?\.(debug|info|warn|warning|error|exception))\(/;
const LOGGING = new WeakMap<Statement, boolean>();

/** Half the statements of some agents only report what the others do. */
function onlyLogs(run: Run, statement: Statement): boolean {
  let logs = LOGGING.get(statement);
  if (logs === undefined) {
    const { outline } = run.stage;
    const source = run.source(statement);
    logs =
      LOGS.test(source) &&
      !/\.(create|pop|shift)\(|\+\+|repair/.test(source) &&
      outline.calleesOf(statement).length === 0;
    LOGGING.set(statement, logs);
  }
  return logs;
}

const STAKES = new WeakMap<Statement, Stakes[]>();

function stakesOf(run: Run, branch: StatementOf<"branch">): Stakes[] {
  let stakes = STAKES.get(branch);
  if (!stakes) {
    const { outline, steering } = run.stage;
    const handlesMessages = (body: Statement) => outline.reach(body, outline.aboutMessages);
    const steers = (body: Statement) => steering.occurIn(body) || handlesMessages(body);
    const exit = exitIn(branch);
    const isQuiet = (body: Statement): boolean =>
      body.kind === "block" ? body.body.every(isQuiet) : body.kind === "expression" && onlyLogs(run, body);
    const logs = branch.arms.every(({ body }) => isQuiet(body));
    stakes = branch.arms.map(({ body }, index) => {
      const last = lastOf(body);
      const ends =
        last.kind === "exit"
          ? last.how === "throw"
          : last.kind === "expression" && last.value.kind === "call" && EXITS.test(dottedPath(last.value.callee));
      const leaves = ends || last.kind === "exit";
      const onlyThrows = ends && !handlesMessages(body);
      const matters = !onlyThrows && branch.arms.slice(index).some((arm) => steers(arm.body));
      const opens =
        matters &&
        branch.arms
          .slice(index)
          .some((arm) => outline.reach(arm.body, outline.aboutLoops) || outline.reach(arm.body, outline.cuts));
      return { likely: !leaves, matters, mattersBetweenRounds: opens, exit, onlyLogs: logs };
    });
    STAKES.set(branch, stakes);
  }
  return stakes;
}

function lastOf(statement: Statement): Statement {
  const last = statement.kind === "block" ? statement.body.at(-1) : undefined;
  return last ? lastOf(last) : statement;
}

/** The farthest way out that a statement holds. */
function exitIn(statement: Statement): Check["exit"] {
  const ways = new Set<string>();
  eachStatement([statement], (each) => each.kind === "exit" && ways.add(each.how));
  return (["throw", "return", "break"] as const).find((way) => ways.has(way));
}

function loop(run: Run, statement: StatementOf<"loop">): Jump {
  const owner = [
    run.place.parent?.statement,
    run.place.parent?.parent?.statement,
    run.place.parent?.parent?.parent?.statement,
  ];
  const label = owner.find((each) => each?.kind === "attempt")?.label;
  const ending: { jump: Jump; broken: boolean } = { jump: undefined, broken: false };
  /** Returns whether the loop goes on. */
  const lap = (): boolean => {
    const jump = execute(run, statement.body);
    const isOwn = jump?.how !== "return" && (jump?.label === undefined || jump.label === label);
    if (!jump || (isOwn && jump.how === "continue")) return true;
    ending.broken = true;
    ending.jump = isOwn ? undefined : jump;
    return false;
  };
  const { each } = statement;
  if (each) {
    iterate(run, evaluate(run, each.of), (item) => {
      const bindAndRun = () => {
        bind(run, each.pattern, item, each.declares ? run.scope : undefined);
        return lap();
      };
      return each.declares && namesBoundBy(each.pattern).length > 0 ? scoped(run, bindAndRun) : bindAndRun();
    });
  } else {
    repeat(run, statement, lap);
  }
  return ending.broken || !statement.otherwise ? ending.jump : execute(run, statement.otherwise);
}

function repeat(run: Run, statement: StatementOf<"loop">, lap: () => boolean): void {
  const { test, update } = statement;
  const { checks } = run.trace;
  const isEndless = !test || (test.kind === "literal" && Boolean(test.value));
  let idleLaps = 0;
  let isFirst = true;
  pumping(run, (pump) => {
    const before = checks.length;
    const isTested = test && !(isFirst && statement.testsLast);
    isFirst = false;
    if (isTested && !holds(run, test, { likely: true, matters: false, exit: "end" })) return false;
    const made = checks.slice(before);
    const walksMessages = made.some(({ from }) => from & From.Size);
    const walksCalls = made.some(({ from, open }) => !open && from & From.Model);
    const isOpen = isEndless || (!walksCalls && made.some(({ open }) => open));
    const mostIdleLaps = isOpen ? 1 : walksMessages ? MOST_LAPS_OVER_MESSAGES : MOST_IDLE_LAPS;
    if (idleLaps >= mostIdleLaps) {
      // To leave a walk over the calls early would skip one that the code does not skip.
      if (walksCalls || (isEndless && !hasBreak(statement))) throw HALT;
      return false;
    }
    const { progress } = run.exchange;
    pump.chunk = undefined;
    if (!lap()) return false;
    if (update) evaluate(run, update);
    idleLaps = run.exchange.progress === progress ? idleLaps + 1 : 0;
    return true;
  });
}

function hasBreak({ body }: StatementOf<"loop">): boolean {
  let found = false;
  eachStatement([body], (each) => (found ||= each.kind === "exit" && each.how === "break"));
  return found;
}

function attempt(run: Run, statement: StatementOf<"try">): Jump {
  const { place, scope, frame, working } = run;
  const [guards, pumps] = [run.guards.length, run.exchange.pumps.length];
  /** Undefined if the code threw. */
  const shielded = (act: () => Jump): { jump: Jump } | undefined => {
    try {
      return { jump: act() };
    } catch (signal) {
      if (signal !== THROWN) throw signal;
      Object.assign(run, { place, scope, frame, working });
      run.exchange.pumps.length = pumps;
      return undefined;
    } finally {
      run.guards.length = guards;
    }
  };
  let outcome = shielded(() => {
    run.guards.push({ statement });
    return execute(run, statement.body);
  });
  const { handler = statement.handlers.at(-1), callId } = run.throwing;
  const { otherwise, finalizer } = statement;
  if (outcome && !outcome.jump && otherwise) {
    outcome = shielded(() => execute(run, otherwise));
  } else if (!outcome && handler && statement.handlers.includes(handler)) {
    run.detour("catch", handler, callId);
    outcome = shielded(() => execute(run, handler));
  }
  const { throwing } = run;
  const overriding = finalizer && execute(run, finalizer);
  if (overriding) return overriding;
  if (outcome) return outcome.jump;
  run.throwing = throwing;
  throw THROWN;
}
