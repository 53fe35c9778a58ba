import { t } from "@vscode/l10n";
import { useEffect } from "preact/hooks";
import type { Timeline } from "../timeline/state";
import { IconButton } from "./controls";
import { Footer } from "./footer";
import { GuardStrip } from "./guard-strip";
import { Header } from "./header";
import { send } from "./host";
import { Transcript } from "./transcript";

/** Only the transcript scrolls, so the guard and Stop are always in view. */
export function App({ timeline }: { timeline: Timeline }) {
  useEffect(() => {
    const stopOnEscape = ({ key, isComposing }: KeyboardEvent) =>
      key === "Escape" && !isComposing && send({ type: "stop" });
    window.addEventListener("keydown", stopOnEscape);
    return () => window.removeEventListener("keydown", stopOnEscape);
  }, []);

  return (
    <>
      <Header timeline={timeline}>
        <IconButton
          icon="debug-restart"
          label={t("Run again from the file")}
          disabled={!timeline.ending}
          onClick={() => void send({ type: "restart" })}
        />
      </Header>
      <GuardStrip timeline={timeline} />
      <Transcript timeline={timeline} />
      <Footer timeline={timeline} />
    </>
  );
}
