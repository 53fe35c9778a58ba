/** The relay and the recorder together, as the editor and the command line start them. */
import type { GuardOptions } from "../api/guard";
import type { Json } from "../api/json";
import { readGuard } from "../session/lens";
import { type RecorderSetup, RecorderThread, type WatchListener } from "./recorder-thread";
import { type RelayOptions, startRelay } from "./relay";

export interface ProxyOptions extends Omit<RelayOptions, "observer">, Omit<RecorderSetup, "url"> {
  /** The built `worker.ts`. */
  recorderScript: string;
}

export interface Proxy {
  url: string;
  askForState(): boolean;
  close(): Promise<void>;
}

export async function startProxy(options: ProxyOptions, listener: WatchListener): Promise<Proxy> {
  const { port, allowedOrigins, agent, open, recorderScript, ...setup } = options;
  const recorder = new RecorderThread(listener);
  // The port is taken first, so that one in use leaves no journal behind.
  const relay = await startRelay({ ...options, observer: recorder });
  try {
    await recorder.start(recorderScript, { ...setup, url: relay.url });
  } catch (error) {
    await relay.close();
    throw error;
  }
  return {
    url: relay.url,
    askForState: () => recorder.askForState(),
    close: async () => {
      // The recorder stops first, or it would take the connections that we close for clients that hung up.
      await Promise.all([recorder.stop(), relay.close()]);
    },
  };
}

/** Checks limits as a session's are checked, and returns only those that are set. */
export function readLimits(written: Record<string, Json | undefined>): Partial<GuardOptions> {
  return Object.fromEntries(Object.entries(readGuard(written)).filter(([key]) => written[key] !== undefined));
}
