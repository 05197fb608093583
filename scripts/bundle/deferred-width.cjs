// Stands in for fast-string-width in tables, which need it only for text outside ASCII. Its patterns take a
// millisecond to make.
module.exports = (text) => require("fast-string-width").default(text);
