/** Follows a call into a function of the same file, and a function on its own. */
import type { Span } from "../origin";
import type { Call, Flow, Frame } from "./flow";
import type { States } from "./heap";
import { standaloneInstance, superOf } from "./classes";
import { mergeObjects, restOf } from "./objects";
import { isWorthCalling } from "./relevance";
import { Scope } from "./scope";
import { type FunctionParts, type Pattern, type Statement, dottedPath, namesBoundBy } from "./syntax";
import { type Closure, type Value, absent, byDefault, oneOf, opaque } from "./values";

export type Arguments = Pick<Call, "args"> & Partial<Pick<Call, "keywords" | "syntax">>;

const DEEPEST_CALL = 5;
/** The nesting of a helper adds to its caller's, and the two must fit on the stack. */
const DEEPEST_CALLER = 50;

/** Undefined if the call is not followed. */
export function invoke(
  flow: Flow,
  closure: Closure,
  given: Arguments,
  span: Span,
  isWanted = false,
): Value | undefined {
  const { heap, scope, branch, assumptions, frame: caller, attempts } = flow;
  const { syntax } = closure;
  if (!mayEnter(flow, closure, given, isWanted)) return undefined;
  const parts = syntax.lower();
  if (!isWanted && isStub(parts.body)) return undefined;

  const returns: { value: Value; isUsual: boolean; states?: States }[] = [];
  const hasOneExit = !parts.body.some((statement) => statement.kind !== "exit" && holdsReturn(statement));
  const frame: Frame = {
    syntax,
    caller,
    began: ++heap.clock,
    hasArguments: given.args.length > 0 || given.keywords !== undefined,
  };
  frame.onReturn = (value = opaque(span)) =>
    returns.push({
      value,
      isUsual: flow.assumptions.isUsual,
      states: hasOneExit ? undefined : heap.capture(frame.began, value),
    });
  const run = () => {
    Object.assign(flow, { frame, branch: {}, assumptions: { ...assumptions, isUsual: true } });
    enter(flow, closure, parts, given);
    if (!flow.block(parts.body)) frame.onReturn?.(undefined);
  };
  if (hasOneExit) run();
  else heap.isolated(run);
  Object.assign(flow, { scope, branch, assumptions, frame: caller, attempts });

  const [usual, alsoUsual] = returns.filter(({ isUsual }) => isUsual);
  if (!hasOneExit)
    heap.join(
      returns.flatMap(({ states }) => states ?? []),
      alsoUsual ? undefined : usual?.states,
    );
  return oneOf(
    span,
    returns.map(({ value }) => value),
    alsoUsual ? undefined : usual?.value,
  );
}

function mayEnter(flow: Flow, closure: Closure, given: Arguments, isWanted: boolean): boolean {
  const { syntax } = closure;
  if (flow.depth > DEEPEST_CALLER) return false;
  let depth = 0;
  for (let { frame } = flow; frame; frame = frame.caller)
    if (frame.syntax === syntax || ++depth >= DEEPEST_CALL) return false;
  const isWorthIt = isWanted || isWorthCalling(flow, closure, given, given.syntax?.statement === undefined);
  return isWorthIt && !syntax.decorated && flow.afford(syntax);
}

/** A body that does nothing is there to be overridden. */
function isStub(body: Statement[]): boolean {
  return body.every(
    (statement) =>
      statement.kind === "locals" ||
      (statement.kind === "exit" && (statement.how === "throw" || !statement.value)) ||
      (statement.kind === "expression" && (statement.value.kind === "literal" || statement.value.kind === "other")),
  );
}

function holdsReturn(statement: Statement | undefined): boolean {
  switch (statement?.kind) {
    case "exit":
      return statement.how === "return";
    case "block":
      return statement.body.some(holdsReturn);
    case "branch":
      return statement.arms.some(({ body }) => holdsReturn(body));
    case "loop":
      return holdsReturn(statement.body) || holdsReturn(statement.otherwise);
    case "try":
      return [statement.body, ...statement.handlers, statement.otherwise, statement.finalizer].some(holdsReturn);
    case "attempt":
      return holdsReturn(statement.body);
    default:
      return false;
  }
}

/** Opens the function's scope. Without arguments, it may be called with any. */
export function enter(
  flow: Flow,
  closure: Closure,
  { self, parameters, body }: FunctionParts,
  given?: Arguments,
): void {
  const { span, home } = closure;
  flow.scope = new Scope(closure.scope, true);
  const [opening] = body;
  if (opening?.kind === "locals") flow.block([opening]);
  const provide = (pattern: Pattern, value: Value, at: Span) => {
    flow.declare(pattern);
    flow.bind(pattern, { value, span: at }, "initialize");
  };
  const named = (name: string): Pattern => ({
    kind: "target",
    target: { start: span.start, end: span.start, kind: "name", name },
  });
  if (self !== undefined) provide(named(self), closure.self ?? opaque(span), span);
  if (home && closure.self?.kind === "instance") provide(named("super"), superOf(closure.self, home), span);

  const { args = [], keywords } = given ?? {};
  if (keywords) keywords.followed = "used";
  for (const { value } of args) if (value.kind === "object") value.followed ??= "passed";
  const firstGap = args.findIndex((slot) => slot.gap);
  const names = new Set(
    parameters.filter(({ kind }) => kind !== "rest").map((pattern) => namesBoundBy(pattern)[0]?.name ?? ""),
  );
  let position = 0;
  for (const pattern of parameters) {
    const [name] = namesBoundBy(pattern);
    const at = name ?? span;
    if (pattern.kind === "rest") {
      const rest = pattern.keywords
        ? keywords
          ? restOf(flow, at, keywords, names)
          : mergeObjects(flow, at, [])
        : flow.heap.list(pattern, at, args.slice(position));
      if (rest.kind === "list") rest.history.joined = true;
      if (!pattern.keywords) position = args.length;
      provide(pattern.pattern, given ? rest : opaque(at), at);
      continue;
    }
    const isPlaced = firstGap < 0 || position < firstGap;
    const slot = (isPlaced ? args[position++] : undefined) ?? keywords?.state.slots.get(name?.name ?? "");
    const isMissing = given && isPlaced && !keywords?.state.unknownKeys;
    // Python applies a default only to an argument that is left out.
    if (slot) provide(flow.isPython && pattern.kind === "default" ? pattern.pattern : pattern, slot.value, at);
    else provide(pattern, annotated(flow, pattern, at) ?? (isMissing ? absent(at) : opaque(at)), at);
  }
  // What no parameter took may still be reached, as through `arguments`.
  if (firstGap >= 0) for (const { value } of args.slice(firstGap)) flow.heap.escape(value);
}

/** A parameter of a class that we know is taken for an instance with that class's defaults. */
function annotated(flow: Flow, pattern: Pattern, at: Span): Value | undefined {
  if (pattern.kind !== "target" || !pattern.type) return undefined;
  const type = flow.scope.lookup(dottedPath(pattern.type))?.state.value;
  const instance =
    type?.kind === "class" ? standaloneInstance(flow, type) : type?.kind === "imported" ? type.call(false) : undefined;
  return instance && byDefault(at, instance);
}
