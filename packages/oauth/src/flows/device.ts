import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, printable, YardError } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { isRefusal } from "../errors.js";
import { DEVICE_GRANT, obtainClient, type Plan } from "../protocol/client.js";
import { asClient } from "../protocol/client-auth.js";
import { checkedUrl, exchange } from "../protocol/http.js";
import { openingParameters, resourceParameter } from "../protocol/parameters.js";
import { obtainSignIn, partiesOf } from "../protocol/tokens.js";
import { type ActiveSignIn, hasPassed } from "../store/sign-ins.js";
import type { Present } from "./prompt.js";

/** Google spells it "url". */
const mend = (json: Record<string, unknown>) => ({ verification_uri: json.verification_url, ...json });

/** The device grant: the person enters a code on any device, while we poll. */
export async function deviceFlow(context: Context, plan: Plan, present: Present): Promise<ActiveSignIn> {
  const { server, resource, signal } = plan;
  if (!server.device_authorization_endpoint) {
    throw new YardError(
      "AUTH_UNSUPPORTED",
      `The authorization server of ${context.label} offers no device code`,
      {
        hint: "Use the browser sign-in. From another machine, paste the address that it ends on.",
      },
    );
  }
  const parameters = openingParameters(context, plan.scopes, resourceParameter(context, resource));
  const { client, result: device } = await asClient(
    context,
    await obtainClient(context, plan),
    (who, proof) =>
      exchange(
        context,
        { what: "the request for a device code", signal, scopes: plan.scopes, mend },
        async (options) => {
          const response = await oauth.deviceAuthorizationRequest(
            server,
            who,
            proof(server.device_authorization_endpoint),
            parameters,
            options,
          );
          return oauth.processDeviceAuthorizationResponse(server, who, response);
        },
      ),
  );
  const { device_code } = device;
  context.learn(device_code);
  const url = checkedUrl(
    context,
    device.verification_uri_complete ?? device.verification_uri,
    "verification page",
  );
  const shown = present({ kind: "device", url: url.href, code: printable(device.user_code) });

  const expiresAt = Date.now() + device.expires_in * 1000;
  let seconds = Math.max(device.interval ?? 5, 1);
  while (!hasPassed(expiresAt)) {
    const pause = new AbortController();
    const stop = signal ? AbortSignal.any([signal, pause.signal]) : pause.signal;
    const rested = sleep(Math.min(seconds, 3600) * 1000, undefined, { signal: stop });
    await Promise.race([rested, shown]).finally(() => pause.abort());
    try {
      return await obtainSignIn(context, partiesOf(plan, client), DEVICE_GRANT, { device_code }, signal);
    } catch (error) {
      if (isRefusal(error, "expired_token")) break;
      if (isRefusal(error, "slow_down") || errorCode(error) === "AUTH_UNREACHABLE") seconds += 5;
      else if (!isRefusal(error, "authorization_pending")) throw error;
    }
  }
  throw new YardError("SIGN_IN_TIMEOUT", "The device code expired before it was used", {
    hint: "Start again for a new one.",
  });
}
