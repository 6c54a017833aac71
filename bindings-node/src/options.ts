import {
  type ComponentResourceOptions,
  type CustomResourceOptions,
  OPTIONS,
  type ResourceOptions,
} from "./generated-options";
import { hookNames } from "./hooks";
import { isOutput } from "./lifting";
import { warn } from "./log";
import { addon } from "./native";
import { output } from "./output";
import type { ProviderResource } from "./resource";
import type { Session } from "./session";

type Options = Record<string, any>;

function specOf(name: string): (typeof OPTIONS)[keyof typeof OPTIONS] | undefined {
  return Object.hasOwn(OPTIONS, name) ? OPTIONS[name as keyof typeof OPTIONS] : undefined;
}

function asList(value: unknown): unknown[] {
  return value == null ? [] : Array.isArray(value) ? value : [value];
}

/** @internal Joins two values if either is a list, and otherwise takes the later. Waits for promises and outputs. */
export function merge(earlier: any, later: any, alwaysList: boolean): any {
  if (earlier instanceof Promise || isOutput(earlier)) {
    return output(earlier as any).apply((value) => merge(value, later, alwaysList));
  }
  if (later instanceof Promise || isOutput(later)) {
    return output(later as any).apply((value) => merge(earlier, value, alwaysList));
  }
  return alwaysList || Array.isArray(earlier) || Array.isArray(later) ? [...asList(earlier), ...asList(later)] : later;
}

/** @internal Turns a map of providers into a list. */
export function expandProviders(options: ComponentResourceOptions): void {
  const { providers } = options;
  if (!providers || Array.isArray(providers)) return;
  for (const [key, provider] of Object.entries(providers)) {
    const served = provider.getPackage();
    if (key !== served) void warn(`The providers option has a provider for ${served} under the key ${key}`);
  }
  options.providers = Object.values(providers);
}

function byPackage(providers: ProviderResource[]): Record<string, ProviderResource> | undefined {
  return providers.length > 0 ? Object.fromEntries(providers.map((one) => [one.getPackage(), one])) : undefined;
}

function perEvent(earlier: Options | undefined, later: Options | undefined): Options | undefined {
  const events = Object.entries(later ?? {}).filter(([, hooks]) => hooks);
  if (events.length === 0) return earlier;
  return { ...earlier, ...Object.fromEntries(events.map(([on, hooks]) => [on, merge(earlier?.[on], hooks, false)])) };
}

/**
 * Lays `opts2` over `opts1`, and changes neither. Lists are joined, providers are merged by package and hooks by
 * event. For any other option the later value wins, even an explicit `undefined`.
 */
export function mergeOptions(opts1?: CustomResourceOptions, opts2?: CustomResourceOptions): CustomResourceOptions;
/** The same, for a component's options. */
export function mergeOptions(
  opts1?: ComponentResourceOptions,
  opts2?: ComponentResourceOptions,
): ComponentResourceOptions;
/** The same, for any resource's options. */
export function mergeOptions(opts1?: ResourceOptions, opts2?: ResourceOptions): ResourceOptions;
export function mergeOptions(opts1?: Options, opts2?: Options): Options {
  const merged = { ...opts1 };
  const later = { ...opts2 };
  expandProviders(merged);
  expandProviders(later);
  for (const name of Object.keys(later)) {
    const spec = specOf(name);
    const isList = spec?.kind === "Dependencies" || (spec?.merge === "Append" && merged[name] && later[name]);
    merged[name] =
      spec?.merge === "PerEvent" ? perEvent(merged[name], later[name]) : merge(merged[name], later[name], isList);
  }
  if (merged.providers) merged.providers = byPackage(merged.providers);
  return merged;
}

const ALIAS_PARTS = ["name", "type", "parent", "stack", "project"];

/** The official SDK ignores whatever else an alias has, so that is only worth a warning. */
function withoutStrayParts(alias: any, onStray: (part: string) => void): unknown {
  if (typeof alias !== "object" || alias === null || isOutput(alias)) return alias;
  const strays = Object.keys(alias).filter((part) => !ALIAS_PARTS.includes(part));
  if (strays.length === 0) return alias;
  strays.forEach(onStray);
  return Object.fromEntries(Object.entries(alias).filter(([part]) => !strays.includes(part)));
}

/** The options that the core takes when a resource is declared, or never. */
const DECLARED = new Set(["parent", "provider", "providers", "descendants", "transformations"]);

/**
 * @internal The options as the core takes them, with numbers for transforms and names for hooks.
 * @param hookPrefix Starts the names of hooks that were given as bare functions.
 */
export function wireOptions(session: Session, opts: Options, hookPrefix: string, skipped = DECLARED): Options {
  const wire: Options = {};
  for (const name of Object.keys(opts)) {
    // For this one option the official SDK takes null for false, which is not the same as unset.
    const value = name === "deleteBeforeReplace" && opts[name] === null ? false : opts[name];
    const kind = specOf(name)?.kind;
    // Programs write `condition && value`.
    const isUnset = kind === "Flag" || kind === "Value" ? value == null : !value;
    if (isUnset || skipped.has(name)) continue;
    switch (kind) {
      case undefined:
        // The core warns about the name. The value could be anything, and must not be waited for.
        wire[name] = true;
        break;
      case "Transforms":
        wire[name] = asList(value).map((one) =>
          typeof one === "function" ? session.callbacks.push(one as any) - 1 : "?",
        );
        break;
      case "Aliases":
        wire[name] = asList(value)
          .filter((alias, at, all) => typeof alias !== "string" || all.indexOf(alias) === at)
          .map((alias) => withoutStrayParts(alias, (part) => (wire[`${name}.${part}`] = true)));
        break;
      case "Hooks":
        wire[name] = hookNames(value, hookPrefix);
        break;
      case "Providers":
        wire[name] = Array.isArray(value) ? byPackage(value) : value;
        break;
      default:
        wire[name] = value;
    }
  }
  return wire;
}

/**
 * Spells a property path for `ignoreChanges` and its kin, with quotes where a key needs them.
 *
 * ```ts
 * path("metadata", "labels", "app.example/tier"); // metadata.labels["app.example/tier"]
 * path("rules", "*", "ports", 0);
 * ```
 *
 * @param segments Keys, list indexes, and `"*"` for every key or index.
 */
export function path(...segments: (string | number)[]): string {
  const valid = (segment: unknown) =>
    typeof segment === "string" || (Number.isSafeInteger(segment) && Number(segment) >= 0);
  if (!segments.every(valid)) throw new TypeError("path expected strings and list indexes");
  return addon.spellPath(segments);
}
