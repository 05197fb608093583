export { isSecretVariable, literalSecrets, MASK, maskDefinition, maskText, possibleSecrets } from "./mask.js";
export { isSecretName } from "./names.js";
export { createRedactor, type Redactor } from "./redactor.js";
