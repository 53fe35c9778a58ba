/** Writes the schemas at each build, so that they follow the rule catalogue, the model table and the guard's defaults. */
import fs from "node:fs";
import path from "node:path";
import { CONFIG } from "./config";
import { REQUEST } from "./request";

const folder = path.join(__dirname, "..", "dist", "schemas");
fs.mkdirSync(folder, { recursive: true });
for (const [name, schema] of Object.entries({ request: REQUEST, config: CONFIG })) {
  const text = JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", ...schema }, null, 2);
  fs.writeFileSync(path.join(folder, `${name}.schema.json`), `${text}\n`);
}
