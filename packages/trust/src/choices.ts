// The stored choices, for the packages that change entries and must keep the two in step.
export { withNewChoices } from "./load-servers.js";
export { isStandIn } from "./stand-ins.js";
export { switchReader } from "./states.js";
export { decisionStore, type Switch, switchStore } from "./stores.js";
