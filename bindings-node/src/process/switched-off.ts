// With FERRULE=off the official SDK registers the resources. It would drop Ferrule's own options without a word, and
// the engine would then make the very changes that they hold back.

import { writeSync } from "node:fs";
import Module = require("node:module");

import { OWN_OPTIONS } from "./generated-switch";

const REGISTRATION = /[\\/]@pulumi[\\/]pulumi[\\/]runtime[\\/]resource\.js$/;

/** Ends a deployment at once, since a program that caught an error would go on without the feature. */
export function refuseSwitchedOff(feature: string): never {
  const message = `ferrule: ${feature} needs Ferrule, which FERRULE has switched off; unset that variable`;
  // A unit test or an inline program doesn't have the process to itself.
  if (!process.env.PULUMI_NODEJS_MONITOR) throw new Error(message);
  writeSync(2, `error: ${message}\n`);
  process.exit(1);
}

/** Wraps one of the official functions that take a resource's final options, at the place `at`. */
function guard(exports: any, name: string, at: number): void {
  const send = exports[name];
  exports[name] = (...args: any[]) => {
    const isSet = (option: string) => [args[at]?.[option] ?? []].flat().length > 0;
    const option = OWN_OPTIONS.find(isSet);
    if (option) refuseSwitchedOff(`the option \`${option}\` of the resource ${JSON.stringify(args[3])}`);
    return send(...args);
  };
}

let guarding = false;

/** Makes every copy of the official SDK, loaded or not, refuse a resource that has one of Ferrule's own options. */
export function guardOfficialOptions(): void {
  if (guarding) return;
  guarding = true;
  const inspect = (module: NodeJS.Module | undefined) => {
    if (!module || !REGISTRATION.test(module.filename)) return;
    guard(module.exports, "registerResource", 8);
    guard(module.exports, "readResource", 5);
  };
  Object.values(require.cache).forEach(inspect);
  const prototype = Module.prototype as any;
  const { load } = prototype;
  prototype.load = function (file: string) {
    load.call(this, file);
    inspect(this);
  };
}
