import type { Rule } from "../rule";
import { duplicateToolCallId } from "./duplicate-tool-call-id";
import { duplicateToolName } from "./duplicate-tool-name";
import { duplicateToolResult } from "./duplicate-tool-result";
import { interruptedToolResults } from "./interrupted-tool-results";
import { invalidToolArguments } from "./invalid-tool-arguments";
import { invalidToolName } from "./invalid-tool-name";
import { misplacedPartial } from "./misplaced-partial";
import { orphanToolResult } from "./orphan-tool-result";
import { partialWithJsonObject } from "./partial-with-json-object";
import { repeatedToolCall } from "./repeated-tool-call";
import { reusedToolCallId } from "./reused-tool-call-id";
import { toolResultOrder } from "./tool-result-order";
import { unansweredToolCall } from "./unanswered-tool-call";

export const RULES: readonly Rule[] = [
  orphanToolResult,
  unansweredToolCall,
  interruptedToolResults,
  duplicateToolResult,
  duplicateToolCallId,
  invalidToolArguments,
  repeatedToolCall,
  reusedToolCallId,
  toolResultOrder,
  invalidToolName,
  duplicateToolName,
  partialWithJsonObject,
  misplacedPartial,
];
