export const treeshake = {
  // It makes 1,200 strings as it loads, for a formatter that we do not use.
  moduleSideEffects: [{ test: /jsonc-parser.*string-intern/, sideEffects: false }],
};
