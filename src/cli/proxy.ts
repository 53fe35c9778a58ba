import path from "node:path";
import { t } from "@vscode/l10n";
import { normalizeBaseUrl } from "../api/endpoints";
import type { GuardOptions } from "../api/guard";
import { messageOf } from "../api/text";
import { type ProxyOptions, readLimits, startProxy } from "../proxy/proxy";
import { RecorderError } from "../proxy/recorder-thread";
import { PortError } from "../proxy/relay";
import { normalizeOrigin } from "../proxy/safety";
import { proxyAgentFor } from "../session/http-proxy";
import { CONFIG_FILE } from "../source/config";
import { ExchangePrinter } from "./exchange-printer";
import { reading } from "./input";
import { EXIT, UsageError, parseCommand } from "./terminal";

const LIMIT_FLAGS = {
  "stop-at": "stopAt",
  "max-rounds": "maxRounds",
  "max-seconds": "maxSeconds",
  "max-tokens": "maxTokens",
  "max-cost-usd": "maxCostUsd",
} as const;
const QUIET_MS = 30_000;

export async function proxy(args: string[]): Promise<number> {
  const { options, json } = await readOptions(args);
  const printer = new ExchangePrinter(json);
  const quiet = setTimeout(() => printer.adviseOnSilence(), QUIET_MS).unref();
  const stopping = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, resolve);
  });
  const running = await startProxy(options, {
    onEvent: (event) => {
      clearTimeout(quiet);
      printer.print(event);
    },
  }).catch((error: unknown) => {
    throw error instanceof PortError || error instanceof RecorderError ? new UsageError(error.message) : error;
  });
  printer.begin({ ...options, url: running.url });
  await stopping;
  await running.close();
  printer.end();
  return EXIT.fine;
}

async function readOptions(args: string[]): Promise<{ options: ProxyOptions; json: boolean }> {
  const text = { type: "string" } as const;
  const { values, positionals, json } = parseCommand(args, {
    upstream: text,
    port: text,
    journal: text,
    enforce: { type: "boolean" },
    "allow-origin": { ...text, multiple: true },
    exempt: { ...text, multiple: true },
    ...(Object.fromEntries(Object.keys(LIMIT_FLAGS).map((flag) => [flag, text])) as Record<
      keyof typeof LIMIT_FLAGS,
      typeof text
    >),
  });
  const { upstream: typed, port = "0", journal, enforce = false, exempt } = values;
  if (typed === undefined || positionals.length > 0)
    throw new UsageError(t("proxy needs --upstream with the base URL that your agent uses now, and takes no file."));
  if (!/^\d+$/.test(port) || Number(port) > 65535)
    throw new UsageError(t('--port takes a number up to 65535, not "{0}".', port));
  const upstream = await reading("--upstream", () => normalizeBaseUrl(typed));
  const allowedOrigins = await reading("--allow-origin", () => (values["allow-origin"] ?? []).map(normalizeOrigin));

  const limits: Partial<GuardOptions> = { exempt };
  for (const [flag, key] of Object.entries(LIMIT_FLAGS)) {
    const value = values[flag as keyof typeof LIMIT_FLAGS];
    if (value === undefined) continue;
    const number = value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : value;
    Object.assign(limits, await reading(`--${flag}`, () => readLimits({ [key]: number })));
  }
  const agent = await proxyAgentFor(upstream).catch((error: unknown) => {
    throw new UsageError(messageOf(error));
  });
  const here = {
    title: path.basename(process.cwd()),
    configFor: path.resolve(CONFIG_FILE),
    recorderScript: path.join(__dirname, "recorder.js"),
  };
  return {
    json,
    options: { ...here, upstream, port: Number(port), allowedOrigins, enforce, limits, journal, agent, live: false },
  };
}
