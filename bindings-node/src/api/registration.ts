// Declares a resource, reads its inputs and options, and sends them to the core.

import { type Handle, handleOf } from "../run/handle";
import { RequestReader } from "../run/reading";
import type { Run } from "../run/run";
import { Cell } from "../values/cell";
import { Encoder, Entries, LatePart } from "../values/encoder";
import { ownError } from "../values/errors";
import { addon, type Edit, type Inherited, Kind, type Position } from "../values/native";
import { cellOf } from "../values/derive";
import { classOf } from "./classes";
import type { ComponentResourceOptions, CustomResourceOptions } from "./generated-options";
import { isInHook } from "./hooks";
import type { Inputs } from "./output-types";
import { Properties } from "./properties";
import type { ProviderResource, Resource } from "./resource";
import { withTokens } from "./rule-types";
import { checkOptions, DECLARED, wireOptions } from "./wire-options";

type Options = ComponentResourceOptions & CustomResourceOptions;

function providerId(run: Run, provider: any): number {
  if (provider?.__pulumiResource === true) return run.idOf(provider);
  throw ownError("invalid-option", `the options provider and providers expected provider resources`, TypeError);
}

function inheritedOptions(run: Run, { provider, providers, protect, descendants }: Options): Inherited | undefined {
  if (!provider && !providers && typeof protect !== "boolean" && !descendants) return undefined;
  const keyed = !Array.isArray(providers);
  const rules = descendants ? new Encoder(run, [withTokens(descendants)]).run() : undefined;
  if (rules instanceof Cell)
    throw ownError("invalid-option", "the option descendants expected plain values", TypeError);
  return {
    provider: provider ? providerId(run, provider) : undefined,
    providers: Object.entries(providers ?? {}).map(([key, one]) => [keyed ? key : undefined, providerId(run, one)]),
    protect: typeof protect === "boolean" ? protect : undefined,
    descendants: rules,
  };
}

const isLocal = (resource: any) => resource.__pulumiComponentResource && !resource.__remote;

/** Options that are read in the constructor, or before the inputs. */
const READ_EARLIER = new Set([...DECLARED, "replaceWith", "dependsOn"]);

/**
 * The rest of the options. The official SDK reads what is inside them last, once the parent, the provider and the
 * dependencies are registered, so a list or a map among them waits for those here too.
 */
class LateOptions extends LatePart {
  /** The resources that are still to be waited for. */
  #awaited?: Resource[];

  constructor(
    readonly handle: Handle,
    readonly resource: Resource,
    readonly opts: Options,
  ) {
    super();
  }

  make(named: object[]): Entries | Cell {
    const { handle, resource, opts } = this;
    const awaited = (this.#awaited ??= this.#prerequisites(named as Resource[]));
    for (; awaited.length > 0; awaited.pop()) {
      const urn = cellOf(awaited[awaited.length - 1].urn);
      if (!urn.settled) return urn;
    }
    const prefix = `${resource.__pulumiType}_${resource.__name}`;
    return wireOptions(handle.run, opts, prefix, READ_EARLIER);
  }

  #prerequisites(named: Resource[]): Resource[] {
    const { handle, resource, opts } = this;
    const parent = resource.__parentResource;
    const mayChange = (name: string) => typeof (opts as any)[name] === "object" && !READ_EARLIER.has(name);
    if (!Object.keys(opts).some(mayChange)) return [];
    // A child with only this option is sent at once, and the core needs the parent's value first to compare them.
    if (opts.deleteBeforeReplace !== undefined && isLocal(resource)) return [];
    // Depending on a local component means depending on its current children, so that must be sent without delay.
    const provider = resource.__providers[resource.__pulumiType.split(":", 1)[0]];
    const all = [parent, "id" in resource && provider, ...(named.some(isLocal) ? [] : named)];
    return all.filter((one): one is Resource => handleOf(one || undefined)?.run === handle.run && one !== resource);
  }
}

export interface Description {
  type: string;
  name: string;
  kind: Kind;
  props: Inputs;
  opts: Options;
  packageRef: Promise<string | undefined> | undefined;
  position: Position | undefined;
  /** What its transformations did. */
  edits: Edit[];
}

const isInput = (key: string) => key !== "id" && key !== "urn";

const PARTS = ["the option `replaceWith`", "the option `dependsOn`", "an input", "an option", "its package"];

/** Reads a declared resource's inputs and options, and registers the resource. */
class Registration extends RequestReader {
  /** @param mayRefer Whether its outputs may refer to other resources even if its inputs don't. */
  constructor(
    parts: unknown[],
    readonly handle: Properties,
    readonly mayRefer: boolean,
  ) {
    super(handle.run, parts);
  }

  get resource(): number {
    return this.handle.id;
  }

  protected describe(field: string | undefined, part: number): string {
    return field ?? PARTS[part];
  }

  protected send(text: string, sawReference: boolean): void {
    const { run, id, failure } = this.handle;
    // A check failed the resource while its inputs were being read.
    if (failure) return;
    run.native.register(id, text, () => classOf(run.resources[id] as Resource) ?? null);
    if (this.mayRefer || sawReference) this.handle.fetchReferences();
  }

  protected fail(error: unknown): void {
    const { run, handle } = this;
    run.expectEvents();
    // The core has already failed a resource that it refused.
    if (run.native.watch(handle.id)) return;
    handle.failure = { error };
    run.native.fail(handle.id, "one of its inputs or options failed");
    if (run.deploys) run.report(error);
  }
}

/** A refused resource would be missing from the stack, so the deployment fails even if the error is caught. */
function declare(run: Run, { type, name, kind, opts, position }: Description, inherited?: Inherited): number {
  try {
    return run.native.declare(type, name, kind, opts.parent ? run.idOf(opts.parent) : undefined, inherited, position);
  } catch (error) {
    const failure = run.errorOf({ message: (error as Error).message, engineGone: false, alreadyReported: false });
    if (run.deploys) run.report(failure);
    throw failure;
  }
}

/** Adds a resource to the run, gives it its outputs, and starts to read its inputs. */
export function register(run: Run, resource: Resource, description: Description): void {
  const { type, name, kind, props, opts, packageRef, edits } = description;
  checkOptions(opts);
  const hasOutputs = kind === Kind.Custom || kind === Kind.Remote || opts.urn !== undefined;
  const names = hasOutputs ? Object.keys(props).filter(isInput) : [];
  const taken = names.find((key) => Object.hasOwn(resource, key));
  if (taken) {
    const problem = `resource "${name}" (${type}) has a property '${taken}' already, so no input can have that name`;
    throw new Error(addon.escape(problem));
  }

  // Nothing may throw between the declaration and the start of the reading, since the run would wait for the resource.
  const inherited = inheritedOptions(run, opts);
  const within = run.within && (run.within.getStore() ?? []).map((source) => run.idOf(source));
  const id = declare(run, description, inherited);
  if (within) run.native.trace(id, within);
  for (const edit of edits) run.native.transformed(id, edit);
  const handle = new Properties(run, id);
  run.resources[id] = resource;
  handle.attachTo(resource, (kind === Kind.Custom ? ["urn", "id"] : ["urn"]).concat(names));
  // Throwing is safe here, since this fails the resource first. A read resource is never deleted, so it is allowed.
  if (isInHook() && !opts.id && !opts.urn) run.diagnose("resource-in-hook", undefined, { resource });
  if (inherited?.provider !== undefined || inherited?.providers.length) {
    const entries = run.native.providers(id).map(([key, one]) => [key, run.resources[one] as ProviderResource]);
    resource.__providers = Object.fromEntries(entries);
  }
  // A unit test never calls `finish`, so a failure has to surface through the URN output.
  if (!run.deploys) void handle.cell("urn").settled;

  const inputs = new Entries(props, "input", isInput, within !== undefined);
  const late = new LateOptions(handle, resource, opts);
  const parts = [opts.replaceWith, opts.dependsOn, inputs, late, packageRef];
  const registration = new Registration(parts, handle, kind === Kind.Remote || Boolean(opts.urn));
  // The root resource is sent at once, so that no stack transform is applied to it.
  if (run.root !== resource) return registration.start();
  registration.resume();
  run.expectEvents();
}
