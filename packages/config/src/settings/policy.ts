import { onFirstUse } from "@mcpyard/core";
import * as z from "zod/mini";
import { described } from "./described.js";

// Each `error` finishes the sentence `"<key>" must be …`.

const PAIR = '{"server": …, "tool": …}';

const allowances = () =>
  z
    .array(z.string({ error: "text" }).check(z.minLength(1, "more than nothing")), {
      error: 'a list, such as ["a", "b"]',
    })
    .check(z.maxLength(100, "a list of at most 100"));

const verdict = () => z.enum(["allow", "ask", "deny"], { error: '"allow", "ask" or "deny"' });

/** What a policy says of one server. */
export const serverPolicySchema = onFirstUse(() =>
  z.strictObject(
    {
      tools: described(
        z.record(z.string(), verdict(), { error: 'an object, such as {"delete_*": "ask"}' }),
        "A verdict for each tool name, pattern, @writes or @destructive.",
      ),
      except: described(
        z.array(
          z.strictObject(
            {
              server: z.string().check(z.describe("A server's name or pattern.")),
              tool: z.string().check(z.describe("A tool's name or pattern.")),
            },
            { error: PAIR },
          ),
          {
            error: `a list of ${PAIR}`,
          },
        ),
        "Servers and tools, by name or pattern, that the rules beside it do not cover.",
      ),
      sandbox: described(
        z.strictObject(
          {
            read: described(allowances(), "More folders or files that it may read."),
            write: described(allowances(), "Folders or files that it may read and write."),
            net: described(allowances(), "Hosts that it may reach, as HOST, HOST:PORT or *.DOMAIN."),
          },
          { error: 'an object, such as {} or {"net": ["api.example.com"]}' },
        ),
        "Confines a stdio server to the system, its program, the project and a private folder.",
      ),
      share: described(
        z.boolean({ error: "true or false" }),
        "One process of a stdio server serves all of your commands and agents. Only the user config can turn it on.",
      ),
      inheritEnv: described(
        z.union(
          [z.boolean(), z.array(z.string({ error: "text" }), { error: 'a list, such as ["a", "b"]' })],
          { error: 'true, or a list such as ["GH_TOKEN"]' },
        ),
        "Secret-looking variables that the server may inherit, as globs, or true for all.",
      ),
    },
    { error: "an object" },
  ),
);

/** The `policy` block, wherever it stands. */
export const policySchema = onFirstUse(() =>
  z
    .record(z.string(), serverPolicySchema(), { error: "an object with a key for each server" })
    .check(z.describe("Rules for each server name or pattern. They lie over any entry.")),
);

/** The user config's `log`. */
export const logSettingsSchema = onFirstUse(() =>
  z.strictObject(
    {
      enabled: described(z.boolean({ error: "true or false" }), "Whether calls are logged. Default: true."),
      arguments: described(
        z.boolean({ error: "true or false" }),
        "Also log the values of arguments, with secrets masked. Default: false.",
      ),
    },
    { error: "an object" },
  ),
);

/** Restrictions by the name of a server, or by a pattern of names. */
export type Policy = z.infer<ReturnType<typeof policySchema>>;

/** What a policy says of one server. */
export type ServerPolicy = z.infer<ReturnType<typeof serverPolicySchema>>;

/** The user config's `log`. */
export type LogSettings = z.infer<ReturnType<typeof logSettingsSchema>>;
