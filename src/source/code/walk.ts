/** Walks the statements and expressions of one function, without those of the functions inside it. */
import { type Expression, type Statement, childrenOf } from "./syntax";

function statementsIn(statement: Statement): Statement[] {
  switch (statement.kind) {
    case "block":
      return statement.body;
    case "branch":
      return statement.arms.map(({ body }) => body);
    case "loop":
      return statement.otherwise ? [statement.body, statement.otherwise] : [statement.body];
    case "try":
      return [statement.body, ...statement.handlers, statement.otherwise, statement.finalizer].filter(isPresent);
    case "attempt":
      return [statement.body];
    default:
      return [];
  }
}

function expressionsIn(statement: Statement): Expression[] {
  switch (statement.kind) {
    case "declare":
    case "expression":
    case "exit":
      return statement.value ? [statement.value] : [];
    case "branch":
      return statement.arms.map(({ test }) => test).filter(isPresent);
    case "loop":
      return [statement.each?.of, statement.test, statement.update].filter(isPresent);
    default:
      return [];
  }
}

export function eachStatement(body: readonly Statement[], visit: (statement: Statement) => void): void {
  for (const statement of body) {
    visit(statement);
    eachStatement(statementsIn(statement), visit);
  }
}

/** `visit` returns whether to look inside. */
export function eachExpression(statement: Statement, visit: (expression: Expression) => boolean): void {
  const pending = expressionsIn(statement);
  for (let next = pending.pop(); next; next = pending.pop())
    if (visit(next)) for (const child of childrenOf(next)) pending.push(child);
}

function isPresent<Item>(item: Item | undefined): item is Item {
  return item !== undefined;
}
