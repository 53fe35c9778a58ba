import fs from "node:fs";
import path from "node:path";

/** They keep a fresh editor off the network, and its window free of distractions. */
const QUIET_SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "workbench.enableExperiments": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "chat.disableAIFeatures": true,
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "files.autoSave": "off",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
};

/** Sets up a profile in the folder, unless it has one, and returns the arguments that make an editor use it. */
export function profileArgs(folder, settings = {}) {
  const file = path.join(folder, "data", "User", "settings.json");
  if (!fs.existsSync(file)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2));
  }
  return [
    "--user-data-dir",
    path.join(folder, "data"),
    "--extensions-dir",
    path.join(folder, "extensions"),
    ...(settings["security.workspace.trust.enabled"] ? [] : ["--disable-workspace-trust"]),
  ];
}
