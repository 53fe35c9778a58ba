/** What each kind of statement does. */
import { bind } from "./bind";
import { choose, perhapsRun } from "./conditions";
import { evaluate } from "./evaluate-expression";
import type { Ending, Flow } from "./flow";
import type { States } from "./heap";
import { itemOf } from "./lists";
import { markJoined, readMember } from "./members";
import { isWorthImporting } from "./relevance";
import { Scope } from "./scope";
import type { Statement, StatementOf } from "./syntax";
import { expectsFailure } from "./tests";
import { candidatesOf, constant, opaque } from "./values";

const COLLECTS = /\.(append|push)\(|\byield\b/;

export function executeAll(flow: Flow, body: Statement[]): Ending {
  for (const statement of body) hoist(flow, statement);
  for (const statement of body) if (isFunctionDeclaration(statement)) execute(flow, statement);
  let ending: Ending;
  for (const statement of body) {
    // In a call, what comes after an exit changes nothing. It is read when the function is followed on its own.
    if (ending && flow.frame?.onReturn) break;
    const ends = isFunctionDeclaration(statement) ? undefined : execute(flow, statement);
    ending ??= ends;
  }
  return ending;
}

function hoist(flow: Flow, statement: Statement): void {
  const { scope } = flow;
  if (statement.kind === "declare") {
    flow.declare(
      statement.pattern,
      statement.scope === "block" ? scope : scope.frame,
      statement.constant,
      statement.value?.end,
    );
  } else if (statement.kind === "import" && !flow.isPython) {
    for (const { local } of statement.names) flow.declare({ kind: "target", target: local }, scope, true);
  } else if (statement.kind === "locals") {
    for (const { name, constant: bindsOnce } of statement.names) {
      if (scope.frame.variables.has(name.name)) continue;
      flow.declare({ kind: "target", target: name }, scope.frame, bindsOnce);
      const variable = flow.variable(name);
      variable.bindsOnce = bindsOnce;
      variable.state.value = { kind: "opaque", span: name, candidates: [], unbound: true };
    }
  }
}

function execute(flow: Flow, statement: Statement): Ending {
  switch (statement.kind) {
    case "declare": {
      const span = statement.value ?? statement;
      const value = statement.value ? evaluate(flow, statement.value) : constant(span, undefined);
      bind(flow, statement.pattern, { value, span }, "initialize");
      return undefined;
    }
    case "locals":
      return undefined;
    case "import":
      return executeImport(flow, statement);
    case "expression":
      evaluate(flow, statement.value);
      return undefined;
    case "block":
      return flow.isPython && expectsFailure(statement) ? executeFailing(flow, statement) : flow.block(statement.body);
    case "branch": {
      const arms = statement.arms.map(({ test, body }) => ({
        test: test && evaluate(flow, test),
        run: () => execute(flow, body),
      }));
      return choose(flow, arms).ending;
    }
    case "try":
      return executeTry(flow, statement);
    case "attempt":
      flow.attempts++;
      perhapsRun(flow, () => execute(flow, statement.body));
      flow.attempts--;
      return undefined;
    case "loop":
      return executeLoop(flow, statement);
    case "exit":
      return executeExit(flow, statement);
  }
}

function executeImport(flow: Flow, statement: StatementOf<"import">): undefined {
  const { source, names } = statement;
  if (!flow.imports.has(source)) flow.imports.set(source, statement);
  const whole = flow.text[statement.end - 1] === "*" ? flow.load(source, statement) : undefined;
  if (whole?.kind === "imported") flow.wildcards.push(whole);
  for (const { local, imported } of names) {
    if (flow.isPython) flow.variable(local).importedAs = imported === undefined ? source : `${source}.${imported}`;
    const isWanted = isWorthImporting(`${local.name} ${imported === "default" ? "" : (imported ?? "")}`);
    const module = isWanted ? flow.load(source, local) : undefined;
    let value = module && imported !== undefined ? readMember(flow, module, imported, local) : module;
    // `from . import config` names a module.
    if (isWanted && flow.isPython && imported !== undefined && candidatesOf(value ?? opaque(local)).length === 0)
      value = flow.load(`${source}${source.endsWith(".") ? "" : "."}${imported}`, local) ?? value;
    bind(
      flow,
      { kind: "target", target: local },
      { value: value ?? opaque(local), span: local },
      flow.isPython ? "assign" : "initialize",
    );
  }
}

function executeFailing(flow: Flow, { body }: StatementOf<"block">): undefined {
  const { assumptions } = flow;
  flow.assumptions = { ...assumptions, inTest: true };
  perhapsRun(flow, () => flow.block(body));
  flow.assumptions = assumptions;
}

function executeExit(flow: Flow, { how, value: written }: StatementOf<"exit">): Ending {
  const value = written && evaluate(flow, written);
  if (how === "return" && flow.frame?.onReturn) {
    flow.frame.onReturn(value);
  } else if (value) {
    // The caller may join a returned list to another.
    markJoined(value);
    flow.heap.handOver(value);
  }
  return how === "return" || how === "throw" ? how : "jump";
}

/** A handler starts from any point of the body. */
function executeTry(flow: Flow, { body, handlers, otherwise, finalizer }: StatementOf<"try">): Ending {
  const { heap, assumptions } = flow;
  const began = ++heap.clock;
  const unchanged: States = new Map();
  let partly = unchanged;
  const attempt = (): Ending => {
    flow.attempts++;
    const ending = execute(flow, body);
    flow.attempts--;
    partly = heap.capture(began);
    return ending ?? (otherwise && execute(flow, otherwise));
  };
  const recover = (handler: Statement) => (): Ending => {
    heap.join([partly, unchanged]);
    return execute(flow, handler);
  };
  const succeeds = { ...opaque(body), usual: constant(body, true) };
  const arms = [
    { test: succeeds, run: attempt },
    ...handlers.map((handler) => ({ test: opaque(handler), run: recover(handler) })),
  ];
  const ending = handlers.length > 0 ? choose(flow, arms).ending : execute(flow, body);
  flow.assumptions = assumptions;
  return (finalizer && execute(flow, finalizer)) ?? ending;
}

function executeLoop(flow: Flow, loop: StatementOf<"loop">): undefined {
  const { each, test, update, body, otherwise } = loop;
  const outer = flow.scope;
  const iterated = each && evaluate(flow, each.of);
  if (iterated?.kind === "list" && COLLECTS.test(flow.text.slice(body.start, body.end))) {
    flow.observer.observeOnce(iterated);
    // Like `map`, it may put its items right on their way into another list.
    iterated.history.derived = "mapped";
  }
  if (each?.declares) flow.scope = new Scope(outer);
  flow.heap.epoch++;
  flow.heap.inLoop(loop, () => {
    if (each && iterated) {
      markJoined(iterated);
      if (each.declares) flow.declare(each.pattern);
      bind(
        flow,
        each.pattern,
        { value: itemOf(flow, iterated, each.of), span: each.of },
        each.declares ? "initialize" : "assign",
      );
    }
    for (const part of [test, update]) if (part) evaluate(flow, part);
    perhapsRun(flow, () => execute(flow, body));
  });
  flow.scope = outer;
  if (otherwise) perhapsRun(flow, () => execute(flow, otherwise));
}

/** JavaScript can call it before the place where it is written. */
function isFunctionDeclaration(statement: Statement): boolean {
  return (
    statement.kind === "declare" && statement.value?.kind === "function" && statement.value.start === statement.start
  );
}
