/** API keys in SecretStorage. Each is stored under its endpoint, and goes to no other. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { CHINA_BASE_URL, INTERNATIONAL_BASE_URL, hostOf, isMoonshotUrl, normalizeBaseUrl } from "../api/endpoints";
import { messageOf } from "../api/text";
import { type Connection, faultInKey } from "../session/transport";

type Choice = vscode.QuickPickItem & { baseUrl?: string };

export class Keys {
  private prefersSimulator = false;

  constructor(private readonly secrets: vscode.SecretStorage) {}

  /** Undefined if the user cancels. The question is asked once: a key is stored, and the simulator remembered for the window. */
  async connection(): Promise<Connection | "simulator" | undefined> {
    const stored = await this.storedFor(configuredBaseUrl());
    if (stored) return stored;
    if (this.prefersSimulator) return "simulator";
    const simulator: Choice = {
      label: `$(beaker) ${t("Use the built-in simulator")}`,
      detail: t("Needs no key. Its replies are scripted, and are not Kimi's."),
    };
    const choice = await vscode.window.showQuickPick([simulator, ...endpointChoices()], {
      title: t("Run Kimi session"),
      placeHolder: t("No API key is stored yet"),
    });
    if (choice !== simulator) return choice && this.enterFor(choice);
    this.prefersSimulator = true;
    return "simulator";
  }

  async storedFor(baseUrl: string): Promise<Connection | undefined> {
    const key = await this.secrets.get(secretName(baseUrl));
    return key === undefined ? undefined : connectionTo(baseUrl, key);
  }

  async enter(): Promise<Connection | undefined> {
    const choice = await vscode.window.showQuickPick(endpointChoices(), {
      title: t("Set API key"),
      placeHolder: t("Which endpoint issued the key?"),
    });
    return choice && this.enterFor(choice);
  }

  async remove(): Promise<void> {
    const baseUrl = configuredBaseUrl();
    const wasStored = await this.storedFor(baseUrl);
    await this.secrets.delete(secretName(baseUrl));
    void vscode.window.showInformationMessage(
      wasStored ? t("The key for {0} was removed.", baseUrl) : t("No key is stored for {0}.", baseUrl),
    );
  }

  private async enterFor(choice: Choice): Promise<Connection | undefined> {
    const baseUrl = choice.baseUrl ?? (await askForBaseUrl());
    if (baseUrl === undefined) return undefined;
    const mayBeEmpty = !isMoonshotUrl(baseUrl);
    const typed = await vscode.window.showInputBox({
      title: t("API key for {0}", hostOf(baseUrl) ?? baseUrl),
      prompt: mayBeEmpty
        ? t("It is kept in VS Code's secret storage. Leave it empty if this server needs none.")
        : t("It is kept in VS Code's secret storage."),
      password: true,
      ignoreFocusOut: true,
      validateInput: (value) => (mayBeEmpty && value.trim() === "" ? undefined : faultInKey(value.trim())),
    });
    if (typed === undefined) return undefined;
    await this.secrets.store(secretName(baseUrl), typed.trim());
    await vscode.workspace
      .getConfiguration("kimiLens")
      .update("baseUrl", baseUrl === INTERNATIONAL_BASE_URL ? undefined : baseUrl, vscode.ConfigurationTarget.Global);
    return connectionTo(baseUrl, typed.trim());
  }
}

/** Only the user's own setting counts. No workspace may choose where a key goes. */
function userSetting(): string {
  return (
    vscode.workspace.getConfiguration("kimiLens").inspect<string>("baseUrl")?.globalValue?.trim() ||
    INTERNATIONAL_BASE_URL
  );
}

export function configuredBaseUrl(): string {
  const fault = faultInBaseUrl(userSetting());
  if (fault !== undefined) throw new Error(`kimiLens.baseUrl: ${fault}`);
  return normalizeBaseUrl(userSetting());
}

function faultInBaseUrl(value: string): string | undefined {
  try {
    normalizeBaseUrl(value);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function secretName(baseUrl: string): string {
  return `apiKey ${baseUrl}`;
}

function connectionTo(baseUrl: string, key: string): Connection {
  return { baseUrl, simulated: false, apiKey: key === "" ? undefined : key };
}

function endpointChoices(): Choice[] {
  const current = faultInBaseUrl(userSetting()) === undefined ? [configuredBaseUrl()] : [];
  const details = new Map([
    [INTERNATIONAL_BASE_URL, t("Keys from platform.kimi.ai")],
    [CHINA_BASE_URL, t("Keys from platform.kimi.com, in China")],
  ]);
  const known = [...new Set([...current, ...details.keys()])].map((baseUrl) => ({
    label: `$(key) ${t("Enter a key for {0}", hostOf(baseUrl) ?? baseUrl)}`,
    detail: details.get(baseUrl) ?? baseUrl,
    baseUrl,
  }));
  return [
    ...known,
    { label: `$(globe) ${t("Use another base URL…")}`, detail: t("Any server with a compatible Chat Completions API") },
  ];
}

export async function askForBaseUrl(): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: t("Base URL"),
    placeHolder: "https://example.com/v1",
    ignoreFocusOut: true,
    validateInput: faultInBaseUrl,
  });
  return typed === undefined ? undefined : normalizeBaseUrl(typed);
}
