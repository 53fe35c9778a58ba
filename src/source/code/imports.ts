/** One hop along an import. The other file is evaluated on its own, and what it holds is copied in without its places. */
import { LimitError, MAX_NESTING } from "../limits";
import type { Span } from "../origin";
import type { ImportedFile, ReadImport } from "../reading";
import { construct } from "./classes";
import { type Evaluation, type Program, evaluateProgram } from "./evaluate";
import type { Flow } from "./flow";
import { invoke } from "./functions";
import { lowerFile } from "./lower";
import { readMember } from "./members";
import type { CodeParser } from "./parser";
import { noteClient, urlOf } from "./sends";
import { type Imported, type Slot, type Value, gap, isNothing, opaque, perhaps, usualOf } from "./values";

/** A file without any of these holds no client, model or tools, and is not parsed. */
const WORTH_READING = /kimi|moonshot|base_?url|OpenAI\(|["']function["']|["'](gpt-|claude-|deepseek|qwen|gemini|glm-)/i;
const LARGEST_IMPORT = 200_000;
const DEFINITION = /^(?:export\s+)?(?:async\s+)?(?:def|class|function|interface|type)\s+/;
/** Settings and factories are short, and name what they give. Anything else is not worth a parse of its file. */
const LARGEST_DEFINITION = 8000;
const WORTH_CALLING = /^(?!(export\s+)?(interface|type)\b)[^]*(model|client|url|tools|openai|temperature)/i;

interface Module {
  text: string;
  flow: Evaluation | undefined;
  /** What each function or class gives, by whether it is passed anything. */
  results: [Map<object, Value | undefined>, Map<object, Value | undefined>];
}

/** A parser holds the tree that its module's functions are lowered from, so the two live and die together. */
const modules = new WeakMap<CodeParser, Module>();

export function importer(readImport: ReadImport): Program["load"] {
  return (flow, source, span) => {
    const file = readImport(source);
    if (!file || file.text.length > LARGEST_IMPORT || !WORTH_READING.test(file.text)) return undefined;
    let whole: Imported | undefined;
    const read = (name: string) => {
      const module = moduleOf(file);
      whole ??= module.flow && new Adoption(flow, module, module.flow, span).ofModule();
      return whole?.member(name);
    };
    const member = (name: string): Value | undefined => {
      const definition = definitionOf(name, file.text);
      if (definition === undefined) return read(name);
      if (definition.length > LARGEST_DEFINITION || !WORTH_CALLING.test(definition)) return opaque(span);
      // A function or class costs nothing until it is used.
      const found = () => [read(name)].find((value) => value?.kind === "imported");
      return { kind: "imported", span, member: (key) => found()?.member(key), call: (given) => found()?.call(given) };
    };
    return { kind: "imported", span, member, call: () => undefined };
  };
}

/** The text of a function or class at the top of a file, up to the next line that starts with a word. */
function definitionOf(name: string, text: string): string | undefined {
  const start = text.search(new RegExp(`${DEFINITION.source}${name.replace(/\W/g, ".")}\\b`, "m"));
  if (start < 0) return undefined;
  const rest = text.slice(start, start + LARGEST_DEFINITION + 1);
  return rest.slice(0, /\n[\w@]/.exec(rest)?.index);
}

function moduleOf({ text, parser }: ImportedFile): Module {
  let module = modules.get(parser);
  if (module?.text !== text) {
    const flow = withinLimits(() => evaluateProgram({ ...lowerFile(text, parser), isImported: true }));
    modules.set(parser, (module = { text, flow, results: [new Map<object, Value>(), new Map<object, Value>()] }));
  }
  return module;
}

/** A file that is past a limit is unknown, like a package. Its own check names the cause. */
function withinLimits<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof LimitError) return undefined;
    throw error;
  }
}

class Adoption {
  private readonly copies = new Map<Value, Value>();

  constructor(
    private readonly flow: Flow,
    private readonly module: Module,
    private readonly other: Evaluation,
    private readonly span: Span,
  ) {}

  ofModule(): Imported {
    const { other, span } = this;
    const exported = (name: string) => {
      const variable = other.topScope.lookup(name);
      if (variable?.frame) return other.heap.read(variable).value;
      const module = other.topScope.lookup("module")?.state.value;
      const all = module?.kind === "object" ? readMember(other, module, "exports", span) : undefined;
      const value = all && (name === "default" ? all : readMember(other, all, name, span));
      return value && !isNothing(usualOf(value)) ? value : undefined;
    };
    return { kind: "imported", span, member: (name) => this.fetch(() => exported(name)), call: () => undefined };
  }

  private fetch(find: () => Value | undefined): Value | undefined {
    const value = withinLimits(() => this.other.heap.afresh(find));
    return value && this.adopt(value, 0);
  }

  /** With arguments, only a client that goes to one place whatever it is given can be told. */
  private call(callee: Value, hasArguments: boolean): Value | undefined {
    const { other } = this;
    const results = this.module.results[hasArguments ? 1 : 0];
    const given = { args: hasArguments ? [gap(callee.span)] : [] };
    return this.fetch(() => {
      if (!results.has(callee.span)) {
        const result =
          callee.kind === "class"
            ? construct(other, callee, callee.span, given)
            : callee.kind === "function"
              ? invoke(other, callee, given, callee.span, true)
              : undefined;
        results.set(
          callee.span,
          !hasArguments || (result?.kind === "client" && result.url?.kind === "constant") ? result : undefined,
        );
      }
      return results.get(callee.span);
    });
  }

  private adopt(value: Value, depth: number): Value {
    let copy = this.copies.get(value);
    if (!copy) {
      // Meeting the value again inside itself gives this.
      this.copies.set(value, opaque(this.span));
      this.copies.set(value, (copy = depth > MAX_NESTING / 2 ? opaque(this.span) : this.copy(value, depth + 1)));
    }
    return copy;
  }

  private copy(value: Value, depth: number): Value {
    const { flow, other, span } = this;
    const adopt = (part: Value) => this.adopt(part, depth);
    const slotOf = (slot: Slot): Slot => ({ value: adopt(slot.value), span, gap: slot.gap });
    switch (value.kind) {
      case "constant":
        return { kind: "constant", span, value: value.value, remote: true };
      case "opaque":
        return {
          ...perhaps(span, value.candidates.map(adopt), value.usual && adopt(value.usual)),
          variable: value.variable,
          prefix: value.prefix,
        };
      case "list": {
        const items = other.heap.read(value).items.map(slotOf);
        // An empty list is there for other files to fill.
        return Object.assign(flow.heap.list(span, span, items.length > 0 ? items : [gap(span)]), { remote: true });
      }
      case "object": {
        const { slots, unknownKeys } = other.heap.read(value);
        const members = {
          slots: new Map([...slots].map(([key, slot]) => [key, slotOf(slot)])),
          unknownKeys: unknownKeys || slots.size === 0 ? span : undefined,
        };
        return Object.assign(flow.heap.object(span, span, { kind: "object", entries: [], damaged: true }, members), {
          remote: true,
        });
      }
      case "client": {
        const url = value.url && adopt(value.url);
        noteClient(flow, urlOf(flow, [url]), span);
        return { ...value, span, url };
      }
      default:
        return {
          kind: "imported",
          span,
          member: (name) => this.fetch(() => readMember(other, value, name, value.span)),
          call: (hasArguments) => this.call(value, hasArguments),
        };
    }
  }
}
