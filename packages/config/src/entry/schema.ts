import * as z from "zod/mini";

// Each `error` finishes the sentence `"<key>" must be …`.
const text = z.string({ error: "text" });
const flag = z.boolean({ error: "true or false" });
const texts = z.array(text, { error: 'a list of text, such as ["a", "b"]' });
const textByName = z.record(z.string(), text, { error: 'an object, such as {"NAME": "value"}' });
// Every command builds these schemas as it starts, so parts are shared, and the rare ones built on first use.
const [maybeText, maybeFlag, maybeTexts] = [z.optional(text), z.optional(flag), z.optional(texts)];
const port = "a port from 1 to 65535";

const oauthSchema = () =>
  z.object(
    {
      enabled: maybeFlag,
      clientId: maybeText,
      clientSecret: maybeText,
      clientSecretFile: maybeText,
      privateKey: maybeText,
      privateKeyFile: maybeText,
      kid: maybeText,
      clientMetadataUrl: maybeText,
      callbackPort: z.optional(z.int({ error: port }).check(z.gte(1, port), z.lte(65535, port))),
      redirectUri: maybeText,
      scopes: maybeText,
      authServerMetadataUrl: maybeText,
      grant: z.optional(
        z.enum(["authorization_code", "device_code", "client_credentials"], {
          error: "authorization_code, device_code or client_credentials",
        }),
      ),
      authorizationParams: z.optional(
        z.record(z.string(), z.union([text, z.number(), flag], { error: "text" }), {
          error: 'an object, such as {"audience": "api"}',
        }),
      ),
      resource: z.optional(z.union([text, z.literal(false)], { error: "text, or false to send none" })),
      assumePkce: maybeFlag,
      dpop: maybeFlag,
    },
    { error: "an object" },
  );

const tlsKeys = 'an object with "caFile", "certFile" or "keyFile"';
const tlsSchema = () =>
  z
    .strictObject({ caFile: maybeText, certFile: maybeText, keyFile: maybeText }, { error: tlsKeys })
    .check(
      z.refine(
        ({ certFile, keyFile }) => keyFile === undefined || certFile !== undefined,
        'given a "certFile" beside its "keyFile"',
      ),
    );

/** Which secret-looking variables a server inherits: all, or those that a glob matches. */
const inheritEnvSchema = z.union([flag, texts], { error: 'true, or a list such as ["AWS_*"]' });

const shared = {
  inheritEnv: z.optional(inheritEnvSchema),
  cwd: maybeText,
  timeout: z.optional(z.number({ error: "a number of milliseconds" })),
  alwaysLoad: maybeFlag,
  disabled: maybeFlag,
  includeTools: maybeTexts,
  excludeTools: maybeTexts,
};

/** A stdio entry in its standard shape. */
export const stdioSchema = z.object({
  type: z.literal("stdio"),
  command: text,
  args: z._default(texts, () => []),
  env: z._default(textByName, () => ({})),
  envFile: maybeText,
  ...shared,
});

/** An HTTP or SSE entry in its standard shape. */
export const remoteSchema = z.object({
  type: z.enum(["http", "sse"]),
  url: text,
  headers: z._default(textByName, () => ({})),
  headersHelper: maybeText,
  get oauth() {
    return z.optional(oauthSchema());
  },
  get tls() {
    return z.optional(tlsSchema());
  },
  ...shared,
});

/** Which secret-looking variables a server inherits: all, none, or those that a glob matches. */
export type InheritEnv = boolean | readonly string[];

/** An entry's `tls`: the files of a private CA and of a client certificate. */
export type TlsSettings = z.infer<ReturnType<typeof tlsSchema>>;

/** An entry's `oauth`: sign-in settings, where the defaults will not do. */
export type OAuthSettings = z.infer<ReturnType<typeof oauthSchema>>;

/** A stdio entry, with its defaults filled in. */
export type StdioDefinition = z.infer<typeof stdioSchema>;

/** An HTTP or SSE entry, with its defaults filled in. */
export type RemoteDefinition = z.infer<typeof remoteSchema> & {
  /** The entry gave no type, so `type` is a guess: try HTTP, then SSE. */
  typeInferred?: true;
};

/** What an entry says, in one shape however it was spelled. Variables are not expanded. */
export type ServerDefinition = StdioDefinition | RemoteDefinition;

/** How a server is reached. */
export type Transport = ServerDefinition["type"];
