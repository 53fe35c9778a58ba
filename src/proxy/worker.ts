/** The recorder's thread. Parsing, linting and writing happen here, so that none of them delays or breaks the traffic. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { config as configureL10n } from "@vscode/l10n";
import { messageOf } from "../api/text";
import { Journal } from "../session/journal";
import { NO_CONFIG } from "../source/config";
import type { WatchEvent } from "../timeline/watch/events";
import { Configs } from "../workspace/config";
import { causeOf } from "../workspace/files";
import { Recorder, type RecorderOptions } from "./recorder";
import type { FromRecorder, RecorderSetup, ToRecorder } from "./recorder-thread";

const port = parentPort as MessagePort;
const send = (message: FromRecorder) => port.postMessage(message);

function createJournal(path: string | undefined): Journal | undefined {
  try {
    return path === undefined ? undefined : Journal.create(path, "watch");
  } catch (error) {
    throw new Error(`${path ?? ""}: ${causeOf(error)}`, { cause: error });
  }
}

function record(setup: RecorderSetup & RecorderOptions, opened: Journal | undefined): void {
  let journal = opened;
  let journalFault: string | undefined;
  const events: WatchEvent[] = [];
  const recorder = new Recorder(setup, (event) => {
    if (setup.live || event.type === "sent" || event.type === "settled" || event.type === "aside") events.push(event);
    try {
      if (event.type !== "kept" && journalFault === undefined) journal?.append(event);
    } catch (error) {
      journalFault = messageOf(error);
    }
  });

  const handle = async (message: ToRecorder) => {
    if (message.type === "observations") {
      for (const observation of message.observations) {
        const decide = (reason?: string) => send({ type: "decision", id: observation.id, reason });
        const isAwaited = observation.id === message.awaited && observation.type === "request";
        await recorder.see(observation, isAwaited ? decide : undefined);
        if (isAwaited) decide();
      }
    }
    if (message.type === "stop") recorder.stop();
    if (journalFault !== undefined) recorder.noteFault(journalFault);
    if (journalFault !== undefined || message.type === "stop") {
      const closing = journal;
      [journal, journalFault] = [undefined, undefined];
      closing?.close();
    }
    send({ type: "events", events: events.splice(0), bytesRead: message.type === "observations" ? message.bytes : 0 });
    if (message.type === "state") send({ type: "state", watch: recorder.watch });
    if (message.type === "stop") port.close();
  };
  let turn = Promise.resolve();
  port.on("message", (message: ToRecorder) => {
    turn = turn.then(() => handle(message));
  });
}

const setup = workerData as RecorderSetup;
if (setup.translations) configureL10n({ contents: setup.translations });
try {
  const { rules, modelTable } =
    setup.configFor === undefined ? NO_CONFIG : new Configs().forFile(setup.configFor).config;
  record({ ...setup, rules, models: modelTable }, createJournal(setup.journal));
  send({ type: "ready" });
} catch (error) {
  send({ type: "failed", reason: messageOf(error) });
}
