/** Lowers the statements of JavaScript and TypeScript. */
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Span } from "../../origin";
import {
  blockOf,
  damaged,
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
import { lowerClass, lowerEnum, lowerFunction } from "./definitions";
import { ExpressionLowering } from "./expressions";
import { armsOf } from "./switch";

const WITHOUT_VALUES = new Set([
  "interface_declaration",
  "type_alias_declaration",
  "ambient_declaration",
  "function_signature",
  "empty_statement",
  "hash_bang_line",
]);

export function lowerProgram(root: Node, text: string, nodes?: Node[]): Statement[] {
  // If nothing could be recovered, the root itself is the error, and its children are loose pieces.
  if (root.isError) return [unreadable(root)];
  return new StatementLowering(text).body(root, nodes);
}

class StatementLowering {
  private readonly expressions: ExpressionLowering;

  constructor(text: string) {
    this.expressions = new ExpressionLowering(text, (body) => this.body(body));
  }

  body(block: Node, nodes = partsOf(block)): Statement[] {
    const hasError = holdsError(block);
    const body: Statement[] = [];
    nodes.forEach((node, index) => {
      this.expressions.nearError = hasError && (holdsError(node) || (nodes[index + 1]?.hasError ?? false));
      const lowered = this.expressions.nested(() => this.statements(node));
      const [only] = lowered;
      if (
        only?.kind === "expression" &&
        (only.value.kind === "call" || only.value.kind === "assign") &&
        node.type === "expression_statement"
      ) {
        // Without semicolons, the one that guards the next line counts as this statement's.
        const sharesLine = !/\n\s*;$/.test(this.expressions.text.slice(only.value.end, node.endIndex));
        only.value.statement = { start: node.startIndex, end: sharesLine ? node.endIndex : only.value.end };
        Object.assign(only, only.value.statement);
      }
      for (const statement of lowered) body.push(statement);
    });
    return body;
  }

  /** What is absent is an empty block at the end of its owner. */
  private statement(node: Node | null | undefined, owner: Node): Statement {
    if (!node) return blockOf({ start: owner.endIndex, end: owner.endIndex }, []);
    return blockOf(
      spanOf(node),
      this.expressions.nested(() => this.statements(node)),
    );
  }

  private statements(node: Node): Statement[] {
    if (isError(node)) return [unreadable(node)];
    const lowered = this.lower(node);
    if (!hasOwnError(node) || node.type === "statement_block") return lowered;
    return [...lowered, ...partsOf(node).filter(isError).map(unreadable)];
  }

  private lower(node: Node): Statement[] {
    const { expressions } = this;
    const { type } = node;
    if (WITHOUT_VALUES.has(type)) return [];
    if (type === "export_statement") return this.exported(node);
    const child = (name: string) => node.childForFieldName(name);
    const span = spanOf(node);
    const { start, end } = span;
    switch (type) {
      case "expression_statement":
        return partsOf(node).flatMap((part) => (isError(part) ? [] : this.lower(part)));
      case "lexical_declaration":
      case "variable_declaration":
        return partsOf(node).flatMap((declarator) => (isError(declarator) ? [] : this.declaration(declarator, span)));
      case "function_declaration":
      case "generator_function_declaration":
        return this.named(node, lowerFunction(expressions, node));
      case "class_declaration":
      case "abstract_class_declaration":
        return this.named(node, lowerClass(expressions, node));
      case "enum_declaration":
        return this.named(node, lowerEnum(expressions, node));
      case "import_statement":
        return [
          { start, end, kind: "import", source: child("source")?.text.slice(1, -1) ?? "", names: importedNames(node) },
        ];
      case "statement_block":
        return [blockOf(span, this.body(node))];
      case "internal_module":
      case "module":
        return [this.statement(child("body"), node)];
      case "labeled_statement":
      case "with_statement":
        return [
          { start, end, kind: "attempt", body: this.statement(child("body"), node), label: child("label")?.text },
        ];
      case "if_statement":
        return [this.ifChain(node)];
      case "switch_statement":
        return this.switchCases(node);
      case "try_statement":
        return [this.tryCatch(node)];
      case "for_in_statement": {
        const each = {
          pattern: expressions.pattern(child("left"), node),
          declares: child("kind") !== null,
          of: expressions.field(node, "right"),
        };
        return [{ start, end, kind: "loop", each, body: this.statement(child("body"), node) }];
      }
      case "for_statement":
      case "while_statement":
      case "do_statement":
        return [this.loop(node)];
      case "return_statement":
      case "throw_statement": {
        const [value] = partsOf(node);
        const how = type === "return_statement" ? "return" : "throw";
        return [{ start, end, kind: "exit", how, value: value && expressions.expression(value, node) }];
      }
      case "break_statement":
      case "continue_statement": {
        const how = type === "break_statement" ? "break" : "continue";
        return [{ start, end, kind: "exit", how, label: child("label")?.text }];
      }
      default:
        return [statementOf(expressions.expression(node, node))];
    }
  }

  /** The default export is a constant under that reserved name. */
  private exported(node: Node): Statement[] {
    const declaration = node.childForFieldName("declaration");
    if (declaration) return this.statements(declaration);
    if (!node.childForFieldName("value")) return [];
    const target: Expression = { start: node.startIndex, end: node.startIndex, kind: "name", name: "default" };
    return [constant(node, target, this.expressions.field(node, "value"))];
  }

  private loop(node: Node): Statement {
    const optional = (name: string) => {
      const part = node.childForFieldName(name);
      const inner = part?.type === "expression_statement" ? partsOf(part)[0] : part;
      return inner?.isNamed && inner.type !== "empty_statement" ? this.expressions.expression(inner, node) : undefined;
    };
    const initializer = node.childForFieldName("initializer");
    const before = initializer ? this.statements(initializer) : [];
    const loop: Statement = {
      start: node.startIndex,
      end: node.endIndex,
      kind: "loop",
      test: optional("condition"),
      testsLast: node.type === "do_statement",
      update: optional("increment"),
      body: this.statement(node.childForFieldName("body"), node),
    };
    return before.length > 0 ? blockOf(loop, [...before, loop]) : loop;
  }

  private declaration(declarator: Node, { start, end }: Span): Statement {
    const { text } = this.expressions;
    const pattern = this.expressions.pattern(declarator.childForFieldName("name"), declarator);
    const written = declarator.childForFieldName("value");
    const value: Expression | undefined = hasOwnError(declarator)
      ? damaged(declarator)
      : written
        ? this.expressions.expression(written, declarator)
        : undefined;
    return {
      start,
      end,
      kind: "declare",
      pattern,
      value,
      constant: text.startsWith("const", start),
      scope: text.startsWith("var", start) ? "function" : "block",
    };
  }

  private named(node: Node, value: Expression): Statement[] {
    const name = node.childForFieldName("name");
    return [name ? constant(node, nameOf(name), value) : statementOf(value)];
  }

  /** `else if` makes more arms, not more nesting. */
  private ifChain(first: Node): Statement {
    const arms: Arm[] = [];
    let node: Node | undefined = first;
    for (; node?.type === "if_statement"; node = partsOf(node.childForFieldName("alternative")).at(-1)) {
      arms.push({
        test: this.expressions.field(node, "condition"),
        body: this.statement(node.childForFieldName("consequence"), node),
      });
    }
    return {
      start: first.startIndex,
      end: first.endIndex,
      kind: "branch",
      arms: [...arms, { body: this.statement(node, first) }],
    };
  }

  /** Without fall-through it is a branch. With it, any run of cases is possible. */
  private switchCases(node: Node): Statement[] {
    const subject = this.expressions.field(node, "value");
    const cases = partsOf(node.childForFieldName("body")).map((arm) => {
      const label = arm.childForFieldName("value");
      const parts = partsOf(arm).filter((part) => part.id !== label?.id);
      const body = isError(arm) ? [unreadable(arm)] : this.body(arm, parts);
      return { ...spanOf(arm), label: label ? this.expressions.expression(label, arm) : undefined, body };
    });
    const arms = isReference(subject) && !holdsError(node) ? armsOf(subject, cases) : undefined;
    if (!arms)
      return [
        statementOf(subject),
        ...cases.map(({ start, end, body }): Statement => ({
          start,
          end,
          kind: "attempt",
          body: blockOf({ start, end }, body),
        })),
      ];
    if (arms.at(-1)?.test || arms.length === 0) arms.push({ body: this.statement(undefined, node) });
    return [{ start: node.startIndex, end: node.endIndex, kind: "branch", arms }];
  }

  private tryCatch(node: Node): Statement {
    const body = this.statement(node.childForFieldName("body"), node);
    const handler = node.childForFieldName("handler");
    const parameter = handler?.childForFieldName("parameter");
    const caught: Statement[] = parameter
      ? [
          {
            ...spanOf(parameter),
            kind: "declare",
            pattern: this.expressions.pattern(parameter, node),
            value: { ...spanOf(parameter), kind: "other", parts: [], keeps: false },
            constant: true,
            scope: "block",
          },
        ]
      : [];
    const handlers = handler
      ? [blockOf(spanOf(handler), [...caught, this.statement(handler.childForFieldName("body"), node)])]
      : [];
    const finalizer = node.childForFieldName("finalizer")?.childForFieldName("body");
    return {
      start: node.startIndex,
      end: node.endIndex,
      kind: "try",
      body,
      handlers,
      finalizer: finalizer ? this.statement(finalizer, node) : undefined,
    };
  }
}

function constant(node: Node, target: Expression, value: Expression): Statement {
  return {
    start: node.startIndex,
    end: node.endIndex,
    kind: "declare",
    pattern: { kind: "target", target },
    value,
    constant: true,
    scope: "block",
  };
}

function importedNames(statement: Node): ImportedName[] {
  const clause = partsOf(statement).find(({ type }) => type === "import_clause");
  return partsOf(clause ?? null).flatMap((part): ImportedName[] => {
    if (part.type === "identifier") return [{ local: nameOf(part), imported: "default" }];
    if (part.type === "namespace_import") return partsOf(part).map((name) => ({ local: nameOf(name) }));
    return partsOf(part).flatMap((specifier) => {
      const name = specifier.childForFieldName("name");
      return name ? { local: nameOf(specifier.childForFieldName("alias") ?? name), imported: name.text } : [];
    });
  });
}

function unreadable(node: Node): Statement {
  return statementOf(damaged(node));
}
