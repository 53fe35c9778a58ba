import "./watch.css";
import { render } from "preact";
import type { Setup, ToWatch } from "../../timeline/watch/messages";
import { reduceWatch } from "../../timeline/watch/reducer";
import { type Watch, guardOf } from "../../timeline/watch/state";
import { listen } from "../host";
import { WatchApp } from "./app";

export function mountWatch(root: HTMLElement): void {
  let watch: Watch | undefined;
  let setup: Setup = {};
  listen<ToWatch>((messages) => {
    for (const message of messages) {
      if (message.type === "setup") setup = message.setup;
      else if (message.type === "state") watch = revived(message.watch);
      // Events that come before the state are part of it.
      else watch &&= reduceWatch(watch, message);
    }
    if (watch) render(<WatchApp key={watch.id} watch={watch} setup={setup} />, root);
  });
}

/** The state comes as JSON, which has no Infinity for a budget that is not set. */
function revived(watch: Watch): Watch {
  const guard = guardOf(watch.limits);
  return {
    ...watch,
    conversations: watch.conversations.map((each) => ({ ...each, timeline: { ...each.timeline, guard } })),
  };
}
