import { type JsonObject, isRecord } from "../api/json";
import type { StreamProblem } from "./problems";
import { StreamedText } from "./text";

type Field = "reasoning_content" | "reasoning";

/** The reasoning of a reply, kept under the names that its host uses, since a host takes back only its own. */
export class Reasoning {
  private field: Field | undefined;
  private readonly streamed = new StreamedText();
  private readonly details: JsonObject[] = [];

  /** Returns the text that the delta added. */
  merge(delta: Record<string, unknown>, frame: number): string {
    if (Array.isArray(delta.reasoning_details)) for (const detail of delta.reasoning_details) this.addDetail(detail);
    // Some hosts send both names, with the same text or with one of them empty.
    const field = delta.reasoning_content || typeof delta.reasoning !== "string" ? "reasoning_content" : "reasoning";
    const piece = delta[field];
    if (typeof piece !== "string") return "";
    if (this.streamed.text === "") this.field = field;
    this.streamed.append(piece, frame);
    return piece;
  }

  fields(): Partial<Record<Field, string>> & { reasoning_details?: JsonObject[] } {
    return {
      ...(this.field && { [this.field]: this.streamed.text }),
      ...(this.details.length > 0 && { reasoning_details: this.details.map((detail) => ({ ...detail })) }),
    };
  }

  leaks(): StreamProblem[] {
    return this.streamed.leaks(this.field ?? "");
  }

  /** OpenRouter streams one block as many items of the same type and index. */
  private addDetail(detail: unknown): void {
    if (!isRecord(detail)) return;
    const last = this.details.at(-1);
    const key = typeof detail.summary === "string" ? "summary" : "text";
    const [before, piece] = [last?.[key], detail[key]];
    const continues = last && last.type === detail.type && last.index === detail.index;
    if (continues && typeof before === "string" && typeof piece === "string")
      Object.assign(last, detail, { [key]: before + piece });
    else this.details.push({ ...detail } as JsonObject);
  }
}
