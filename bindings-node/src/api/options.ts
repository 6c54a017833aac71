import { callerOf } from "../run/positions";
import { Run } from "../run/run";
import { isOutput } from "../values/markers";
import { addon, Held, MergeStep } from "../values/native";
import type { ComponentResourceOptions, CustomResourceOptions, ResourceOptions } from "./generated-options";
import { output } from "./output";
import type { ProviderResource } from "./resource";

type Options = Record<string, any>;

/** @internal */
export function asList(value: unknown): unknown[] {
  return value == null ? [] : Array.isArray(value) ? value : [value];
}

function held(value: unknown): Held {
  return Array.isArray(value) ? Held.List : value ? Held.Single : Held.Nothing;
}

/** Merges two values of one option as the core decides, once promises and outputs have resolved. */
function combine(name: string, earlier: any, later: any): any {
  if (earlier instanceof Promise || isOutput(earlier))
    return output<any>(earlier).apply((it) => combine(name, it, later));
  if (later instanceof Promise || isOutput(later)) return output<any>(later).apply((it) => combine(name, earlier, it));
  switch (addon.mergeStep(name, held(earlier), held(later))) {
    case MergeStep.Keep:
      return earlier;
    case MergeStep.Take:
      return later;
    case MergeStep.PerEvent: {
      const events = Object.entries(later ?? {}).filter(([, hooks]) => hooks);
      const joined = events.map(([on, hooks]) => [on, combine("", earlier?.[on], hooks)]);
      return events.length === 0 ? earlier : { ...earlier, ...Object.fromEntries(joined) };
    }
    default:
      return [...asList(earlier), ...asList(later)];
  }
}

/** @internal Joins two values if either is a list, and otherwise takes the later. Waits for promises and outputs. */
export function merge(earlier: any, later: any, alwaysList: boolean): any {
  return combine(alwaysList ? "dependsOn" : "", earlier, later);
}

/** @internal Turns a map of providers into a list. */
export function expandProviders(options: ComponentResourceOptions): void {
  const { providers } = options;
  if (!providers || Array.isArray(providers)) return;
  for (const [key, provider] of Object.entries(providers)) {
    const served = provider.getPackage();
    if (key === served) continue;
    const text = `the option providers has a provider for ${served} under the key ${key}; it is used for ${served}`;
    Run.current().diagnose("wrong-provider", text, { position: callerOf(expandProviders) });
  }
  options.providers = Object.values(providers);
}

function byPackage(providers: ProviderResource[]): Record<string, ProviderResource> | undefined {
  return providers.length > 0 ? Object.fromEntries(providers.map((one) => [one.getPackage(), one])) : undefined;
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
  for (const name of Object.keys(later)) merged[name] = combine(name, merged[name], later[name]);
  if (merged.providers) merged.providers = byPackage(merged.providers);
  return merged;
}

/**
 * Builds a property path for options such as `ignoreChanges`, with quotes where a key needs them.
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
