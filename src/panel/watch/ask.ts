import type { FromWatch } from "../../timeline/watch/messages";
import { post } from "../host";

export const ask: (action: FromWatch) => Promise<boolean> = post;
