// The components that a company's stacks share.

export { Database } from "./database";
export { Network } from "./network";
export { Service, type ServiceArgs } from "./service";
export { Worker } from "./worker";
