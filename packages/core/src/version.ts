/** The release that we name in protocol handshakes. `npm run release:version` keeps it current. */
export const VERSION = "0.1.2";
