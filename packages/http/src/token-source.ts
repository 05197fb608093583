import { resolve } from "node:path";
import { expandHome, type HostOptions, readTextFile, resolveHost, YardError } from "@mcpyard/core";

/** The token in `tokenFile`, else the one in `MCPYARD_TOKEN`, else none. A blank one is an error. */
export function readToken(options: HostOptions & { tokenFile?: string } = {}): string | undefined {
  const { cwd, env, home } = resolveHost(options);
  const file =
    options.tokenFile === undefined ? undefined : resolve(cwd, expandHome(options.tokenFile, home));
  const text = file ? readTextFile(file, 1024 * 1024) : env.MCPYARD_TOKEN;
  if (file && text === undefined)
    throw new YardError("TOKEN_INVALID", `The token file ${file} does not exist`);
  const token = text?.trim();
  if (token !== "") return token;
  throw new YardError(
    "TOKEN_INVALID",
    file ? `The token file ${file} is blank` : "MCPYARD_TOKEN is set but blank",
    {
      hint: "A blank token is never taken to mean that none is needed.",
    },
  );
}
