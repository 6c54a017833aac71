// The classes that provider packages offer for resources that the engine refers to.

import { addon } from "../native";
import type { ProviderResource, Resource } from "../resource";
import { parseUrn } from "../urn";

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

class Versions<T extends { readonly version?: string }> {
  readonly #loaded = new Map<string, T[]>();

  add(key: string, item: T): void {
    const loaded = this.#loaded.get(key);
    if (loaded) loaded.push(item);
    else this.#loaded.set(key, [item]);
  }

  best(key: string, wanted = ""): T | undefined {
    const loaded = this.#loaded.get(key) ?? [];
    const versions = loaded.map(({ version }) => version ?? "");
    return loaded[addon.bestVersion(wanted, versions) ?? -1];
  }
}

const modules = new Versions<ResourceModule>();
const packages = new Versions<ResourcePackage>();

/** Offers a module's classes. Provider packages call this when they load. */
export function registerResourceModule(pkg: string, mod: string, module: ResourceModule): void {
  modules.add(`${pkg}:${mod}`, module);
}

/** Offers a package's provider class. Provider packages call this when they load. */
export function registerResourcePackage(pkg: string, resourcePackage: ResourcePackage): void {
  packages.add(pkg, resourcePackage);
}

/** The newest loaded module that is compatible with `version`. */
export function getResourceModule(pkg: string, mod: string, version: string | undefined): ResourceModule | undefined {
  return modules.best(`${pkg}:${mod}`, version);
}

/** The newest loaded package that is compatible with `version`. */
export function getResourcePackage(pkg: string, version: string | undefined): ResourcePackage | undefined {
  return packages.best(pkg, version);
}

/** @internal An object for a resource, if a loaded package has a class for it. */
export function construct(urn: string, version: string | undefined): Resource | undefined {
  const { type, name } = parseUrn(urn);
  const [pkg, mod = "", member = ""] = type.split(":");
  return pkg === "pulumi" && mod === "providers"
    ? getResourcePackage(member, version)?.constructProvider(name, type, urn)
    : getResourceModule(pkg, mod, version)?.construct(name, type, urn);
}
