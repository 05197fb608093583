// Stands in for `node:child_process` in commander, which needs it only for external subcommands.
exports.spawn = (...args) => process.getBuiltinModule("node:child_process").spawn(...args);
