/** Lowers the statements of JavaScript and TypeScript. */
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Expression, Statement } from "../syntax";
import { lowerClass, lowerEnum, lowerFunction } from "./definitions";
import { ExpressionLowering } from "./expressions";
import { hasOwnError, partsOf, spanOf } from "./nodes";

const WITHOUT_VALUES = new Set([
  "interface_declaration",
  "type_alias_declaration",
  "ambient_declaration",
  "function_signature",
  "empty_statement",
  "hash_bang_line",
]);

export function lowerProgram(root: Node, text: string): Statement[] {
  // If nothing could be recovered, the root itself is the error, and its children are loose pieces.
  if (root.isError) return [damaged(root)];
  return new StatementLowering(text).body(root);
}

class StatementLowering {
  private readonly expressions: ExpressionLowering;

  constructor(text: string) {
    this.expressions = new ExpressionLowering(text, (body) => this.body(body));
  }

  body(block: Node, nodes = partsOf(block)): Statement[] {
    const hasError = block.hasError;
    return nodes.flatMap((node, index) => {
      this.expressions.nearError = hasError && (node.hasError || (nodes[index + 1]?.hasError ?? false));
      const lowered = this.expressions.nested(() => this.statements(node));
      const [only] = lowered;
      const isWhole = node.type === "expression_statement" && only?.kind === "expression";
      if (isWhole && (only.value.kind === "call" || only.value.kind === "assign")) {
        // Without semicolons, the one that guards the next line counts as this statement's.
        const sharesLine = node.endPosition.row === partsOf(node)[0]?.endPosition.row;
        only.value.statement = { start: node.startIndex, end: sharesLine ? node.endIndex : only.value.end };
      }
      return lowered;
    });
  }

  private statement(node: Node | null): Statement {
    return { kind: "block", body: node ? this.expressions.nested(() => this.statements(node)) : [] };
  }

  private statements(node: Node): Statement[] {
    if (node.isError) return [damaged(node)];
    const strayErrors =
      node.type !== "statement_block" && hasOwnError(node) ? partsOf(node).filter((part) => part.isError) : [];
    return [...this.lower(node), ...strayErrors.map(damaged)];
  }

  private lower(node: Node): Statement[] {
    const { expressions } = this;
    const child = (name: string) => node.childForFieldName(name);
    switch (node.type) {
      case "expression_statement":
        return partsOf(node).flatMap((part) => (part.isError ? [] : this.lower(part)));
      case "lexical_declaration":
      case "variable_declaration":
        return partsOf(node).flatMap((declarator) =>
          declarator.isError ? [] : this.declaration(declarator, node.firstChild?.type),
        );
      case "function_declaration":
      case "generator_function_declaration":
        return this.named(node, lowerFunction(expressions, node));
      case "class_declaration":
      case "abstract_class_declaration":
        return this.named(node, lowerClass(expressions, node));
      case "enum_declaration":
        return this.named(node, lowerEnum(expressions, node));
      case "import_statement":
        return [{ kind: "import", source: child("source")?.text.slice(1, -1) ?? "" }];
      case "export_statement": {
        const exported = child("declaration") ?? child("value");
        return exported ? this.statements(exported) : [];
      }
      case "statement_block":
        return [{ kind: "block", body: this.body(node) }];
      case "internal_module":
      case "module":
        return [this.statement(child("body"))];
      case "labeled_statement":
      case "with_statement":
        return [{ kind: "attempt", body: this.statement(child("body")) }];
      case "if_statement":
        return this.ifChain(node);
      case "switch_statement":
        return [this.evaluate(child("value")), ...partsOf(child("body")).map((arm) => this.switchArm(arm))];
      case "try_statement":
        return this.tryCatch(node);
      case "for_in_statement": {
        const each = {
          pattern: expressions.pattern(child("left"), node),
          declares: child("kind") !== null,
          of: expressions.field(node, "right"),
        };
        return [{ kind: "loop", each, body: this.statement(child("body")) }];
      }
      case "for_statement":
      case "while_statement":
      case "do_statement": {
        const initializer = child("initializer");
        const body = [
          this.evaluate(child("condition")),
          this.evaluate(child("increment")),
          this.statement(child("body")),
        ];
        return [
          {
            kind: "block",
            body: [
              ...(initializer ? this.statements(initializer) : []),
              { kind: "loop", body: { kind: "block", body } },
            ],
          },
        ];
      }
      case "return_statement":
      case "throw_statement": {
        const [value] = partsOf(node);
        return [{ kind: "exit", how: "return", value: value && expressions.expression(value, node) }];
      }
      case "break_statement":
      case "continue_statement":
        return [{ kind: "exit", how: "jump" }];
      default:
        return WITHOUT_VALUES.has(node.type) ? [] : [this.evaluate(node)];
    }
  }

  private evaluate(node: Node | null): Statement {
    return node ? { kind: "expression", value: this.expressions.expression(node, node) } : { kind: "block", body: [] };
  }

  private declaration(declarator: Node, keyword: string | undefined): Statement {
    const pattern = this.expressions.pattern(declarator.childForFieldName("name"), declarator);
    const written = declarator.childForFieldName("value");
    const value: Expression | undefined = hasOwnError(declarator)
      ? { ...spanOf(declarator), kind: "damaged" }
      : written
        ? this.expressions.expression(written, declarator)
        : undefined;
    return {
      kind: "declare",
      pattern,
      value,
      constant: keyword === "const",
      scope: keyword === "var" ? "function" : "block",
    };
  }

  private named(node: Node, value: Expression): Statement[] {
    const name = node.childForFieldName("name");
    if (!name) return [{ kind: "expression", value }];
    return [
      {
        kind: "declare",
        pattern: { kind: "target", target: { ...spanOf(name), kind: "name", name: name.text } },
        value,
        constant: true,
        scope: "block",
      },
    ];
  }

  /** `else if` makes more arms, not more nesting. */
  private ifChain(first: Node): Statement[] {
    const arms: Statement[] = [];
    const test = this.evaluate(first.childForFieldName("condition"));
    let node: Node | null = first;
    while (node?.type === "if_statement") {
      const body = this.statement(node.childForFieldName("consequence"));
      arms.push(
        node === first ? body : { kind: "block", body: [this.evaluate(node.childForFieldName("condition")), body] },
      );
      node = partsOf(node.childForFieldName("alternative")).at(-1) ?? null;
    }
    return [test, { kind: "branch", arms: [...arms, this.statement(node)] }];
  }

  /** With fall-through, any run of cases is possible. */
  private switchArm(arm: Node): Statement {
    if (arm.isError) return damaged(arm);
    const label = arm.childForFieldName("value");
    return {
      kind: "attempt",
      body: {
        kind: "block",
        body: this.body(
          arm,
          partsOf(arm).filter((part) => part.id !== label?.id),
        ),
      },
    };
  }

  private tryCatch(node: Node): Statement[] {
    const handler = node.childForFieldName("handler");
    const parameter = handler?.childForFieldName("parameter");
    const caught: Statement[] = parameter
      ? [
          {
            kind: "declare",
            pattern: this.expressions.pattern(parameter, node),
            value: { ...spanOf(parameter), kind: "other", parts: [], keeps: false },
            constant: true,
            scope: "block",
          },
        ]
      : [];
    return [
      { kind: "attempt", body: this.statement(node.childForFieldName("body")) },
      {
        kind: "attempt",
        body: { kind: "block", body: [...caught, this.statement(handler?.childForFieldName("body") ?? null)] },
      },
      this.statement(node.childForFieldName("finalizer")?.childForFieldName("body") ?? null),
    ];
  }
}

function damaged(node: Node): Statement {
  return { kind: "expression", value: { ...spanOf(node), kind: "damaged" } };
}
