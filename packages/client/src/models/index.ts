/**
 * A yard's tools for an agent framework, and a tool's result for a model. It imports no framework.
 *
 * @example
 * ```js
 * import { openYard } from "@mcpyard/client";
 * import { forAnthropic, modelTools } from "@mcpyard/client/models";
 *
 * const yard = await openYard({ app: { name: "acme", version: "1.0.0" } });
 * const tools = forAnthropic(await modelTools(yard));
 * console.log(tools.map(({ name }) => name));
 * await yard.close();
 * ```
 * @module
 */
export { type AiSdkOptions, forAiSdk, forAiSdk6 } from "./ai-sdk.js";
export { forAnthropic, toAnthropicResult } from "./anthropic.js";
export { forLangChain, type LangChainClasses } from "./langchain.js";
export type { MediaOptions } from "./media.js";
export { forOpenAiAgents } from "./openai-agents.js";
export { type ModelPart, type ModelResult, toModelResult } from "./result.js";
export type { ModelSchema } from "./schema.js";
export { type CallableTool, type FittedTool, fitTool, type ModelToolOptions, modelTools } from "./tools.js";
