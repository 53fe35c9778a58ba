/** `npm start`: opens VS Code on the examples, with the extension loaded. */
import { randomBytes } from "node:crypto";
import path from "node:path";
import { CACHE, ROOT, SetupError, chooseEditor, reportingSetupErrors, runAloud } from "./editors/choose.mjs";
import { startCodeServer } from "./editors/code-server.mjs";
import { profileArgs } from "./editors/profile.mjs";

const examples = path.join(ROOT, "examples");
const firstFile = path.join(examples, "broken.kimi.json");

await reportingSetupErrors(async () => {
  const { kind, executable } = await chooseEditor(["code", "download", "code-server"]);
  const profile = path.join(CACHE, `profile-${kind}`);
  if (executable) {
    const args = [
      ...(kind === "download" ? profileArgs(profile) : []),
      `--extensionDevelopmentPath=${ROOT}`,
      examples,
      firstFile,
    ];
    if (!runAloud(executable, args))
      throw new SetupError(
        "VS Code did not start. To use it in a browser instead:\n  KIMI_LENS_EDITOR=code-server npm start",
      );
    return;
  }
  const password = randomBytes(12).toString("hex");
  const server = await startCodeServer({ profile, password, vsix: path.join(ROOT, "kimi-lens.vsix") });
  const url = server.urlOf(examples, [["openFile", `vscode-remote://${server.host}${firstFile}`]]);
  console.log(`\nOpen:     ${url}\nPassword: ${password}\n\nPress Ctrl+C to stop.`);
});
