// The classes that provider packages register, with which resource references are turned back into objects.

import { callingFile } from "../run/positions";
import { addon } from "../values/native";
import type { ProviderResource, Resource } from "./resource";

/** Makes the objects for the resources of one module of a provider package. */
export interface ResourceModule {
  /** The package's version. */
  readonly version?: string;
  /** An object for the registered resource with this URN. */
  construct(name: string, type: string, urn: string): Resource;
}

/** Makes the objects for a package's provider resources. */
export interface ResourcePackage {
  /** The package's version. */
  readonly version?: string;
  /** An object for the registered provider with this URN. */
  constructProvider(name: string, type: string, urn: string): ProviderResource;
}

/** The core identifies each entry by its index here. */
const entries: any[] = [];
const registry = new addon.Registry();
/** The file that registered each module. A package registers one object under many names. */
const files = new WeakMap<ResourceModule, string | undefined>();

/** @internal Construct resources that are known only by URN. resource.ts sets these, to avoid an import cycle. */
export const references = {} as { resource(urn: string): Resource; provider(reference: string): ProviderResource };

/** Registers a module's classes. Provider packages call this when they load. */
export function registerResourceModule(pkg: string, mod: string, module: ResourceModule): void {
  if (!files.has(module)) files.set(module, callingFile(registerResourceModule));
  registry.add(pkg, mod, module.version, entries.push(module) - 1);
}

/** Registers a package's provider class. Provider packages call this when they load. */
export function registerResourcePackage(pkg: string, resourcePackage: ResourcePackage): void {
  registry.add(pkg, undefined, resourcePackage.version, entries.push(resourcePackage) - 1);
}

/** The newest loaded module that is compatible with `version`. */
export function getResourceModule(pkg: string, mod: string, version: string | undefined): ResourceModule | undefined {
  return entries[registry.best(pkg, mod, version) ?? -1];
}

/** @internal The file that registered the module of a type token. It also exports that module's classes. */
export function moduleFileOf(token: string, version?: string): string | undefined {
  const [pkg, mod = ""] = token.split(":");
  const module = getResourceModule(pkg, mod, version);
  return module && files.get(module);
}

/** The newest loaded package that is compatible with `version`. */
export function getResourcePackage(pkg: string, version: string | undefined): ResourcePackage | undefined {
  return entries[registry.best(pkg, undefined, version) ?? -1];
}

/** @internal An object for a resource, if a loaded package has a class for it. */
export function construct(urn: string, version: string | undefined): Resource | undefined {
  const [type, name] = addon.splitUrn(urn) ?? ["", ""];
  const [entry, isProvider] = registry.forType(type, version) ?? [-1, false];
  return entries[entry]?.[isProvider ? "constructProvider" : "construct"](name, type, urn);
}
