/** Lowers the statements of Python. */
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Span } from "../../origin";
import {
  assignment,
  blockOf,
  damaged,
  equalsAny,
  hasOwnError,
  holdsError,
  isError,
  isReference,
  nameOf,
  partsOf,
  spanOf,
  statementOf,
} from "../nodes";
import type { Arm, Expression, ImportedName, Statement } from "../syntax";
import { definitionIn, lowerDefinition } from "./definitions";
import { ExpressionLowering } from "./expressions";

const WITHOUT_VALUES = new Set(["pass_statement", "future_import_statement", "type_alias_statement"]);

export function lowerProgram(root: Node, text: string, skipped: Span[], nodes?: Node[]): Statement[] {
  // If nothing could be recovered, the root itself is the error, and its children are loose pieces.
  if (root.isError) return [statementOf(damaged(root))];
  const lowering = new StatementLowering(text, skipped);
  const { bindings } = lowering.expressions;
  const body = lowering.body(root, nodes);
  return [bindings.opening(0, text), ...body];
}

class StatementLowering {
  readonly expressions: ExpressionLowering;

  constructor(
    text: string,
    private readonly skipped: Span[],
  ) {
    this.expressions = new ExpressionLowering(text, (node) =>
      node.type === "block" ? this.body(node) : this.statements(node),
    );
  }

  body(block: Node, nodes = partsOf(block)): Statement[] {
    const hasError = holdsError(block);
    const body: Statement[] = [];
    nodes.forEach((node, index) => {
      this.expressions.nearError = hasError && (holdsError(node) || (nodes[index + 1]?.hasError ?? false));
      for (const statement of this.expressions.nested(() => this.statements(node))) body.push(statement);
    });
    return body;
  }

  /** The block of a clause, which is the last thing in it. An absent clause is an empty block at the owner's end. */
  private blockIn(clause: Node | null | undefined, owner: Node): Statement {
    const block = clause?.type === "block" ? clause : partsOf(clause ?? null).findLast(({ type }) => type === "block");
    if (!clause || !block) return blockOf({ start: owner.endIndex, end: owner.endIndex }, []);
    const strayErrors = clause === block ? [] : this.strayErrorsIn(clause);
    return blockOf(spanOf(block), [...strayErrors, ...this.body(block)]);
  }

  private strayErrorsIn(node: Node): Statement[] {
    return hasOwnError(node) ? partsOf(node).flatMap((part) => (isError(part) ? statementOf(damaged(part)) : [])) : [];
  }

  private statements(node: Node): Statement[] {
    if (isError(node)) return [statementOf(damaged(node))];
    return holdsError(node) ? [...this.strayErrorsIn(node), ...this.lower(node)] : this.lower(node);
  }

  private lower(node: Node): Statement[] {
    const { expressions } = this;
    const span = spanOf(node);
    const { start, end } = span;
    const { type } = node;
    const child = (name: string) => node.childForFieldName(name);
    switch (type) {
      case "expression_statement": {
        const skipped = this.skipped.find((each) => each.start === start);
        if (skipped) return [statementOf({ ...skipped, kind: "damaged" })];
        return partsOf(node).flatMap((part, _, parts) => {
          if (isError(part)) return [];
          const value = expressions.expression(part, node);
          if (parts.length === 1 && (value.kind === "call" || value.kind === "assign")) value.statement = span;
          return { start, end, kind: "expression", value };
        });
      }
      case "function_definition":
      case "class_definition":
      case "decorated_definition": {
        const target = expressions.pattern(definitionIn(node).childForFieldName("name"), node);
        return [statementOf(assignment(span, target, lowerDefinition(expressions, node, false)))];
      }
      case "import_statement":
      case "import_from_statement":
        return this.imports(node);
      case "global_statement":
      case "nonlocal_statement":
        for (const name of partsOf(node)) expressions.bindings.share(name.text);
        return [];
      case "if_statement":
        return [this.branch(node)];
      case "match_statement":
        return this.match(node);
      case "for_statement":
      case "while_statement": {
        const head =
          type === "while_statement"
            ? { test: expressions.field(node, "condition") }
            : {
                each: {
                  of: expressions.field(node, "right"),
                  pattern: expressions.pattern(child("left"), node),
                  declares: false,
                },
              };
        const body = this.blockIn(child("body"), node);
        const otherwise = child("alternative") ? this.blockIn(child("alternative"), node) : undefined;
        return [{ start, end, kind: "loop", ...head, body, otherwise }];
      }
      case "try_statement":
        return [this.tryExcept(node)];
      case "with_statement": {
        const items = partsOf(partsOf(node).find((part) => part.type === "with_clause") ?? null);
        const opened = items.map((item) => statementOf(this.named(partsOf(item)[0], item)));
        return [blockOf(span, [...opened, this.blockIn(child("body"), node)])];
      }
      case "return_statement":
      case "raise_statement": {
        const [value] = partsOf(node);
        const how = type === "return_statement" ? "return" : "throw";
        return [{ start, end, kind: "exit", how, value: value && expressions.expression(value, node) }];
      }
      case "break_statement":
      case "continue_statement":
        return [{ start, end, kind: "exit", how: type === "break_statement" ? "break" : "continue" }];
      case "delete_statement":
        return partsOf(node)
          .flatMap((part) => (part.type === "expression_list" ? partsOf(part) : part))
          .map((part) => statementOf({ start, end, kind: "delete", target: expressions.expression(part, node) }));
      default: {
        if (WITHOUT_VALUES.has(type)) return [];
        const parts = partsOf(node).map((part) => expressions.expression(part, node));
        return [statementOf({ start, end, kind: "other", parts, keeps: false })];
      }
    }
  }

  /** `value as name` assigns. For an exception, the name is given an instance of the value. */
  private named(node: Node | undefined, parent: Node, isInstance = false): Expression {
    const { expressions } = this;
    if (node?.type !== "as_pattern") return expressions.expression(node, parent);
    const value = expressions.expression(partsOf(node)[0], node);
    const target = expressions.pattern(partsOf(node.childForFieldName("alias"))[0], node);
    const span = spanOf(node);
    return assignment(span, target, isInstance ? { ...span, kind: "other", parts: [value], keeps: false } : value);
  }

  private imports(node: Node): Statement[] {
    const from = node.childForFieldName("module_name");
    const imported = node.childrenForFieldName("name").flatMap((part) => {
      const path = part?.childForFieldName("name") ?? part;
      const alias = part?.childForFieldName("alias");
      const binding = alias ?? partsOf(path)[0];
      if (!path || !binding) return [];
      const local = nameOf(binding);
      this.expressions.bindings.bind(local);
      // `import a.b` binds `a`, which is not the module that it names.
      return { local, path: path.text, isWhole: Boolean(alias) || path.text === local.name };
    });
    const statement = (source: string, names: ImportedName[]): Statement => ({
      start: node.startIndex,
      end: node.endIndex,
      kind: "import",
      source,
      names,
    });
    if (!from) return imported.map(({ local, path, isWhole }) => statement(path, isWhole ? [{ local }] : []));
    return [
      statement(
        from.text,
        imported.map(({ local, path }) => ({ local, imported: path })),
      ),
    ];
  }

  private branch(node: Node): Statement {
    const { expressions } = this;
    const armOf = (clause: Node): Arm => ({
      test: expressions.field(clause, "condition"),
      body: this.blockIn(clause === node ? node.childForFieldName("consequence") : clause, node),
    });
    const clauses = partsOf(node);
    const arms = [node, ...clauses.filter(({ type }) => type === "elif_clause")].map(armOf);
    const otherwise = clauses.find(({ type }) => type === "else_clause");
    return {
      start: node.startIndex,
      end: node.endIndex,
      kind: "branch",
      arms: [...arms, { body: this.blockIn(otherwise, node) }],
    };
  }

  /** A case of strings or numbers compares. Any other is a test that we cannot judge, which binds parts of the subject. */
  private match(node: Node): Statement[] {
    const { expressions } = this;
    const subject = expressions.field(node, "subject");
    const arms = partsOf(node.childForFieldName("body")).map((clause): Arm => {
      const patterns = partsOf(clause).filter(({ type }) => type === "case_pattern");
      const unknown: Expression = { ...spanOf(patterns[0] ?? clause), kind: "other", parts: [], keeps: false };
      const captures = patterns
        .flatMap((pattern) => pattern.descendantsOfType("identifier"))
        .flatMap((name) =>
          name && isCapture(name) ? assignment(unknown, expressions.pattern(name, clause), unknown) : [],
        );
      const guard = partsOf(clause.childForFieldName("guard")).map((part) => expressions.expression(part, clause));
      const takesAll = guard.length === 0 && patterns[0]?.text === "_";
      const [only] = partsOf(patterns[0] ?? null);
      const labels = only?.type === "union_pattern" ? partsOf(only) : only && patterns.length === 1 ? [only] : [];
      const compares =
        guard.length === 0 &&
        isReference(subject) &&
        labels.every(({ type }) => type === "string" || type === "integer");
      const [first, ...more] = compares ? labels.map((label) => expressions.expression(label, clause)) : [];
      const parts = [...(captures.length > 0 && isReference(subject) ? [subject] : []), ...captures, ...guard];
      const test = takesAll
        ? undefined
        : first
          ? equalsAny(subject, [first, ...more])
          : { ...unknown, parts, keeps: true };
      return { test, body: this.blockIn(clause, node) };
    });
    const rest = arms.at(-1)?.test || arms.length === 0 ? [{ body: this.blockIn(undefined, node) }] : [];
    return [
      statementOf(subject),
      { start: node.startIndex, end: node.endIndex, kind: "branch", arms: [...arms, ...rest] },
    ];
  }

  private tryExcept(node: Node): Statement {
    const clauses = partsOf(node);
    const optional = (type: string) => {
      const clause = clauses.find((each) => each.type === type);
      return clause && this.blockIn(clause, node);
    };
    const body = this.blockIn(node.childForFieldName("body"), node);
    const handlers = clauses
      .filter(({ type }) => type.startsWith("except"))
      .map((clause) => {
        const caught = clause.childForFieldName("value");
        const binding = caught?.type === "as_pattern" ? [statementOf(this.named(caught, clause, true))] : [];
        return blockOf(spanOf(clause), [...binding, this.blockIn(clause, node)]);
      });
    return {
      start: node.startIndex,
      end: node.endIndex,
      kind: "try",
      body,
      handlers,
      otherwise: optional("else_clause"),
      finalizer: optional("finally_clause"),
    };
  }
}

/** Any other name in a pattern is a class, a keyword or a part of a constant's path. */
function isCapture({ parent }: Node): boolean {
  if (parent?.type !== "dotted_name") return parent?.type !== "keyword_pattern";
  return parent.namedChildCount === 1 && parent.parent?.type !== "class_pattern";
}
