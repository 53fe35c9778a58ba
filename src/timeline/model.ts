import { type Model, findModel } from "../api/models";
import type { Timeline } from "./state";

/** The row of the session's model, if the user or the table knows it. */
export function modelOf({ request, models }: Timeline): (Model & { contextTokens?: number }) | undefined {
  return models?.find(({ id }) => id === request.model) ?? findModel(request.model);
}
