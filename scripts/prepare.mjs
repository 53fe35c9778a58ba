/** Builds the package when it is packed, or installed from git. */
import { execSync } from "node:child_process";
import fs from "node:fs";

// Under `npm install --global` from git, as pre-commit runs it, npm leaves the build tools out of its temporary clone.
const install = fs.existsSync("node_modules")
  ? []
  : ["npm ci --global=false --prefix . --include=dev --ignore-scripts"];
for (const command of [...install, "npm run build", "npm run build:types"]) execSync(command, { stdio: "inherit" });
