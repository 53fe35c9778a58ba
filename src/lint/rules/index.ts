import type { Rule } from "../rule";
import { deprecatedParameter } from "./deprecated-parameter";
import { duplicateToolCallId } from "./duplicate-tool-call-id";
import { duplicateToolName } from "./duplicate-tool-name";
import { duplicateToolResult } from "./duplicate-tool-result";
import { emptyMessage } from "./empty-message";
import { fixedSampling } from "./fixed-sampling";
import { ignoredParameter } from "./ignored-parameter";
import { interruptedToolResults } from "./interrupted-tool-results";
import { invalidContentPart } from "./invalid-content-part";
import { invalidDynamicTools } from "./invalid-dynamic-tools";
import { invalidParameter } from "./invalid-parameter";
import { invalidResponseFormat } from "./invalid-response-format";
import { invalidRole } from "./invalid-role";
import { invalidThinking } from "./invalid-thinking";
import { invalidTool } from "./invalid-tool";
import { invalidToolArguments } from "./invalid-tool-arguments";
import { invalidToolChoice } from "./invalid-tool-choice";
import { invalidToolName } from "./invalid-tool-name";
import { misplacedPartial } from "./misplaced-partial";
import { missingReasoningContent } from "./missing-reasoning-content";
import { orphanToolResult } from "./orphan-tool-result";
import { partialWithJsonObject } from "./partial-with-json-object";
import { repeatedToolCall } from "./repeated-tool-call";
import { retiredModel } from "./retired-model";
import { reusedToolCallId } from "./reused-tool-call-id";
import { schemaNotEnforced } from "./schema-not-enforced";
import { schemaRejected } from "./schema-rejected";
import { schemaRisky } from "./schema-risky";
import { smallTokenBudget } from "./small-token-budget";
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
  missingReasoningContent,
  emptyMessage,
  invalidRole,
  invalidContentPart,
  invalidTool,
  invalidDynamicTools,
  invalidToolChoice,
  schemaRejected,
  schemaRisky,
  schemaNotEnforced,
  invalidResponseFormat,
  fixedSampling,
  invalidThinking,
  invalidParameter,
  smallTokenBudget,
  deprecatedParameter,
  ignoredParameter,
  retiredModel,
];
