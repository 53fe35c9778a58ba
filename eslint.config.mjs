import { builtinModules } from "node:module";
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** A folder imports only from the rows above its own. See docs/architecture.md. */
const ROWS = [
  ["api"],
  ["stream", "guard"],
  ["lint"],
  ["source", "timeline"],
  ["workspace", "session"],
  ["simulator", "proxy", "server"],
  ["extension", "panel", "cli", "library"],
];
const ROWS_WITHOUT_IO = 4;
/** These run where there is no Node, and import less than their row allows. */
const PORTABLE = { panel: ["api", "timeline"], library: ["api", "stream", "guard", "lint"] };

function boundary(folder, row) {
  const allowed = PORTABLE[folder] ?? ROWS.slice(0, row).flat();
  const forbidden = ROWS.flat().filter((other) => other !== folder && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join("|")})/`,
      message: `${folder}/ may import only from: ${allowed.join(", ")}.`,
    },
  ];
  if (folder !== "extension") patterns.push({ regex: "^vscode$", message: "Only extension/ talks to the editor." });
  const pure = row < ROWS_WITHOUT_IO || folder in PORTABLE;
  if (pure) patterns.push({ regex: `^(node:|(${builtinModules.join("|")})$)`, message: `${folder}/ does no I/O.` });
  return {
    files: [`src/${folder}/**`],
    rules: {
      "no-restricted-imports": ["error", { patterns }],
      ...(pure && { "no-restricted-globals": ["error", "fetch", "process", "Buffer"] }),
    },
  };
}

export default typescript.config(
  { ignores: ["dist/", "out/", "test/grammar/*.test.*"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ["error", "always", { null: "ignore" }] } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
  ...ROWS.flatMap((folders, row) => folders.map((folder) => boundary(folder, row))),
  { files: ["test/**"], languageOptions: { globals: { ...globals.mocha, ...globals.browser } } },
  { files: ["esbuild.js", "**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
);
