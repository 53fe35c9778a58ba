import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/guard.css";
import "./styles/transcript.css";
import "./styles/call.css";
import "./styles/footer.css";
import { config as configureL10n } from "@vscode/l10n";
import type { ViewName } from "../timeline/actions";
import { mountCapture } from "./capture/main";
import { mountSession } from "./session/main";
import { mountWatch } from "./watch/main";

const VIEWS: Partial<Record<ViewName, (root: HTMLElement) => void>> = {
  session: mountSession,
  capture: mountCapture,
  watch: mountWatch,
};

const root = document.getElementById("app") as HTMLElement;
configureL10n({ contents: decodeURIComponent(root.dataset.translations ?? "{}") });
VIEWS[root.dataset.view as ViewName]?.(root);
