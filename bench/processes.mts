import { fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { StreamMessageReader, StreamMessageWriter, createMessageConnection } from "vscode-languageserver/node";

export const ROOT = path.resolve(import.meta.dirname, "..");
export const CLI = path.join(ROOT, "dist", "cli.js");
export const peerScript = (name) => path.join(import.meta.dirname, "peers", name);

/** Plain Node, without the loader that runs the benchmark, and with a probe that tells its memory. */
export function start(script, args, options = {}) {
  const execArgv = ["--expose-gc", "--require", path.join(import.meta.dirname, "probe.cjs")];
  // With extra certificates, Node spends 0.1 s on them before any script begins.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  return fork(script, args, { execArgv, env, stdio: ["pipe", "pipe", "inherit", "pipe", "ipc"], ...options });
}

/** Its output goes to a file, as in CI. Throws on another exit code, since a run that failed was not timed. */
export async function runToEnd(script, args, { cwd, exitCode = 0 }) {
  const outputFile = `${cwd}${path.sep}.output`;
  const output = fs.openSync(outputFile, "w");
  const child = start(script, args, { cwd, stdio: ["ignore", output, "inherit", "pipe", "ipc"] });
  let peakBytes = 0;
  child.stdio[3].on("data", (digits) => (peakBytes = Number(digits)));
  const [code] = await once(child, "close");
  fs.closeSync(output);
  if (code !== exitCode)
    throw new Error(`${args.join(" ")} ended with ${code}: ${fs.readFileSync(outputFile, "utf8").slice(0, 2000)}`);
  return { peakBytes };
}

/** An editor's side of a language server over stdio. Each step resolves with the diagnostics that it brings. */
export async function connect(script, args, initializationOptions = {}) {
  const child = start(script, args);
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  let awaited;
  connection.onNotification("textDocument/publishDiagnostics", ({ uri, version, diagnostics }) => {
    if (uri === awaited?.uri && version === awaited.version) awaited.resolve(diagnostics);
  });
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: null,
    capabilities: {},
    initializationOptions,
  });
  await connection.sendNotification("initialized", {});
  const notify = (method, params) =>
    new Promise((resolve) => {
      awaited = { ...params.textDocument, resolve };
      connection.sendNotification(`textDocument/${method}`, params);
    });
  return {
    async open(file, languageId, text) {
      const uri = pathToFileURL(file).href;
      let version = 1;
      return {
        diagnostics: await notify("didOpen", { textDocument: { uri, languageId, version, text } }),
        edit: (change) => notify("didChange", { textDocument: { uri, version: ++version }, contentChanges: [change] }),
        ask: (method, params) => connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, ...params }),
        close: () => connection.sendNotification("textDocument/didClose", { textDocument: { uri } }),
      };
    },
    async memory() {
      child.send("memory");
      return (await once(child, "message"))[0];
    },
    stop() {
      connection.dispose();
      child.kill();
    },
  };
}
