/**
 * Messages for the CLI's display. Each function takes the text, the resource to show it beside, a number that ties
 * the parts of one stream together, and whether it is a status line that the final summary leaves out.
 *
 * @module
 */

import { Run } from "../run/run";
import { Severity } from "../values/native";
import type { Resource } from "./resource";

async function log(severity: Severity, msg: unknown, resource?: Resource, streamId?: number, ephemeral?: boolean) {
  Run.current().log(severity, String(msg), resource, streamId ?? 0, ephemeral === true);
}

/** Whether the program has logged an error. */
export function hasErrors(): boolean {
  return Run.current().loggedError;
}

/** Logs a message that is shown only with `--debug`. */
export function debug(msg: string, resource?: Resource, streamId?: number, ephemeral?: boolean): Promise<void> {
  return log(Severity.Debug, msg, resource, streamId, ephemeral);
}

/** Logs a message. */
export function info(msg: string, resource?: Resource, streamId?: number, ephemeral?: boolean): Promise<void> {
  return log(Severity.Info, msg, resource, streamId, ephemeral);
}

/** Logs a warning. */
export function warn(msg: string, resource?: Resource, streamId?: number, ephemeral?: boolean): Promise<void> {
  return log(Severity.Warning, msg, resource, streamId, ephemeral);
}

/** Logs an error. The program goes on; throw to end it. */
export function error(msg: string, resource?: Resource, streamId?: number, ephemeral?: boolean): Promise<void> {
  Run.current().loggedError = true;
  return log(Severity.Error, msg, resource, streamId, ephemeral);
}
