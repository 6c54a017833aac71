// The text of configuration values, and the check on a secret one that is read as plain text.

import { callerOf, callingFile, isLibrary } from "../run/positions";
import { Run } from "../run/run";
import { addon } from "../values/native";
import { isGenerated } from "./classes";

/** Where the generator puts a provider package's config module, which reads every key with a plain getter. */
const CONFIG_MODULE = /[\\/]config[\\/]vars\.[cm]?[jt]s$/;

/** The text of `namespace:key`. */
export function configText(key: string): string | undefined {
  const run = Run.current();
  if (run.hasPlaceholder(key)) run.native.readPlaceholder(key);
  return Object.hasOwn(run.settings.config, key) ? run.settings.config[key] : undefined;
}

const plainSecretKeys = new WeakMap<string[], Set<string>>();

export function isSecretKey(key: string): boolean {
  const { secretKeys } = Run.current().settings;
  if (!plainSecretKeys.has(secretKeys))
    plainSecretKeys.set(secretKeys, new Set(secretKeys.map((it) => addon.plainKey(it))));
  return plainSecretKeys.get(secretKeys)!.has(key);
}

/**
 * Tells the core if `key` is a secret, since the caller of `getter` is about to get it as plain text.
 *
 * @param secretGetter The name of the getter to use instead.
 */
export function checkPlainRead(key: string, getter: CallableFunction, secretGetter: string): void {
  const run = Run.current();
  if (!run.hasBackend || !isSecretKey(key) || !Object.hasOwn(run.settings.config, key)) return;
  const caller = callingFile(getter) ?? "";
  if (CONFIG_MODULE.test(caller) && (isLibrary(caller) || isGenerated(caller))) return;
  // If the simulator couldn't decrypt the value, there is no text to search the inputs for.
  const text = run.hasPlaceholder(key) ? "" : run.settings.config[key];
  run.check(run.native.readSecretAsPlain(key, text, secretGetter, callerOf(getter)));
}
