// The text of a serialized function is stored in the state, so only the official serializer can write it.

import { loaderState, loadOfficial, missingInternal, NAMESPACES, officialRequire } from "../run/official";
import { Run } from "../run/run";
import type { AssetMap } from "../values/asset";
import { Config } from "./config";
import type { Resource } from "./resource";

/** How to serialize a function. */
export interface SerializeFunctionArgs {
  /** The name under which the module exports it. The default is `handler`. */
  exportName?: string;
  /** Says whether to include a captured value. One that is left out becomes `undefined`. */
  serialize?: (o: any) => boolean;
  /** Whether the function is called once, at load, to make the real handler. */
  isFactoryFunction?: boolean;
  /** The resource beside which errors are shown. */
  logResource?: Resource;
  /** Whether captured secrets are allowed. The caller must then keep the text secret. */
  allowSecrets?: boolean;
}

/** A function as a module of its own. */
export interface SerializedFunction {
  /** The module's source. */
  text: string;
  /** The name under which it exports the function. */
  exportName: string;
  /** Whether a secret is in the text. */
  containsSecrets: boolean;
}

/** What to package with a serialized function. */
export interface CodePathOptions {
  /** Further files and folders. */
  extraIncludePaths?: string[];
  /** Further packages. */
  extraIncludePackages?: string[];
  /** Packages to leave out. */
  extraExcludePackages?: string[];
  /** The resource beside which errors are shown. */
  logResource?: Resource;
}

/** Maps each of Ferrule's namespaces, classes and functions to the official one of the same name. */
function counterparts(own: any, official: any, pairs = new Map<unknown, unknown>()): Map<unknown, unknown> {
  pairs.set(own, official);
  for (const [name, value] of Object.entries(own)) {
    if (typeof value === "function" && name in official) pairs.set(value, official[name]);
    else if (NAMESPACES.includes(name)) {
      counterparts(value, official[name], pairs);
    }
  }
  return pairs;
}

/** The official package, patched so that its serializer sees official code wherever a function captures Ferrule's. */
function serializer(): any {
  const official = loadOfficial();
  const scopes = officialRequire()("./runtime/closure/v8");
  const lookUp = scopes.lookupCapturedVariableValueAsync;
  if (typeof lookUp !== "function") throw missingInternal("runtime/closure/v8.lookupCapturedVariableValueAsync");
  if (!lookUp.pairs) {
    const pairs = counterparts(loaderState.sdk, official);
    const paired = async (...args: unknown[]) => {
      const value = await lookUp(...args);
      return pairs.get(value) ?? value;
    };
    scopes.lookupCapturedVariableValueAsync = Object.assign(paired, { pairs });
  }
  return official;
}

/** The captured `Config` objects, which have the official class for as long as any function is being serialized. */
const configsWithOfficialClass = new Set<Config>();
let serializing = 0;

/** The official class doesn't notice a secret that is read as plain text. */
function restoreConfigs(): void {
  for (const config of configsWithOfficialClass) Object.setPrototypeOf(config, Config.prototype);
  configsWithOfficialClass.clear();
}

/** Writes a function, with everything that it captures, as the source of a module. */
export async function serializeFunction(
  func: CallableFunction,
  args: SerializeFunctionArgs = {},
): Promise<SerializedFunction> {
  const { runtime, Config: OfficialConfig } = serializer();
  const { root, settings, isDefault } = Run.current();
  // The serializer passes every value to this callback before it reads the value.
  const serialize = (value: unknown) => {
    if (value instanceof Config && Object.getPrototypeOf(value) === Config.prototype) {
      configsWithOfficialClass.add(Object.setPrototypeOf(value, OfficialConfig.prototype));
    }
    // Through these two, a function that captures a whole resource would capture the whole run.
    if (typeof value === "function" && value.name === "__handle") return false;
    if (value && value === root) return false;
    return args.serialize ? args.serialize(value) : true;
  };
  const write = () => {
    runtime.setAllConfig(settings.config, settings.secretKeys);
    runtime._setProject(settings.project);
    runtime._setStack(settings.stack);
    return runtime.serializeFunction(func, { ...args, serialize });
  };
  serializing++;
  try {
    // Concurrent runs must not share the official package's settings.
    return await (isDefault ? write() : officialRequire()("./runtime/state").withLocalStorage(write));
  } finally {
    if (--serializing === 0) restoreConfigs();
  }
}

/** The text that {@link serializeFunction} gives. */
export async function serializeFunctionAsync(func: CallableFunction, serialize?: (o: any) => boolean): Promise<string> {
  return (await serializeFunction(func, { serialize })).text;
}

/** The files and packages that a serialized function needs at run time, by their paths in its archive. */
export function computeCodePaths(options?: CodePathOptions): Promise<Map<string, AssetMap[string]>>;
/** The same, with the options given one by one. */
export function computeCodePaths(
  extraIncludePaths?: string[],
  extraIncludePackages?: string[],
  extraExcludePackages?: string[],
): Promise<Map<string, AssetMap[string]>>;
export async function computeCodePaths(...args: unknown[]): Promise<unknown> {
  return loadOfficial().runtime.computeCodePaths(...args);
}
