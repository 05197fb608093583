import { errorCode, YardError } from "./index.js";

const error = new YardError("SERVER_PENDING", "", { remedy: { action: "approve", server: "a" } });

// @ts-expect-error: a misspelt code cannot be thrown
new YardError("SERVER_PENDNIG", "");
// @ts-expect-error: nor tested for
void (error.code === "SERVER_PENDNIG");
// @ts-expect-error: nor on an error of unknown type
void (errorCode(error) === "SERVER_PENDNIG");
// @ts-expect-error: nor can a remedy be made up
new YardError("SERVER_PENDING", "", { remedy: { action: "aprove", server: "a" } });
