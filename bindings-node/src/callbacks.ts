// Runs the program's transforms, hooks and mocks for the core.

import { encode, Fields } from "./encoder";
import { OPTIONS } from "./generated-options";
import { warn } from "./log";
import type { Callback, Ticket, Verdict } from "./native";
import { wireOptions } from "./options";
import { secret } from "./output";
import { DependencyProviderResource, DependencyResource } from "./resource";
import type { MockResourceArgs } from "./runtime/mocks";
import { isRpcSecret, revive, unwrapRpcSecret } from "./runtime/rpc";
import type { Session } from "./session";

type Answer = [Verdict, ...unknown[]];
type Options = Record<string, any>;

function mapValues(fields: Options, convert: (value: any, key: string) => unknown): Options {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, convert(value, key)]));
}

/** Properties as callbacks get them: a secret one keeps its wire form. */
function received(fields: Options, keepUnknowns: boolean): Options {
  return mapValues(fields, (value) => revive(value, keepUnknowns));
}

const resource = (urn: string) => new DependencyResource(urn);
const provider = (reference: string) => new DependencyProviderResource(reference);

function alias(described: string | Options): unknown {
  if (typeof described === "string") return described;
  const parent = described.parent ? resource(described.parent) : undefined;
  return { name: "", type: "", project: "", stack: "", ...described, parent };
}

/** Stands for a hook that the engine knows by name already. */
function hook(name: string, event: string): object {
  const marker = event === "onError" ? "__pulumiErrorHook" : "__pulumiResourceHook";
  return { [marker]: true, name, callback: () => false, __registered: Promise.resolve() };
}

/** Turns options as the core describes them into the objects that a program writes. */
function hostOptions(described: Options): Options {
  return mapValues(described, (value, name) => {
    switch (OPTIONS[name as keyof typeof OPTIONS].kind) {
      case "Resource":
        return resource(value);
      case "Resources":
      case "Dependencies":
        return value.map(resource);
      case "Provider":
        return provider(value);
      case "Providers":
        return mapValues(value, provider);
      case "Aliases":
        return value.map(alias);
      case "Hooks":
        return mapValues(value, (names: string[], event) => names.map((name) => hook(name, event)));
      default:
        return revive(value, false);
    }
  });
}

/** What an official transform sees for options that are unset. It usually hands them back, and so sets them. */
function transformDefaults(custom: boolean): Options {
  return {
    ...(custom ? { deleteBeforeReplace: false, additionalSecretOutputs: [], import: "" } : { providers: {} }),
    ...{ aliases: [], dependsOn: [], replaceWith: [], ignoreChanges: [], replaceOnChanges: [] },
    ...{ protect: false, retainOnDelete: false },
  };
}

/** The engine takes no parent from a transform, and the official SDK sends it no providers. */
const NOT_RETURNED = new Set(["parent", "providers", "transformations", "transforms", "descendants"]);

function transformed(session: Session, inputs: unknown, opts: Options | undefined, name: string): Answer {
  const options = opts && new Fields(wireOptions(session, opts, name, NOT_RETURNED));
  return ["transformed", new Fields(inputs ?? {}), options];
}

function hookArgs({ states, ...facts }: Options): Options {
  const asOutput = (value: unknown) => (isRpcSecret(value) ? secret(unwrapRpcSecret(value)) : value);
  return { ...facts, ...mapValues(states, (state) => mapValues(received(state, true), asOutput)) };
}

async function run(session: Session, { role, function: index, args }: Callback): Promise<Answer> {
  const callback = session.callbacks[index];
  const { type, name, custom, token, options } = args;
  const inputs = received(args.inputs ?? {}, session.dryRun);
  switch (role) {
    case "transform": {
      const opts = { ...transformDefaults(custom), ...hostOptions(options) };
      const result = await callback({ custom, type, name, props: inputs, opts });
      return result ? transformed(session, result.props, result.opts, name) : ["done"];
    }
    case "invokeTransform": {
      const result = await callback({ token, args: inputs, opts: hostOptions(options) });
      return result ? transformed(session, result.args, result.opts, token) : ["done"];
    }
    case "hook":
      await callback(hookArgs(args));
      return ["done"];
    case "errorHook":
      return ["retry", Boolean(await callback(hookArgs(args)))];
    case "mockResource": {
      const opts = hostOptions(options);
      if (args.transforms.length > 0) opts.transforms = args.transforms.map((one: number) => session.callbacks[one]);
      const [id, provider] = [options.id ?? options.import ?? "", options.provider ?? ""];
      const request: MockResourceArgs = { type, name, inputs, provider, custom, id };
      // Existing tests compare the whole argument, so the addition is not enumerable.
      Object.defineProperty(request, "opts", { value: opts });
      const result = await session.mocks?.newResource(request);
      if (!result) throw new Error("the mock newResource returned nothing; return { id, state }");
      return ["mocked", typeof result.id === "number" ? String(result.id) : result.id, new Fields(result.state ?? {})];
    }
    case "mockCall":
      return [
        "returned",
        new Fields((await session.mocks?.call({ token, inputs, provider: options.provider ?? "" })) ?? {}),
      ];
  }
}

/** Answers one call, exactly once. */
export function serve(session: Session, ticket: Ticket, callback: Callback): void {
  const answer = ([verdict, ...content]: Answer) => {
    const send = (text: string) => {
      session.native.answer(ticket, verdict, text);
      session.expectEvents();
    };
    encode(session, content, send, fail);
  };
  const fail = (error: any) => {
    const trace = String(error?.stack ?? error);
    // The engine puts a hook's message into a sentence of its own, so the trace goes to the log.
    const isHook = callback.role === "hook" || callback.role === "errorHook";
    if (isHook) void warn(`A hook of resource "${callback.args.name}" failed:\n${trace}`);
    answer(["failed", isHook ? String(error?.message ?? error) : trace]);
  };
  run(session, callback).then(answer, fail);
}
