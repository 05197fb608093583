import { YardError } from "@mcpyard/core";
import type { Context } from "../context.js";
import { configuredClient, type Plan } from "../protocol/client.js";
import { secretMissing } from "../protocol/client-auth.js";
import { openingParameters } from "../protocol/parameters.js";
import { obtainSignIn, partiesOf } from "../protocol/tokens.js";
import type { ActiveSignIn } from "../store/sign-ins.js";

/** Signs in as the client itself, with nobody present. */
export async function clientCredentialsFlow(context: Context, plan: Plan): Promise<ActiveSignIn> {
  const { clientId } = context.options;
  if (!clientId) {
    throw new YardError("CLIENT_REQUIRED", `${context.label} needs a client ID for client_credentials`, {
      hint: "Set oauth.clientId.",
    });
  }
  const client = await configuredClient(context, clientId, plan.server);
  if (client.method === "none") throw secretMissing(context);
  const parameters = openingParameters(context, plan.scopes);
  return obtainSignIn(context, partiesOf(plan, client), "client_credentials", parameters, plan.signal);
}
