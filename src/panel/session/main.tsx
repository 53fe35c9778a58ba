import { render } from "preact";
import type { Circumstances, SessionMessage } from "../../timeline/actions";
import { reduceAll } from "../../timeline/reducer";
import { EMPTY_TIMELINE } from "../../timeline/state";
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
      render(<App key={timeline.id} timeline={timeline} circumstances={circumstances} />, root);
  });
}
