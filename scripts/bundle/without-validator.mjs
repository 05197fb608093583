// Stands in for the client SDK's defaults in the built library, where every `Client` is given a validator.
export const CORS_IS_POSSIBLE = false;
export const DefaultJsonSchemaValidator = undefined;
