/** The whole of `keeper/main.ts` as one script. `bundle-keeper.mjs` writes this module. */
export const KEEPER_SOURCE: string;
