import path from "node:path";
import { t } from "@vscode/l10n";
import { TextDocument } from "vscode-languageserver-textdocument";
import { type JsonObject, parseExact } from "../api/json";
import type { ChatRequest } from "../api/wire";
import { readRequest } from "../session/lens";
import { analyze, certainFault } from "../source/analysis";
import { guessLanguage, isKimiFile, languageOfFile } from "../source/languages";
import { runnableRequests, toRunnable } from "../source/runnable";
import type { Origin } from "../timeline/events";
import { Configs } from "../workspace/config";
import { decode } from "../workspace/files";
import { Grammars } from "../workspace/grammars";
import { optionsFor } from "../workspace/imports";
import { readInput } from "./input";
import { lineAndColumn } from "./report";

/** The one request in a file. A terminal cannot ask, so anything missing is an error that says what. */
export async function loadRequest(
  file: string,
  grammarFolder: string,
): Promise<{ request: ChatRequest } & Pick<Origin, "rules" | "models">> {
  const { config } = new Configs().forFile(path.resolve(file));
  const { text } = decode(await readInput(file));
  const reader = await optionsFor(
    new Grammars(grammarFolder),
    languageOfFile(file) ?? guessLanguage(text),
    path.resolve(file),
  );
  // Whoever runs a request means it for Kimi, whatever the server calls the model.
  const analysis = analyze(text, { ...reader, config, kimiFile: isKimiFile(file), forced: true, exact: true });
  const at = (offset: number) => lineAndColumn(TextDocument.create(file, "", 0, text), offset);
  const fault = certainFault(analysis);
  if (fault) throw new Error(t("It is not valid JSON at {0}: {1}.", at(fault.offset), fault.message));

  const [source, second] = runnableRequests(analysis);
  if (!source) throw new Error(t("It holds no Chat Completions request."));
  if (second)
    throw new Error(
      t(
        "It holds more than one request (at {0} and {1}). Put the one to run in a file of its own.",
        at(source.span().start),
        at(second.span().start),
      ),
    );
  const { body, unknowns, model } = toRunnable(source);
  if (unknowns.length > 0)
    throw new Error(
      t(
        "These values are only known when the program runs: {0}. Write the request out in a *.kimi.json.",
        unknowns.join(", "),
      ),
    );
  const { request } = readRequest({ model: model ?? config.defaultModel, ...(parseExact(body) as JsonObject) });
  return { request, rules: analysis.sessionRules, models: config.modelTable };
}
