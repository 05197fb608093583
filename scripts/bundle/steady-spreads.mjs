// Node 20 builds a new hidden class each time that `{ ...a, b }` runs, which takes ten times as long as the copy.
// It does not if anything stands before the spread, even the prototype that the object would have had anyway.
import { Visitor } from "rolldown/utils";

/** Puts that prototype first in each such object. */
export const steadySpreads = {
  name: "steady-spreads",
  renderChunk(code) {
    const starts = [];
    new Visitor({
      ObjectExpression({ properties }) {
        const setsPrototype = properties.some(({ key }) => (key?.name ?? key?.value) === "__proto__");
        if (properties.length > 1 && properties[0].type === "SpreadElement" && !setsPrototype)
          starts.push(properties[0].start);
      },
    }).visit(this.parse(code));
    const cuts = [0, ...starts.sort((a, b) => a - b)];
    return cuts.map((from, index) => code.slice(from, cuts[index + 1])).join("__proto__: Object.prototype, ");
  },
};
