import { render } from "preact";
import type { SessionMessage } from "../../timeline/actions";
import { reduce } from "../../timeline/reducer";
import { EMPTY_TIMELINE } from "../../timeline/state";
import { App } from "../app";
import { listen } from "../host";

export function mountSession(root: HTMLElement): void {
  let timeline = EMPTY_TIMELINE;
  listen<SessionMessage>((events) => {
    timeline = events.reduce(reduce, timeline);
    render(<App key={timeline.id} timeline={timeline} />, root);
  });
}
