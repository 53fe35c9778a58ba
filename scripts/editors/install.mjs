/** Installs code-server and Chromium where they are missing, and says what it does. */
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { CACHE, ROOT, SetupError, findOnPath, runAloud } from "./choose.mjs";

const VERSION = process.env.KIMI_LENS_CODE_SERVER_VERSION ?? "4.114.0";

/** Where Node and the entry point lie, in conda-forge's build and in the makers' own archive. */
const LAYOUTS = [
  ["bin/node", "share/code-server/out/node/entry.js"],
  ["lib/node", "out/node/entry.js"],
];

/** The command line that starts code-server. Its own launcher would take an older Node from PATH, on which it hangs. */
export async function ensureCodeServer() {
  const prefix = path.join(CACHE, `code-server-${VERSION}`);
  const installed = () =>
    LAYOUTS.map((files) => files.map((file) => path.join(prefix, file))).find((files) =>
      files.every((file) => fs.existsSync(file)),
    );
  if (installed()) return installed();

  console.log(`Installing code-server ${VERSION} into ${prefix}`);
  const args = [
    "create",
    "-y",
    "-q",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    `code-server=${VERSION}`,
  ];
  const conda = findOnPath("micromamba", "mamba", "conda");
  if (conda) runAloud(conda, args);
  else
    await unpackRelease(prefix).catch((error) => console.log(`That failed: ${error.cause?.message ?? error.message}`));
  if (installed()) return installed();
  throw new SetupError(
    `code-server could not be installed. Install micromamba, run this, and try again:\n  micromamba ${args.join(" ")}`,
  );
}

async function unpackRelease(prefix) {
  const name = `code-server-${VERSION}-${process.platform === "darwin" ? "macos" : process.platform}-${process.arch === "x64" ? "amd64" : process.arch}.tar.gz`;
  const url = `https://github.com/coder/code-server/releases/download/v${VERSION}/${name}`;
  console.log(`Downloading ${url}`);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const unpacked = `${prefix}.partial`;
  const archive = path.join(unpacked, name);
  fs.mkdirSync(unpacked, { recursive: true });
  await fs.promises.writeFile(archive, response.body);
  if (!runAloud("tar", ["-xzf", archive, "-C", unpacked, "--strip-components=1"]))
    throw new Error("tar could not unpack it");
  fs.rmSync(archive);
  fs.renameSync(unpacked, prefix);
}

export function ensureChromium() {
  const installed = () =>
    process.env.KIMI_LENS_CHROMIUM ??
    findOnPath("chromium", "chromium-browser", "google-chrome") ??
    [chromium.executablePath()].find((file) => fs.existsSync(file));
  if (installed()) return installed();

  console.log("Installing Chromium, to drive the editor");
  const aptGet = process.getuid?.() === 0 && findOnPath("apt-get");
  if (aptGet) {
    runAloud(aptGet, ["update", "-q"]);
    runAloud(aptGet, ["install", "-y", "-q", "--no-install-recommends", "chromium", "fonts-dejavu-core"], {
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
  }
  if (!installed())
    runAloud(process.execPath, [path.join(ROOT, "node_modules/playwright-core/cli.js"), "install", "chromium"]);
  if (installed()) return installed();
  throw new SetupError(
    "Chromium could not be installed. Run this, or set KIMI_LENS_CHROMIUM to a Chrome or Chromium binary, and try again:\n  sudo apt-get install chromium",
  );
}
