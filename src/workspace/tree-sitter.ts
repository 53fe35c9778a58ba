// The package is a UMD script, whose names a dynamic import() cannot see. Through this module it can.
export { Language, Parser } from "@vscode/tree-sitter-wasm";
