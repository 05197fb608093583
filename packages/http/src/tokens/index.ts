/**
 * Named tokens, which a server with `namedTokens` accepts.
 *
 * @example
 * const token = await addToken("build-bot");
 * await removeToken("build-bot");
 *
 * @module
 */
export { addToken, listTokens, type NamedToken, removeToken } from "./store.js";
