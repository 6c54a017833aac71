import { callerOf } from "../run/positions";
import { type Handle, handleOf } from "../run/handle";
import { checkArguments } from "../run/newer";
import { read } from "../run/reading";
import { Run } from "../run/run";
import { PROGRAM } from "../run/work";
import { Cell } from "../values/cell";
import { Entries } from "../values/encoder";
import { isOutput } from "../values/markers";
import { addon, type Edit, Kind } from "../values/native";
import { specialResourceSig, specialSigKey, unknownValue } from "../values/wire";
import { runTransformation } from "./edits";
import { ResourceError } from "./errors";
import type { ComponentResourceOptions, CustomResourceOptions, ResourceOptions } from "./generated-options";
import { fromCell, type Output } from "./output";
import type { Inputs } from "./output-types";
import { register } from "./registration";
import { references } from "./registry";
import type { ResourceTransformation } from "./transforms";

/** The name that a provider gives a resource. */
export type ID = string;

/** The name that the engine gives a resource. It is unique in the stack. */
export type URN = string;

/** How long each operation may take, written like `30s`, `10m` or `1h`. */
export interface CustomTimeouts {
  /** For creating. */
  create?: string;
  /** For updating. */
  update?: string;
  /** For deleting. */
  delete?: string;
  /** For reading. */
  read?: string;
}

const NO_PROVIDERS = Object.freeze({});

/** @internal The package of a three-part type or function token. */
export function pkgFromType(type: string): string | undefined {
  return addon.packageOf(type) ?? undefined;
}

function named(name: unknown, type: unknown): string {
  return addon.escape(`The resource "${name}" (${type})`);
}

function kindOf(resource: any, custom: boolean, remote: boolean, opts: ResourceOptions): Kind {
  if (custom) return Kind.Custom;
  if (remote) return Kind.Remote;
  const initializes = resource instanceof ComponentResource && resource["initialize"] !== plainInitialize;
  return initializes && !opts.urn && resource !== Run.current().root ? Kind.InitializingComponent : Kind.Component;
}

/** Anything that the engine keeps track of. */
export abstract class Resource {
  /** The resource's URN. */
  declare readonly urn: Output<URN>;

  /** @internal */
  readonly __pulumiResource = true;
  /** @internal */
  declare readonly __pulumiType: string;
  /** @internal */
  declare readonly __name: string | undefined;
  /** @internal Its own and those that it inherits. */
  declare __transformations: ResourceTransformation[] | undefined;
  /** @internal The providers that its children inherit. */
  declare __providers: Record<string, ProviderResource>;
  /** @internal */
  declare readonly __parentResource: Resource | undefined;
  /** @internal A function, so that deep copies of a resource share it. */
  declare __handle: (() => Handle) | undefined;
  /** @internal */
  declare __childResources: Set<Resource> | undefined;

  /**
   * @param t The type token.
   * @param name The logical name, which is part of the URN.
   * @param custom Whether a provider manages it.
   * @param props The inputs. A custom resource gets an output for each key, so list outputs with `undefined`.
   * @param opts The options.
   * @param remote Whether a plugin constructs this component.
   * @param dependency Whether this only stands for a resource that is registered elsewhere.
   * @param packageRef The reference of its parameterized package.
   */
  constructor(
    t: string,
    name: string,
    custom: boolean,
    props: Inputs = {},
    opts: ResourceOptions = {},
    remote: boolean = false,
    dependency: boolean = false,
    packageRef?: Promise<string | undefined>,
  ) {
    this.__pulumiType = t;
    this.__providers = NO_PROVIDERS;
    if (dependency) return;
    // V8 captures a stack trace faster near the start of a function.
    const position = callerOf(new.target);
    checkArguments("resource", "Resource", arguments, 8);
    if (opts.parent && !Resource.isInstance(opts.parent)) {
      throw new TypeError(
        `${named(name, t)} was given a parent that is not a resource. Pass the object, not an output of it`,
      );
    }
    const refusal = (message: string) => new ResourceError(message, opts.parent);
    if (!t) throw refusal("A resource was made without a type. Pass a token such as pkg:module:Type first");
    if (!name) throw refusal(addon.escape(`A ${t} was made without a name. Give it one that is unique in its type`));
    if (typeof name !== "string") {
      throw new TypeError(addon.escape(`The name of a ${t} must be a string. An output can't be a resource's name.`));
    }

    const run = Run.forRequest();
    if (t === "pulumi:pulumi:Stack") run.root = this;
    const parent = opts.parent || (run.root === this ? undefined : (run.root as Resource | undefined));
    const inherited = parent?.__transformations;
    this.__transformations = opts.transformations ? [...opts.transformations, ...(inherited ?? [])] : inherited;
    const edits: Edit[] = [];
    let ownLeft = opts.transformations?.length ?? 0;
    for (const transformation of this.__transformations ?? []) {
      const args = { resource: this, type: t, name, props, opts };
      const result = runTransformation(transformation, args, { own: ownLeft-- > 0, remote, edits });
      if (!result) continue;
      if (result.opts.parent !== opts.parent) {
        throw new Error(`${named(name, t)} was given another parent by a transformation. Set it in the constructor`);
      }
      ({ props, opts } = result);
    }
    if (opts.id && !opts.urn && !custom) {
      throw refusal(`${named(name, t)} is a component, so it has no id to be read by. Leave that option out`);
    }

    this.__name = name;
    this.__parentResource = parent;
    this.__providers = parent?.__providers ?? NO_PROVIDERS;
    const kind = kindOf(this, custom, remote, opts);
    // The options object is copied: as in the official SDK, a later change to it has no effect.
    register(run, this, { type: t, name, kind, props: props ?? {}, opts: { ...opts }, packageRef, position, edits });
    if (parent) (parent.__childResources ??= new Set()).add(this);
  }

  /** Whether `obj` is a resource. */
  static isInstance(obj: any): obj is Resource {
    return obj?.__pulumiResource === true;
  }

  /** The provider that a child of this resource would get for a type or function token. */
  getProvider(moduleMember: string): ProviderResource | undefined {
    const pkg = pkgFromType(moduleMember);
    return pkg !== undefined && Object.hasOwn(this.__providers, pkg) ? this.__providers[pkg] : undefined;
  }
}

/** A resource that a provider creates, updates and deletes. */
export abstract class CustomResource extends Resource {
  /** The id that its provider gave it. It is unknown in a preview of its creation. */
  declare readonly id: Output<ID>;

  /** @internal */
  readonly __pulumiCustomResource = true;

  /** The parameters are those of {@link Resource}. */
  constructor(
    t: string,
    name: string,
    props?: Inputs,
    opts: CustomResourceOptions = {},
    dependency: boolean = false,
    packageRef?: Promise<string | undefined>,
  ) {
    if ((opts as ComponentResourceOptions).providers) {
      throw new ResourceError(
        `${named(name, t)} is not a component, so it takes one provider. Use the option provider, not providers`,
        opts.parent,
      );
    }
    checkArguments("resource", "CustomResource", arguments, 6);
    super(t, name, true, props, opts, false, dependency, packageRef);
  }

  /** Whether `obj` is a custom resource. */
  static override isInstance(obj: any): obj is CustomResource {
    return obj?.__pulumiCustomResource === true;
  }
}

/** One configuration of a provider, such as an account and a region. */
export abstract class ProviderResource extends CustomResource {
  /** @internal */
  readonly pkg: string;

  /** `pkg` is the package that it serves. The other parameters are those of {@link Resource}. */
  constructor(
    pkg: string,
    name: string,
    props?: Inputs,
    opts: ResourceOptions = {},
    dependency: boolean = false,
    packageRef?: Promise<string | undefined>,
  ) {
    checkArguments("resource", "ProviderResource", arguments, 6);
    super(`pulumi:providers:${pkg}`, name, props, opts, dependency, packageRef);
    this.pkg = pkg;
  }

  /** The reference by which the engine knows a provider: `<urn>::<id>`. */
  static async register(provider: ProviderResource | undefined): Promise<string | undefined> {
    if (!provider) return undefined;
    const [urn, id] = await Promise.all([provider.urn, provider.id].map((part: any) => part.promise()));
    return `${urn}::${id || unknownValue}`;
  }

  /** @internal */
  getPackage(): string {
    return this.pkg;
  }
}

/** A resource that groups others. `TData` is what {@link ComponentResource.initialize} gives. */
export class ComponentResource<TData = any> extends Resource {
  /** @internal */
  readonly __pulumiComponentResource = true;
  /** @internal */
  readonly __remote: boolean;
  /** @internal Whether its outputs have been sent, or are not the program's to send. */
  __registered: boolean;
  /** @internal */
  readonly __data: Promise<TData>;

  /** The parameters are those of {@link Resource}. */
  constructor(
    type: string,
    name: string,
    args: Inputs = {},
    opts: ComponentResourceOptions = {},
    remote: boolean = false,
    packageRef?: Promise<string | undefined>,
  ) {
    checkArguments("resource", "ComponentResource", arguments, 6);
    const withheld = !remote && process.env.PULUMI_NODEJS_SKIP_COMPONENT_INPUTS;
    super(type, name, false, withheld ? {} : args, opts, remote, false, packageRef);
    this.__remote = remote;
    this.__registered = remote || Boolean(opts.urn);
    this.__data = this.__registered ? Promise.resolve({} as TData) : complete(this, args, opts, name, type);
  }

  /** Whether `obj` is a component. */
  static override isInstance(obj: any): obj is ComponentResource {
    return obj?.__pulumiComponentResource === true;
  }

  /**
   * Override this to make children asynchronously. The constructor calls it, and whatever depends on the component
   * waits for it.
   */
  protected async initialize(
    _args: Inputs,
    _opts?: ComponentResourceOptions,
    _name?: string,
    _type?: string,
  ): Promise<TData> {
    return undefined as TData;
  }

  /** What {@link ComponentResource.initialize} returned. */
  protected getData(): Promise<TData> {
    return this.__data;
  }

  /** Says that the component is complete, and records its outputs. Only the first call counts. */
  protected registerOutputs(outputs?: Inputs | Promise<Inputs> | Output<Inputs>): void {
    if (this.__registered) return;
    this.__registered = true;
    registerResourceOutputs(this, outputs || {});
  }
}

const plainInitialize = ComponentResource.prototype["initialize"];

/** Runs `initialize`. A component that has not sent its outputs by the end of it gets empty ones. */
async function complete<T>(component: ComponentResource<T>, ...args: Parameters<typeof plainInitialize>): Promise<T> {
  const handle = component["initialize"] === plainInitialize ? undefined : handleOf(component);
  const what = handle?.run.root === component ? PROGRAM : `the initialization of resource "${args[2]}" (${args[3]})`;
  const done = handle?.run.expect(what);
  let data: T;
  try {
    data = await component["initialize"](...args);
    component["registerOutputs"]();
  } finally {
    done?.();
  }
  if (handle) {
    handle.run.native.initialized(handle.id);
    handle.run.expectEvents();
  }
  return data;
}

function asOutputs(outputs: object): object {
  if (outputs instanceof Promise || isOutput(outputs)) return outputs;
  if (!Resource.isInstance(outputs)) return new Entries(outputs, "output");
  // Programs write `registerOutputs(this)`, and the official SDK then records the fields of a reference.
  const id = CustomResource.isInstance(outputs) ? outputs.id : undefined;
  return { [specialSigKey]: specialResourceSig, urn: outputs.urn, id };
}

/** Records the outputs of a component or of the stack. They are read once it is registered. */
export function registerResourceOutputs(res: Resource, outputs: Inputs | Promise<Inputs> | Output<Inputs>): void {
  const run = handleOf(res)?.run ?? Run.forRequest();
  const send = (text: string) => run.done(run.native.registerOutputs(run.idOf(res), text));
  const subject = `the outputs of resource "${res.__name}" (${res.__pulumiType})`;
  read(run, subject, [res.urn, asOutputs(outputs ?? {})], send).catch((error) => run.report(error));
}

// The official closure serializer skips whatever has this mark, and any class that derives from it.
for (const deploymentOnly of [
  Resource,
  Resource.prototype.getProvider,
  plainInitialize,
  ComponentResource.prototype["registerOutputs"],
]) {
  Object.assign(deploymentOnly, { doNotCapture: true });
}

function constant(resource: Resource, value: string): Output<string> {
  return fromCell(Cell.of(value, true, false, [resource]));
}

/** A reference to a resource that is known only by its URN. */
export class DependencyResource extends CustomResource {
  constructor(urn: URN) {
    super("", "", {}, {}, true);
    Object.assign(this, { urn: constant(this, urn) });
  }
}

/** @internal */
export function parseResourceReference(ref: string): [urn: string, id: string] {
  const parts = addon.splitProviderReference(ref);
  if (!parts) throw new Error(`\`${ref}\` is not a provider reference`);
  return parts;
}

/** A reference to a provider that is known only as `<urn>::<id>`. */
export class DependencyProviderResource extends ProviderResource {
  constructor(ref: string) {
    const [urn, id] = parseResourceReference(ref);
    super(addon.splitUrn(urn)?.[0].split(":")[2] ?? "", "", {}, {}, true);
    Object.assign(this, { urn: constant(this, urn), id: constant(this, id) });
  }
}

references.resource = (urn) => new DependencyResource(urn);
references.provider = (reference) => new DependencyProviderResource(reference);

/** A resource's type token. */
export function resourceType(res: Resource): string {
  return res.__pulumiType;
}

/** A resource's logical name. */
export function resourceName(res: Resource): string {
  if (res.__name === undefined)
    throw new ResourceError("This resource is known only by its URN. Take its name from that", res);
  return res.__name;
}
