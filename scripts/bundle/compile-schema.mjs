// A module of its own, so that a process which makes few calls never loads the compiler.
export { compile } from "zod/v4/core";
