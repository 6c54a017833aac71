import type { ComponentResourceOptions, CustomResourceOptions } from "../api/generated-options";
import { propertiesOf } from "../api/received";
import type { InvokeTransform, ResourceTransform } from "../api/transforms";
import { reviveOptions } from "../api/wire-options";
import { InProcessRun } from "../run/in-process";
import { read } from "../run/reading";
import { Run } from "../run/run";
import { fromEnvironment, plainKeys } from "../run/settings";
import { Entries } from "../values/encoder";
import { ownError } from "../values/errors";
import type { Answer, InvokeCall, ResourceCall } from "../values/native";

/** A resource that is registered or read under mocks. */
export interface MockResourceArgs {
  /** Its type. */
  type: string;
  /** Its name. */
  name: string;
  /** Its inputs. Read a secret one with {@link unwrapRpcSecret}. */
  inputs: any;
  /** The reference of its provider, or empty for the default one. */
  provider?: string;
  /** Whether a provider manages it. */
  custom?: boolean;
  /** The id by which it is read or imported, or empty. */
  id?: string;
  /** Its own transforms, which are not run. */
  transforms?: ResourceTransform[];
  /**
   * Its options as the engine would get them: after transformations and inheritance, with paths repaired and
   * components in `dependsOn` expanded. Other resources are given as objects that have only a `urn`.
   */
  readonly opts?: CustomResourceOptions & ComponentResourceOptions;
}

/** What a mocked provider made. */
export type MockResourceResult = {
  /** The resource's id. */
  id: string | undefined;
  /** Its outputs. */
  state: Record<string, any>;
};

/** A function or method that is called under mocks. */
export interface MockCallArgs {
  /** Its token. */
  token: string;
  /** Its arguments. */
  inputs: any;
  /** The reference of its provider, or empty for the default one. */
  provider?: string;
}

/** What a mocked function returns. */
export type MockCallResult = Record<string, any>;

/** Replaces the engine and every provider in a unit test. */
export interface Mocks {
  /** Answers a function or a method. */
  call(args: MockCallArgs): MockCallResult | Promise<MockCallResult>;
  /** Answers for a resource. */
  newResource(args: MockResourceArgs): MockResourceResult | Promise<MockResourceResult>;
  /** Called for each stack transform that is registered. The transform is not run. */
  registerTransform?(transform: ResourceTransform): void;
  /** Called for each invoke transform that is registered. The transform is not run. */
  registerInvokeTransform?(transform: InvokeTransform): void;
}

async function serve(run: Run, mocks: Mocks, call: ResourceCall | InvokeCall): Promise<Answer> {
  const [inputs, options] = [propertiesOf(call.inputs), JSON.parse(call.options)];
  const { token } = call;
  const provider = options.provider ?? "";
  if (call.kind === "Invoke") {
    const values = new Entries((await mocks.call({ token, inputs, provider })) ?? {}, "output");
    return read(run, `the mock of ${token}`, [values], (parts): Answer => ({ kind: "Returned", parts }));
  }
  const { name, custom } = call;
  const transforms = Array.from(call.transforms, (one) => run.callbacks[one].target);
  const opts = { ...reviveOptions(call.options), ...(transforms.length > 0 && { transforms }) };
  const args = { type: token, name, inputs, provider, custom, id: options.id ?? options.import ?? "" };
  // Existing tests compare the whole argument, so `opts` and an empty `transforms` are not enumerable.
  Object.defineProperty(args, "opts", { value: opts });
  Object.defineProperty(args, "transforms", { value: transforms, enumerable: transforms.length > 0 });
  const result = await mocks.newResource(args);
  if (!result) throw new Error("the mock newResource returned nothing; return { id, state }");
  const id = typeof result.id === "number" ? String(result.id) : result.id;
  const parts = [id, new Entries(result.state ?? {}, "output")];
  return read(run, `the mock of "${name}"`, parts, (parts): Answer => ({ kind: "Mocked", parts }));
}

/** The run that {@link withMocks} makes. */
export interface MockOptions {
  /** The project's name. The default is `project`. */
  project?: string;
  /** The stack's name. The default is `stack`. */
  stack?: string;
  /** Whether it is a preview. */
  preview?: boolean;
  /** The organization's name. */
  organization?: string;
  /** Configuration, by `namespace:key`. */
  config?: Record<string, string>;
}

/**
 * Calls `test` in a run of its own that `mocks` answer. Nothing outside `test` sees that run, so such tests can run
 * side by side.
 *
 * @returns What `test` returns, once every resource is registered, those of its `apply` callbacks and timers too. It
 * rejects with the run's first failure.
 */
export async function withMocks<T>(mocks: Mocks, test: () => T, options: MockOptions = {}): Promise<Awaited<T>> {
  const { project = "project", stack = "stack", preview = false, organization, config = {} } = options;
  const settings = { ...fromEnvironment({}), project, stack, organization, dryRun: preview, config: plainKeys(config) };
  const run = new Run({ mocks: { target: mocks, serve } }, settings);
  const { report } = run;
  const inProcess: InProcessRun = new InProcessRun(run, (error) => inProcess.abort(error));
  let result: Awaited<T> | undefined;
  await inProcess.settle(async () => {
    const done = run.expect("the test's function");
    result = await test();
    done();
  });
  run.report = report;
  for (const error of inProcess.errors) throw error;
  return result as Awaited<T>;
}

/** Starts a new default run that `mocks` answer. It takes effect immediately. */
export function setMocks(
  mocks: Mocks,
  project?: string,
  stack?: string,
  preview?: boolean,
  organization?: string,
): Promise<void> {
  const { isDefault, deploys, settings } = Run.current();
  // The resources that follow would be missing from the deployment, and the engine would delete them.
  if (deploys || !isDefault)
    throw ownError("invalid-use", "setMocks can't take over a run that is under way; call it outside");
  const names = { project: project || settings.project || "project", stack: stack || settings.stack || "stack" };
  new Run(
    { mocks: { target: mocks, serve } },
    { ...settings, ...names, dryRun: Boolean(preview), organization },
  ).makeDefault();
  return Promise.resolve();
}
