// The settings of the current run, with setters for tests.

import { Run } from "../run/run";
import { plainKeys, type Settings } from "../run/settings";
import { addon } from "../values/native";
import { checkPlainRead, configText, isSecretKey } from "./config-values";

export { configEnvKey, configSecretKeysEnvKey } from "../values/generated-constants";

function settings(): Settings {
  return Run.current().settings;
}

/** A copy of the configuration, by `namespace:key`. */
export function allConfig(): Record<string, string> {
  for (const key of Object.keys(settings().config)) checkPlainRead(key, allConfig, "Config.getSecret");
  return { ...settings().config };
}

/** One configuration value, by `namespace:key`. */
export function getConfig(k: string): string | undefined {
  checkPlainRead(k, getConfig, "Config.getSecret");
  return configText(k);
}

/** Whether the configuration value `namespace:key` is a secret. */
export function isConfigSecret(k: string): boolean {
  return isSecretKey(k);
}

/** Replaces the configuration, in a test. */
export function setAllConfig(c: Record<string, string>, secretKeys?: string[]): void {
  Object.assign(settings(), { config: plainKeys(c), secretKeys: [...(secretKeys ?? [])] });
}

/** Sets one configuration value, in a test. */
export function setConfig(k: string, v: string): void {
  settings().config = { ...settings().config, [addon.plainKey(k)]: v };
}

/** Whether this is a preview. */
export function isDryRun(): boolean {
  return settings().dryRun;
}

/** The name of the organization that owns the stack. */
export function getOrganization(): string {
  const { organization } = settings();
  if (organization) return organization;
  throw new Error("This run belongs to no organization. In a test, name one as the fifth argument of setMocks");
}

/** The project's name. */
export function getProject(): string {
  return settings().project;
}

/** The stack's name. */
export function getStack(): string {
  return settings().stack;
}

/** The folder that holds `Pulumi.yaml`. */
export function getRootDirectory(): string {
  return settings().rootDirectory;
}

/** @internal */
export function _setIsDryRun(value: boolean): void {
  settings().dryRun = value;
}

/** @internal */
export function _setOrganization(name: string): string {
  return (settings().organization = name);
}

/** @internal */
export function _setProject(name: string): string {
  return (settings().project = name);
}

/** @internal */
export function _setStack(name: string): string {
  return (settings().stack = name);
}
