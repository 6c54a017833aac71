// Finds where a function is defined. Only the inspector knows that, and its first answer for each script takes tens of
// milliseconds, so use this only for a function that a message may have to name.

import type { Session } from "node:inspector";

import { attempt } from "../values/attempt";
import type { Position } from "../values/native";
import { positionAt } from "./positions";

const definitions = new WeakMap<object, Position | undefined>();
const scripts = new Map<string, string>();

/** In the inspected thread itself, every answer comes before `post` returns. */
function ask(session: Session, method: string, params?: object): any {
  let answer;
  session.post(method, params, (_, result) => (answer = result));
  return answer;
}

function locate(session: Session, func: object): Position | undefined {
  // The inspector evaluates in the main realm, and Jest runs this in another.
  const globals = require("node:vm").runInThisContext("globalThis");
  globals.ferruleSubject = func;
  const { objectId } = ask(session, "Runtime.evaluate", { expression: "ferruleSubject" }).result;
  delete globals.ferruleSubject;
  const facts = ask(session, "Runtime.getProperties", { objectId, ownProperties: true })?.internalProperties;
  const place = facts?.find(({ name }: any) => name === "[[FunctionLocation]]")?.value.value;
  if (!place) return undefined;
  if (!scripts.has(place.scriptId)) {
    session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params.url));
    ask(session, "Debugger.enable");
  }
  const url = scripts.get(place.scriptId);
  return url ? positionAt(url, place.lineNumber + 1, place.columnNumber + 1) : undefined;
}

/** Returns nothing for a bound or native function, or in a build of Node without the inspector. */
export function definitionOf(func: unknown): Position | undefined {
  if (typeof func !== "function") return undefined;
  if (!definitions.has(func)) {
    const session = attempt(() => new (require("node:inspector") as typeof import("node:inspector")).Session());
    session?.connect();
    definitions.set(func, session && attempt(() => locate(session, func)));
    session?.disconnect();
  }
  return definitions.get(func);
}
