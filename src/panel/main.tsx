import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/guard.css";
import "./styles/transcript.css";
import "./styles/footer.css";
import { config as configureL10n } from "@vscode/l10n";
import { render } from "preact";
import type { ToPage } from "../timeline/messages";
import { reduce } from "../timeline/reducer";
import { EMPTY_TIMELINE } from "../timeline/state";
import { App } from "./app";
import { send } from "./host";

const root = document.getElementById("app") as HTMLElement;
configureL10n({ contents: decodeURIComponent(root.dataset.translations ?? "{}") });

let timeline = EMPTY_TIMELINE;
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  timeline = data.events.reduce(reduce, timeline);
  if (timeline !== EMPTY_TIMELINE) render(<App key={timeline.id} timeline={timeline} />, root);
});
send({ type: "ready" });
