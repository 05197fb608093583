import { explainError, untilAborted } from "@mcpyard/core";
import * as oauth from "oauth4webapi";
import type { Context } from "../context.js";
import { redeemCode, requestCode } from "../protocol/authorization.js";
import type { Plan } from "../protocol/client.js";
import type { ActiveSignIn } from "../store/sign-ins.js";
import { openCallback } from "./callback.js";
import type { Present } from "./prompt.js";

interface Steps {
  present: Present;
  /** Runs before the browser is told of success. */
  save(signIn: ActiveSignIn, port: number | undefined): Promise<unknown>;
  lastPort: number | undefined;
}

/** The authorization code grant, with a redirect to this process. */
export async function browserFlow(context: Context, plan: Plan, steps: Steps): Promise<ActiveSignIn> {
  const { server, signal } = plan;
  const state = oauth.generateRandomState();
  const callback = await openCallback(context, state, steps.lastPort);
  const { redirectUri, paste } = callback;
  try {
    const { url, pending } = await requestCode(context, plan, redirectUri, state);
    signal?.throwIfAborted();
    const deviceAvailable = server.device_authorization_endpoint !== undefined;
    const shown = steps.present({ kind: "browser", url, redirectUri, deviceAvailable, paste });
    const answer = await untilAborted(Promise.race([callback.answer, shown]), signal);
    const signIn = await redeemCode(context, pending, answer, signal);
    await steps.save(signIn, callback.port);
    await callback.close({
      ok: true,
      text: `You are signed in to ${context.label}. You can close this tab.`,
    });
    return signIn;
  } catch (error) {
    await callback.close({ ok: false, text: explainError(error, context.host.app) });
    throw error;
  }
}
