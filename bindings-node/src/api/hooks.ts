import { AsyncLocalStorage } from "node:async_hooks";

import { checkArguments, KnownMembers } from "../run/newer";
import { Run } from "../run/run";
import { HOOK_EVENTS } from "../values/generated-constants";
import { addon, type Answer, type HookCall, type StackCallback } from "../values/native";
import { isRpcSecret } from "../values/wire";
import { info } from "./log";
import { secret } from "./output";
import { deserializeProperty, mapValues } from "./received";
import type { ID, URN } from "./resource";

/** A resource hook's arguments. A secret property is given as a secret output. */
export interface ResourceHookArgs {
  /** The resource's URN. */
  urn: URN;
  /** Its id, or empty before it is created. */
  id: ID;
  /** Its name. */
  name: string;
  /** Its type. */
  type: string;
  /** The inputs after the operation. */
  newInputs?: Record<string, any>;
  /** The inputs before the operation. */
  oldInputs?: Record<string, any>;
  /** The outputs after the operation. */
  newOutputs?: Record<string, any>;
  /** The outputs before the operation. */
  oldOutputs?: Record<string, any>;
}

/** An error hook's arguments. */
export interface ErrorHookArgs extends Omit<ResourceHookArgs, "newOutputs"> {
  /** `create`, `update` or `delete`. */
  failedOperation: string;
  /** The error of each attempt so far, the latest first. */
  errors: string[];
}

/** Runs before or after an operation. If it throws before one, the operation doesn't happen. */
export type ResourceHookFunction = (args: ResourceHookArgs) => void | Promise<void>;

/** Runs when an operation has failed, and says whether to try again. */
export type ErrorHookFunction = (args: ErrorHookArgs) => boolean | Promise<boolean>;

/** When a hook runs, and what its failure means. */
export interface ResourceHookOptions {
  /** Whether it runs in previews too. */
  onDryRun?: boolean;
  /** Whether its failure is only a warning. */
  ignoreErrors?: boolean;
}

/** A resource's hooks. Those for deletion need names, because they run when the resource has left the program. */
export interface ResourceHookBinding {
  /** Run before it is created. */
  beforeCreate?: (ResourceHookFunction | ResourceHook)[];
  /** Run after it is created. */
  afterCreate?: (ResourceHookFunction | ResourceHook)[];
  /** Run before it is updated. */
  beforeUpdate?: (ResourceHookFunction | ResourceHook)[];
  /** Run after it is updated. */
  afterUpdate?: (ResourceHookFunction | ResourceHook)[];
  /** Run before it is deleted. */
  beforeDelete?: ResourceHook[];
  /** Run after it is deleted. */
  afterDelete?: ResourceHook[];
  /** Run when an operation on it fails. */
  onError?: ErrorHook[];
}

/** A named function that the engine calls around operations on the resources that list it. */
export class ResourceHook {
  /** @internal */
  readonly __pulumiResourceHook = true;
  /** @internal */
  readonly __registered: Promise<void>;

  constructor(
    /** The name under which the state remembers it. */
    public name: string,
    /** The function. */
    public callback: ResourceHookFunction,
    /** When it runs. */
    public opts?: ResourceHookOptions,
  ) {
    checkArguments("resource", "ResourceHook", arguments, 3);
    this.__registered = registerResourceHook(this);
  }

  /** Whether `obj` is a resource hook. */
  static isInstance(obj: any): obj is ResourceHook {
    return obj?.__pulumiResourceHook === true;
  }
}

/** A named function that the engine calls when an operation fails on a resource that lists it. */
export class ErrorHook {
  /** @internal */
  readonly __pulumiErrorHook = true;
  /** @internal */
  readonly __registered: Promise<void>;

  constructor(
    /** The name under which the state remembers it. */
    public name: string,
    /** The function. */
    public callback: ErrorHookFunction,
  ) {
    checkArguments("resource", "ErrorHook", arguments, 2);
    this.__registered = registerErrorHook(this);
  }

  /** Whether `obj` is an error hook. */
  static isInstance(obj: any): obj is ErrorHook {
    return obj?.__pulumiErrorHook === true;
  }
}

/** @internal */
export const EVENTS = new KnownMembers("resource", "ResourceHookBinding", HOOK_EVENTS);
const HOOK_OPTIONS = new KnownMembers("resource", "ResourceHookOptions", ["onDryRun", "ignoreErrors"]);

function hookProperty(wire: unknown): unknown {
  const value = deserializeProperty(wire, true);
  return isRpcSecret(value) ? secret(value.value) : value;
}

const inHook = new AsyncLocalStorage<true>();

/** @internal Whether the calling code runs in a hook, or was started by one. */
export function isInHook(): boolean {
  return inHook.getStore() === true;
}

async function serve(_: Run, hook: ResourceHook | ErrorHook, call: HookCall): Promise<Answer> {
  const { urn, id, name, token: type, failedOperation } = call;
  const states = mapValues(JSON.parse(call.states), (state) => mapValues(state, hookProperty));
  const args: any = { urn, id, name, type, ...states };
  const callHook = (args: any) => inHook.run(true, () => hook.callback(args));
  try {
    if (failedOperation == null) return (await callHook(args), { kind: "Done" });
    return { kind: "Retry", retry: Boolean(await callHook({ ...args, failedOperation, errors: [...call.errors] })) };
  } catch (error: any) {
    // The engine reports the message, as an error or a warning. Only the stack trace is logged here.
    void info(
      `A hook of resource "${addon.escape(name)}" failed:\n${addon.escape(String(error?.stack ?? error), true)}`,
    );
    return { kind: "Failed", message: String(error?.message ?? error) };
  }
}

function announce(hook: ResourceHook | ErrorHook, what: StackCallback): Promise<void> {
  const run = Run.forRequest();
  return run.done(run.native.registerCallback(what, run.callback(hook, serve)));
}

/** Tells the engine about a hook. The hook's constructor does this. */
export function registerResourceHook(hook: ResourceHook): Promise<void> {
  HOOK_OPTIONS.check(hook.opts);
  const [onDryRun, ignoreErrors] = [hook.opts?.onDryRun, hook.opts?.ignoreErrors].map(Boolean);
  return announce(hook, { kind: "Hook", name: hook.name, onDryRun, ignoreErrors });
}

/** Tells the engine about an error hook. The hook's constructor does this. */
export function registerErrorHook(hook: ErrorHook): Promise<void> {
  return announce(hook, { kind: "ErrorHook", name: hook.name });
}

/** @internal An object for a hook that is already registered under `name`. */
export function registeredHook(name: string, event: string): object {
  const marker = event === "onError" ? "__pulumiErrorHook" : "__pulumiResourceHook";
  return { [marker]: true, name, callback: () => false, __registered: Promise.resolve() };
}

/** @internal The hooks' names. A plain function is registered under a generated name. The core refuses the rest. */
export function hookNames(binding: ResourceHookBinding, prefix: string): unknown {
  if (typeof binding !== "object" || Array.isArray(binding)) return binding;
  const nameOf = (hook: any, event: string, index: number) => {
    if (typeof hook === "function") return new ResourceHook(addon.hookName(prefix, event, index), hook).name;
    return ResourceHook.isInstance(hook) || ErrorHook.isInstance(hook) ? hook.name : false;
  };
  const named = Object.entries(binding).map(([event, hooks]) => [
    event,
    [hooks ?? []].flat().map((hook, index) => nameOf(hook, event, index)),
  ]);
  return Object.fromEntries(named);
}
