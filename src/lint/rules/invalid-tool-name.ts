import { t } from "@vscode/l10n";
import { callPath, messagePath } from "../chain/model";
import { type Data, type Path, Unknown, isList, valueAt } from "../data";
import { type Edit, type Fix, Placeholder } from "../edits";
import { type Report, type Rule, type RuleContext, show } from "../rule";
import { VALID_TOOL_NAME } from "../tools";

/** The limits of Moonshot's OpenAPI until August 2026, which other hosts still apply. */
const EARLIER_SHORTEST = 3;
const EARLIER_LONGEST = 64;

export const invalidToolName: Rule = {
  id: "invalid-tool-name",
  summary: () => t("A tool name outside the pattern that Kimi accepts."),
  scope: "any",
  check(context, report) {
    let rename: ((name: string) => Fix) | undefined;
    for (const { name, namePath, type } of context.tools) {
      const computedFault = name instanceof Unknown ? strayCharacterIn(name.knownText, name) : undefined;
      if (computedFault) report({ severity: "error", message: computedFault, at: { path: namePath } });
      // Built-in tools start with "$", which no other tool may.
      if (typeof name !== "string" || (name.startsWith("$") && type !== "function")) continue;
      const fault = faultOf(name);
      if (fault) report({ ...fault, at: { path: namePath }, fixes: () => [(rename ??= renamer(context))(name)] });
    }
  },
};

function faultOf(name: string): Pick<Report, "severity" | "message"> | undefined {
  const error = (message: string) => ({ severity: "error" as const, message });
  if (VALID_TOOL_NAME.test(name)) {
    if (name.length >= EARLIER_SHORTEST && name.length <= EARLIER_LONGEST) return undefined;
    const message = t(
      "The tool name {0} is outside the 3 to 64 characters that Kimi required until August 2026, and that other hosts may. Rename it to be safe.",
      show(name),
    );
    return { severity: "warning", message };
  }
  const stray = strayCharacterIn(name, name);
  if (name === "") return error(t("The tool name is empty, so Kimi answers 400. Name the tool."));
  if (stray) return error(stray);
  if (/^[\d-]/.test(name))
    return error(
      t("The tool name {0} starts with {1}, so Kimi answers 400. Start it with a letter.", show(name), show(name[0])),
    );
  return error(
    t("The tool name {0} has {1} characters, so Kimi answers 400. Use at most 128.", show(name), name.length),
  );
}

function strayCharacterIn(text: string, name: Data): string | undefined {
  const stray = /[^\w-]/u.exec(text)?.[0];
  return (
    stray &&
    t(
      'The tool name {0} holds {1}, so Kimi answers 400. Use only letters a to z, digits, "_" and "-".',
      show(name),
      JSON.stringify(stray),
    )
  );
}

/** Indexes the uses of every name once, however many tools there are to rename. */
function renamer(context: RuleContext): (name: string) => Fix {
  const uses = new Map<unknown, Path[]>();
  for (const path of namePaths(context)) {
    const name = valueAt(context.request, path);
    const paths = uses.get(name);
    if (paths) paths.push(path);
    else uses.set(name, [path]);
  }
  const taken = new Set(uses.keys());
  const fixes = new Map<string, Fix>();

  const build = (name: string): Fix => {
    const derived = validFormOf(name);
    const stem = derived ?? "tool_name";
    let renamed = stem;
    for (let number = 2; taken.has(renamed); number++) renamed = `${stem.slice(0, EARLIER_LONGEST - 6)}_${number}`;
    taken.add(renamed);
    const value = derived === undefined ? new Placeholder(renamed) : renamed;
    const edits = (uses.get(name) ?? []).map((path): Edit => ({ op: "redefine", path, value }));
    const lensEntry = ["lens", "tools", name];
    if (typeof valueAt(context.request, lensEntry) === "object" && context.request.lens)
      edits.push({ op: "rename", path: lensEntry, key: renamed });
    return { title: t("Rename to {0} everywhere in the request", show(renamed)), safe: false, edits };
  };
  return (name) => {
    const fix = fixes.get(name) ?? build(name);
    fixes.set(name, fix);
    return fix;
  };
}

function namePaths({ request, tools, chain }: RuleContext): Path[] {
  const exempt = valueAt(request, ["lens", "guard", "exempt"]);
  return [
    ...tools.map((tool) => tool.namePath),
    ...chain.calls.map((call) => callPath(call, "function", "name")),
    ...chain.results.map((result) => messagePath(result, "name")),
    ["tool_choice", "function", "name"],
    ...(isList(exempt) ? exempt.map((_, index) => ["lens", "guard", "exempt", index]) : []),
  ];
}

/** Undefined if no letter of the name survives. */
export function validFormOf(name: string): string | undefined {
  const plain = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .split(/[^\w-]+/)
    .filter(Boolean)
    .join("_");
  if (!/[a-z]/i.test(plain)) return undefined;
  const started = /^[a-z]/i.test(plain) ? plain : `tool_${plain}`;
  return started.length < EARLIER_SHORTEST ? `${started}_tool` : started.slice(0, EARLIER_LONGEST);
}
