// Options on their way to the core, with numbers for functions and names for hooks, and back again for transforms.

import { Members } from "../run/newer";
import { read } from "../run/reading";
import type { Run } from "../run/run";
import { Fields } from "../values/encoder";
import { isOutput } from "../values/markers";
import type { Answer, InvokeCall, Position, ResourceCall, Ticket } from "../values/native";
import { Before } from "./edits";
import { OPTION_KINDS } from "./generated-options";
import { EVENTS, hookNames, knownHook } from "./hooks";
import { serveMigration } from "./migrations";
import { asList } from "./options";
import { deserializeProperty, mapValues, propertiesOf } from "./received";
import { standIns } from "./registry";
import type { InvokeTransform, ResourceTransform } from "./transforms";

type Options = Record<string, any>;

/** The options that the core takes when a resource is declared, or never. */
export const DECLARED = ["parent", "provider", "providers", "descendants", "transformations"];

const OPTIONS = new Members("resource", "\\w*ResourceOptions", [...OPTION_KINDS.keys()]);
const ALIAS = new Members("resource", "Alias", ["name", "type", "parent", "stack", "project"]);
const TIMEOUTS = new Members("resource", "CustomTimeouts", ["create", "update", "delete", "read"]);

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
export function wireOptions(run: Run, opts: Options, hookPrefix: string, skipped: Set<string>): Fields {
  const wire: Options = {};
  for (const name of Object.keys(opts))
    if (!skipped.has(name)) wire[name] = wireOption(run, name, opts[name], hookPrefix);
  return new Fields(wire, "option");
}

function alias(described: string | Options): unknown {
  if (typeof described === "string") return described;
  const parent = described.parent ? standIns.resource(described.parent) : undefined;
  return { name: "", type: "", project: "", stack: "", ...described, parent };
}

/** Turns options as the core describes them into the objects that a program writes. */
export function hostOptions(json: string): Options {
  return mapValues(JSON.parse(json), (value, name) => {
    switch (OPTION_KINDS.get(name)) {
      case "Resource":
        return standIns.resource(value);
      case "Resources":
      case "Dependencies":
        return value.map(standIns.resource);
      case "Provider":
        return standIns.provider(value);
      case "Providers":
        return mapValues(value, standIns.provider);
      case "Aliases":
        return value.map(alias);
      case "Hooks":
        return mapValues(value, (names: string[], event) => names.map((name) => knownHook(name, event)));
      default:
        return deserializeProperty(value);
    }
  });
}

/**
 * What an official transform sees for options that are unset. It usually hands them back, and so sets them. That is why
 * `deleteBeforeReplace` is not among them: false would overrule a provider that has to delete first.
 */
function transformDefaults(custom: boolean): Options {
  return {
    ...(custom ? { additionalSecretOutputs: [], import: "" } : { providers: {} }),
    ...{ aliases: [], dependsOn: [], replaceWith: [], ignoreChanges: [], replaceOnChanges: [] },
    ...{ protect: false, retainOnDelete: false },
  };
}

/** The official SDK sends the engine neither of these. The core warns about any other option that can't take effect. */
const NOT_RETURNED = ["providers", "transformations"];

/** @param position Where the transform is defined. */
function transformed(
  run: Run,
  inputs: object | undefined,
  opts: Options | undefined,
  name: string,
  skipped: string[],
  position?: Position,
  ticket?: Ticket,
): Promise<Answer> {
  if (opts) checkOptions(opts);
  const options = opts && wireOptions(run, opts, name, new Set(skipped));
  const parts = [new Fields(inputs ?? {}, "input"), options];
  const answer = (parts: string): Answer => ({ kind: "Transformed", parts, position });
  return read(run, `what a transform made of "${name}"`, parts, answer, ticket);
}

export async function serveTransform(
  run: Run,
  transform: ResourceTransform,
  call: ResourceCall,
  ticket: Ticket,
): Promise<Answer> {
  const { token: type, name, custom } = call;
  const opts = { ...transformDefaults(custom), ...hostOptions(call.options) };
  const before = new Before(opts);
  const result = await transform({ custom, type, name, props: propertiesOf(call.inputs), opts });
  if (!result) return { kind: "Done" };
  const skipped = before.isSame(result.opts ?? {}, "parent") ? [...NOT_RETURNED, "parent"] : NOT_RETURNED;
  return transformed(run, result.props, result.opts, name, skipped, before.blame(transform, result.opts ?? {}), ticket);
}

export async function serveInvokeTransform(run: Run, transform: InvokeTransform, call: InvokeCall): Promise<Answer> {
  const result = await transform({
    token: call.token,
    args: propertiesOf(call.inputs),
    opts: hostOptions(call.options),
  });
  return result
    ? transformed(run, result.args, result.opts, call.token, [...NOT_RETURNED, "parent"])
    : { kind: "Done" };
}
