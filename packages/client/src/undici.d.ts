// The package's entry installs a global dispatcher and loads much more, so its agents are taken alone.
declare module "undici/lib/dispatcher/env-http-proxy-agent.js" {
  export { EnvHttpProxyAgent as default } from "undici";
}
