/** Lowers Python's functions and classes. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { damaged, holdsError, isError, lazyClass, lazyFunction, nameOf, partsOf, spanOf } from "../nodes";
import { type ClassMember, type Expression, type Pattern, type Statement, namesBoundBy } from "../syntax";
import { Bindings } from "./bindings";
import type { ExpressionLowering } from "./expressions";

const GETTER = /^@(\w+\.)?(cached_)?property\b/;
/** These call the function with the arguments that they are given, and return what it returns. */
const TRANSPARENT = /^@(\w+\.)*(staticmethod|classmethod|override|retry|on_exception|traceable|observe|wraps)\b/;

/** A function or class, with or without decorators. */
export function lowerDefinition(expressions: ExpressionLowering, node: Node, inClass: boolean): Expression {
  const definition = definitionIn(node);
  if (definition.type === "class_definition") return lowerClass(expressions, definition);
  const decorators = decoratorsOf(node);
  const hasSelf = inClass && !decorators.includes("@staticmethod");
  const decorated = decorators.some((text) => !TRANSPARENT.test(text) && !GETTER.test(text));
  return Object.assign(lowerFunction(expressions, definition, hasSelf, node), { decorated });
}

export function definitionIn(node: Node): Node {
  return node.childForFieldName("definition") ?? node;
}

export function lowerFunction(expressions: ExpressionLowering, node: Node, hasSelf: boolean, decorated = node) {
  return lazyFunction(node, () => {
    const bindings = (expressions.bindings = new Bindings());
    expressions.nearError = false;
    const options = optionDefaults(expressions, decorated);
    const parameters = partsOf(node.childForFieldName("parameters"))
      .flatMap((part) => parameter(expressions, part))
      .map((pattern): Pattern => {
        const value = options.get(namesBoundBy(pattern)[0]?.name ?? "");
        return value && pattern.kind === "target" ? { kind: "default", pattern, value } : pattern;
      });
    const [first] = parameters;
    const self = hasSelf && first?.kind === "target" ? namesBoundBy(first)[0]?.name : undefined;
    const block = node.childForFieldName("body");
    const body: Statement[] =
      block?.type === "block"
        ? expressions.lowerBody(block)
        : [{ ...spanOf(block ?? node), kind: "exit", how: "return", value: expressions.expression(block, node) }];
    const opening = bindings.opening(
      (block ?? node).startIndex,
      expressions.text.slice(node.startIndex, node.endIndex),
    );
    return { self, parameters: parameters.slice(self === undefined ? 0 : 1), body: [opening, ...body] };
  });
}

function decoratorsOf(node: Node): string[] {
  if (node.type !== "decorated_definition") return [];
  return partsOf(node).flatMap((part) => (part.type === "decorator" ? part.text.trim() : []));
}

/** `@click.option("--model", default="…")` gives its parameter that default. */
function optionDefaults(expressions: ExpressionLowering, node: Node): Map<string, Expression> {
  const defaults = new Map<string, Expression>();
  for (const part of node.type === "decorated_definition" ? partsOf(node) : []) {
    const flag = part.type === "decorator" ? /^@click\.option\([^=]*?--([\w-]+)/.exec(part.text)?.[1] : undefined;
    const call = flag === undefined ? undefined : expressions.expression(partsOf(part)[0], part);
    const keywords = call?.kind === "call" ? call.args.at(-1)?.value : undefined;
    const given = keywords?.kind === "object" ? keywords.members : [];
    const value = given.find(({ key }) => key?.kind === "literal" && key.value === "default")?.value;
    if (flag !== undefined && value) defaults.set(flag.replaceAll("-", "_"), value);
  }
  return defaults;
}

function parameter(expressions: ExpressionLowering, node: Node | undefined): Pattern[] {
  switch (node?.type) {
    case "identifier":
      return [expressions.pattern(node, node)];
    case "typed_parameter": {
      const [name, annotation] = partsOf(node);
      const [type] = partsOf(annotation ?? null);
      return parameter(expressions, name).map((pattern) =>
        pattern.kind === "target" && type?.type === "identifier" ? { ...pattern, type: nameOf(type) } : pattern,
      );
    }
    case "default_parameter":
    case "typed_default_parameter": {
      const pattern = expressions.pattern(node.childForFieldName("name"), node);
      return [{ kind: "default", pattern, value: expressions.field(node, "value") }];
    }
    case "list_splat_pattern":
    case "dictionary_splat_pattern": {
      const keywords = node.type === "dictionary_splat_pattern";
      return [{ kind: "rest", pattern: expressions.pattern(partsOf(node)[0], node), keywords }];
    }
    default:
      return [];
  }
}

function lowerClass(expressions: ExpressionLowering, node: Node): Expression {
  return lazyClass(node, () => {
    const bases = partsOf(node.childForFieldName("superclasses"))
      .filter(({ type }) => type !== "keyword_argument")
      .map((base) => expressions.expression(base, node));
    const members = partsOf(node.childForFieldName("body")).flatMap((part) => classMember(expressions, part));
    return { name: node.childForFieldName("name")?.text, bases, members };
  });
}

function classMember(expressions: ExpressionLowering, node: Node): ClassMember[] {
  const span = spanOf(node);
  if (isError(node)) return [{ ...span, role: "other", value: damaged(node) }];
  if (node.type.endsWith("_definition")) {
    const value = expressions.nested(() => lowerDefinition(expressions, node, true));
    const name = definitionIn(node).childForFieldName("name")?.text;
    const isGetter = decoratorsOf(node).some((text) => GETTER.test(text));
    const role =
      value.kind === "class" ? "field" : name === "__init__" ? "constructor" : isGetter ? "getter" : "method";
    return [{ ...span, role, name, value }];
  }
  const [only] = partsOf(node);
  if (!only || only.type === "string") return [];
  const left = only.type === "assignment" ? only.childForFieldName("left") : null;
  if (left?.type === "identifier") {
    const right = only.childForFieldName("right");
    expressions.nearError = holdsError(node);
    return [
      {
        ...span,
        role: "field",
        name: nameOf(left).name,
        value: right ? expressions.expression(right, only) : undefined,
      },
    ];
  }
  // Any other statement of a class body is read as if it were a method that nothing calls.
  const value = lazyFunction(node, () => {
    const bindings = (expressions.bindings = new Bindings());
    const body = expressions.lowerBody(node);
    return { parameters: [], body: [bindings.opening(span.start, ""), ...body] };
  });
  return [{ ...span, role: "other", value }];
}
