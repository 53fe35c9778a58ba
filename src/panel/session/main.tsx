import { t } from "@vscode/l10n";
import { type ComponentChildren, render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { messageOf } from "../../api/text";
import type { Circumstances, SessionMessage } from "../../timeline/actions";
import { reduceAll } from "../../timeline/reducer";
import { EMPTY_TIMELINE } from "../../timeline/state";
import { Empty } from "../controls";
import { listen } from "../host";
import { App } from "./app";

export function mountSession(root: HTMLElement): void {
  let timeline = EMPTY_TIMELINE;
  let circumstances: Circumstances | undefined;
  listen<SessionMessage>((messages) => {
    circumstances = messages.findLast((message) => message.type === "circumstances") ?? circumstances;
    timeline = reduceAll(
      timeline,
      messages.filter((message) => message.type !== "circumstances"),
    );
    if (circumstances && timeline.id !== "")
      render(
        <Boundary key={timeline.id}>
          <App timeline={timeline} circumstances={circumstances} />
        </Boundary>,
        root,
      );
  });
}

/** A journal that was edited by hand can hold what no session would, and must not leave a blank page. */
function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary() as [unknown, unknown];
  if (!error) return <>{children}</>;
  return (
    <Empty icon="error" title={t("This session cannot be shown")}>
      <p>{t("Its journal may be damaged: {0}", messageOf(error))}</p>
    </Empty>
  );
}
