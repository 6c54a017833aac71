// Converts options for the core, with ids for functions and names for hooks, and back again for transforms and mocks.

import { KnownMembers } from "../run/newer";
import { read } from "../run/reading";
import type { Run } from "../run/run";
import { Entries } from "../values/encoder";
import { ALIAS_PARTS, TIMEOUT_PARTS } from "../values/generated-constants";
import { isOutput } from "../values/markers";
import type { Answer, InvokeCall, Position, ResourceCall, Ticket } from "../values/native";
import { OptionsSnapshot } from "./edits";
import { OPTION_KINDS } from "./generated-options";
import { EVENTS, hookNames, registeredHook } from "./hooks";
import { serveMigration } from "./migrations";
import { asList } from "./options";
import { deserializeProperty, mapValues, propertiesOf } from "./received";
import { references } from "./registry";
import type { InvokeTransform, ResourceTransform } from "./transforms";

type Options = Record<string, any>;

/** The options that the core takes when a resource is declared, or never. */
export const DECLARED = ["parent", "provider", "providers", "descendants", "transformations"];

const OPTIONS = new KnownMembers("resource", "\\w*ResourceOptions", [...OPTION_KINDS.keys()]);
const ALIAS = new KnownMembers("resource", "Alias", ALIAS_PARTS);
const TIMEOUTS = new KnownMembers("resource", "CustomTimeouts", TIMEOUT_PARTS);

/** Throws if an option, or a part of one, belongs to a newer SDK. */
export function checkOptions(opts: Options): void {
  OPTIONS.check(opts);
  TIMEOUTS.check(opts.customTimeouts);
  EVENTS.check(opts.hooks);
  if (Array.isArray(opts.aliases)) for (const alias of opts.aliases) if (!isOutput(alias)) ALIAS.check(alias);
}

function wireOption(run: Run, name: string, value: any, hookPrefix: string): unknown {
  const kind = OPTION_KINDS.get(name);
  // For this one option the official SDK takes null for false, which is not the same as unset.
  if (value === null && name === "deleteBeforeReplace") return false;
  // The core reports an unknown name. Its value could be anything, and must not be waited for.
  if (!kind) return value == null ? undefined : true;
  if (!value) return kind === "Id" ? undefined : value;
  switch (kind) {
    case "Transforms":
    case "Migrations": {
      const serve = kind === "Transforms" ? serveTransform : serveMigration;
      return asList(value).map((one) => (typeof one === "function" ? run.callback<any>(one, serve) : "?"));
    }
    case "Hooks":
      return run.enter(() => hookNames(value, hookPrefix));
    default:
      return value;
  }
}

/** @param hookPrefix Starts the names of hooks that were given as bare functions. */
export function wireOptions(run: Run, opts: Options, hookPrefix: string, skipped: Set<string>): Entries {
  const wire: Options = {};
  for (const name of Object.keys(opts))
    if (!skipped.has(name)) wire[name] = wireOption(run, name, opts[name], hookPrefix);
  return new Entries(wire, "option");
}

function alias(described: string | Options): unknown {
  if (typeof described === "string") return described;
  const parent = described.parent ? references.resource(described.parent) : undefined;
  return { name: "", type: "", project: "", stack: "", ...described, parent };
}

/** Turns options as the core describes them into the objects that a program writes. */
export function reviveOptions(json: string): Options {
  return mapValues(JSON.parse(json), (value, name) => {
    switch (OPTION_KINDS.get(name)) {
      case "Resource":
        return references.resource(value);
      case "Resources":
      case "Dependencies":
        return value.map(references.resource);
      case "Provider":
        return references.provider(value);
      case "Providers":
        return mapValues(value, references.provider);
      case "Aliases":
        return value.map(alias);
      case "Hooks":
        return mapValues(value, (names: string[], event) => names.map((name) => registeredHook(name, event)));
      default:
        return deserializeProperty(value);
    }
  });
}

/**
 * The values that the official SDK shows a transform for unset options. A transform usually returns them, and so sets
 * them. `deleteBeforeReplace` is left out, because false would overrule a provider that has to delete first.
 */
function transformDefaults(custom: boolean): Options {
  return {
    ...(custom ? { additionalSecretOutputs: [], import: "" } : { providers: {} }),
    ...{ aliases: [], dependsOn: [], replaceWith: [], ignoreChanges: [], replaceOnChanges: [] },
    ...{ protect: false, retainOnDelete: false },
  };
}

/** The official SDK ignores these in a transform's result. The core warns about any other ineffective option. */
const NOT_RETURNED = ["providers", "transformations"];

/** Reads a transform's result. `position` is where the transform is defined. */
function transformed(
  run: Run,
  { props, opts }: { props?: object; opts?: Options },
  name: string,
  keepsParent: boolean,
  position?: Position,
  ticket?: Ticket,
): Promise<Answer> {
  if (opts) checkOptions(opts);
  const options =
    opts && wireOptions(run, opts, name, new Set(keepsParent ? [...NOT_RETURNED, "parent"] : NOT_RETURNED));
  const parts = [new Entries(props ?? {}, "input"), options];
  const answer = (parts: string): Answer => ({ kind: "Transformed", parts, position });
  return read(run, `the result of a transform for "${name}"`, parts, answer, ticket);
}

export async function serveTransform(
  run: Run,
  transform: ResourceTransform,
  call: ResourceCall,
  ticket: Ticket,
): Promise<Answer> {
  const { token: type, name, custom } = call;
  const opts = { ...transformDefaults(custom), ...reviveOptions(call.options) };
  const before = new OptionsSnapshot(opts);
  const result = await transform({ custom, type, name, props: propertiesOf(call.inputs), opts });
  if (!result) return { kind: "Done" };
  const position = before.positionIfSuspect(transform, result.opts ?? {});
  return transformed(run, result, name, before.isSame(result.opts ?? {}, "parent"), position, ticket);
}

export async function serveInvokeTransform(run: Run, transform: InvokeTransform, call: InvokeCall): Promise<Answer> {
  const { token, inputs, options } = call;
  const result = await transform({ token, args: propertiesOf(inputs), opts: reviveOptions(options) });
  return result ? transformed(run, { props: result.args, opts: result.opts }, token, true) : { kind: "Done" };
}
