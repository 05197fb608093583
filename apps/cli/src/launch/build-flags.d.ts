/** Identifies this build's code. Set by `scripts/bundle-cli.mjs`. */
declare const BUILD_ID: string;

/** False in a build made with `--without-http`. */
declare const BUILD_WITH_HTTP: boolean;
