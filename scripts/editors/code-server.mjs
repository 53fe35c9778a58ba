import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { SetupError, runAloud } from "./choose.mjs";
import { ensureCodeServer } from "./install.mjs";
import { profileArgs } from "./profile.mjs";

/** Starts code-server on a free loopback port. Without a password it asks for none, which is for tests only. */
export async function startCodeServer({ profile, settings, vsix, password }) {
  const [node, entry] = await ensureCodeServer();
  const args = [entry, "--config", path.join(profile, "config.yaml"), ...profileArgs(profile, settings)];
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: "{}",
    XDG_DATA_HOME: profile,
    XDG_RUNTIME_DIR: profile,
    PASSWORD: password,
  };
  if (vsix && !runAloud(node, [...args, "--install-extension", vsix, "--force"], { env }))
    throw new SetupError(`${vsix} could not be installed.`);

  const serving = [
    "--auth",
    password ? "password" : "none",
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  // In a process group of its own, so that its extension hosts end with it.
  const server = spawn(node, [...args, ...serving], { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(server, "exit");
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid, "SIGKILL");
  process.on("exit", kill);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(130));

  let output = "";
  const host = await new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (data) => {
        output = (output + data).slice(-4000);
        const address = /on http:\/\/(127[\d.:]+)/.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
    exited.then(() => reject(new SetupError(`code-server did not start:\n${output}`)), reject);
  });
  return {
    host,
    urlOf: (folder, payload) =>
      `http://${host}/?${new URLSearchParams({ folder, ...(payload && { payload: JSON.stringify(payload) }) })}`,
    async stop() {
      kill();
      await exited;
    },
  };
}
