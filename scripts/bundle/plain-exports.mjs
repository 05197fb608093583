// Between chunks, rolldown exports everything through a getter, in case it changes. Defining and calling a
// thousand of those is a fiftieth of a command's start.
const GETTER =
  /^Object\.defineProperty\(exports, ("[\w$]+"), \{\s+enumerable: true,\s+get: function \(\) \{\s+return ([\w$]+);\s+\}\s+\}\);$/gm;
const FIXED = /^(?:(?:async )?function\*? |const |var (?=[\w$]+ = class\b))([\w$]+)/gm;

/** Exports a chunk's functions, classes and constants as values. */
export const plainExports = {
  name: "plain-exports",
  renderChunk(code) {
    const fixed = new Set(Array.from(code.matchAll(FIXED), ([, name]) => name));
    return code.replace(GETTER, (getter, key, name) =>
      fixed.has(name) ? `exports[${key}] = ${name};` : getter,
    );
  },
};
