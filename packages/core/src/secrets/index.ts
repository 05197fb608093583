export { literalSecrets, MASK, maskDefinition, maskText } from "./mask.js";
export { isSecretName } from "./names.js";
export { createRedactor, type Redactor } from "./redactor.js";
