/** Which VS Code to use: the user's own, a downloaded one, or code-server. */
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { downloadAndUnzipVSCode } from "@vscode/test-electron";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const CACHE = process.env.KIMI_LENS_CACHE ?? path.join(os.homedir(), ".cache", "kimi-lens");

/** Something has to be done by hand. The message says what. */
export class SetupError extends Error {}

/** `kinds` are tried in order, unless KIMI_LENS_EDITOR names one. */
export async function chooseEditor(kinds) {
  const picked = process.env.KIMI_LENS_EDITOR;
  if (picked && !kinds.includes(picked))
    throw new SetupError(`KIMI_LENS_EDITOR is "${picked}". Here it can be: ${kinds.join(", ")}.`);
  for (const kind of picked ? [picked] : kinds) {
    if (kind === "code-server") return { kind };
    try {
      return { kind, executable: await desktopEditor(kind) };
    } catch (error) {
      if (picked)
        throw new SetupError(`${error.message} Set KIMI_LENS_EDITOR=code-server to use VS Code in a browser.`);
      console.log(`Not using "${kind}": ${error.message}`);
    }
  }
  throw new SetupError("No editor is available.");
}

async function desktopEditor(kind) {
  const code = kind === "code" ? findOnPath("code") : undefined;
  if (kind === "code" && !code) throw new Error("There is no code command on PATH.");
  // Under WSL, the code command opens a window on Windows.
  const hasDisplay =
    process.platform !== "linux" ||
    process.env.DISPLAY ||
    process.env.WAYLAND_DISPLAY ||
    (code && process.env.WSL_DISTRO_NAME);
  if (!hasDisplay) throw new Error("There is no display for a desktop window.");
  if (code) return code;
  console.log(`Getting VS Code with @vscode/test-electron, into ${CACHE}`);
  return downloadAndUnzipVSCode({ cachePath: CACHE });
}

export function findOnPath(...names) {
  const endings = process.platform === "win32" ? [".cmd", ".exe"] : [""];
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => path.join(folder, name + ending))))
    .find((file) => fs.existsSync(file));
}

/** Runs a command in view of the user, and tells whether it succeeded. */
export function runAloud(command, args, options = {}) {
  console.log(`$ ${[command, ...args].join(" ")}`);
  // Windows runs a .cmd file only through its shell.
  const shell = command.endsWith(".cmd");
  const quote = (word) => (shell ? `"${word}"` : word);
  return (
    spawnSync(quote(command), args.map(quote), { stdio: ["ignore", "inherit", "inherit"], shell, ...options })
      .status === 0
  );
}

export async function reportingSetupErrors(main) {
  try {
    await main();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(`\n${error.message}`);
    process.exit(1);
  }
}
