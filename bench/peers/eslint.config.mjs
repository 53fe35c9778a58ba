import typescript from "typescript-eslint";

/** The least that ESLint can be asked to do on TypeScript: one rule, and no type information. */
export default [
  {
    files: ["**/*.ts"],
    languageOptions: { parser: typescript.parser },
    plugins: { "@typescript-eslint": typescript.plugin },
    rules: { "@typescript-eslint/no-explicit-any": "error" },
  },
];
