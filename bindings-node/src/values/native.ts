// The Rust side, in ../../native. Commands and events are records and enums. A program's values go in as the text that
// encoder.ts writes, and come out as JSON, so that they belong to the program's realm even under a test runner's own.

import type { Addon, Call } from "./generated-native";
import { loadAddon } from "./platform";

export * from "./generated-native";

export type ResourceCall = Extract<Call, { kind: "Resource" }>;
export type InvokeCall = Extract<Call, { kind: "Invoke" }>;
export type HookCall = Extract<Call, { kind: "Hook" }>;
export type MigrationCall = Extract<Call, { kind: "Migration" }>;

/** Names a command until its outcome arrives, or a call until it is answered. */
export type Ticket = number;

export const addon = loadAddon("ferrule") as Addon;
