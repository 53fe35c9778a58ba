import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./cli";

/** The examples on a request rule's page, as requests. A page may show only the messages. */
export function examplesOf(rule) {
  const page = fs.readFileSync(path.join(ROOT, "docs", "rules", `${rule}.md`), "utf8");
  const under = (heading) => {
    const shown = JSON.parse(new RegExp(`## ${heading}\\n[^]*?\`\`\`json\\n([^]*?)\`\`\``).exec(page)[1]);
    return Array.isArray(shown) ? { messages: shown } : shown;
  };
  return { rule, wrong: under("Wrong"), right: under("Right") };
}
