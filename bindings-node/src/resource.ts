import { Cell } from "./cell";
import { encode, idOf } from "./encoder";
import { ResourceError } from "./errors";
import type { ComponentResourceOptions, CustomResourceOptions, ResourceOptions } from "./generated-options";
import { Kind } from "./native";
import { fromCell, type Output } from "./output";
import type { Inputs } from "./output-types";
import { callerOf } from "./positions";
import { Registration } from "./registration";
import { specialResourceSig, specialSigKey, unknownValue } from "./runtime/rpc";
import { type Handle, handleOf, Session } from "./session";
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
  const parts = type.split(":");
  return parts.length === 3 ? parts[0] : undefined;
}

function kindOf(resource: any, custom: boolean, remote: boolean, opts: ResourceOptions): Kind {
  if (custom) return Kind.Custom;
  if (remote) return Kind.Remote;
  const initializes = resource instanceof ComponentResource && resource["initialize"] !== plainInitialize;
  return initializes && !opts.urn && resource !== Session.current.root ? Kind.InitializingComponent : Kind.Component;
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
    if (opts.parent && !Resource.isInstance(opts.parent)) {
      throw new TypeError(`The parent of resource "${name}" (${t}) is not a valid Resource`);
    }
    if (!t) throw new ResourceError("Missing resource type argument", opts.parent);
    if (!name) throw new ResourceError("Missing resource name argument", opts.parent);
    if (typeof name !== "string") {
      throw new TypeError(`The name of a ${t} must be a string. An output can't be a resource's name.`);
    }

    const session = Session.current;
    if (t === "pulumi:pulumi:Stack") session.root = this;
    const parent = opts.parent || (session.root === this ? undefined : session.root);
    const inherited = parent?.__transformations;
    this.__transformations = opts.transformations ? [...opts.transformations, ...(inherited ?? [])] : inherited;
    for (const transformation of this.__transformations ?? []) {
      const result = transformation({ resource: this, type: t, name, props, opts });
      if (!result) continue;
      if (result.opts.parent !== opts.parent) throw new Error("A transformation can't change a resource's parent");
      ({ props, opts } = result);
    }
    if (opts.id && !opts.urn && !custom) {
      throw new ResourceError("Only a custom resource can be read by its id", opts.parent);
    }

    this.__name = name;
    this.__parentResource = parent;
    this.__providers = parent?.__providers ?? NO_PROVIDERS;
    const kind = kindOf(this, custom, remote, opts);
    const description = { type: t, name, kind, props: props ?? {}, opts, packageRef, position: callerOf(new.target) };
    const registration = new Registration(session, this, description);
    if (parent) (parent.__childResources ??= new Set()).add(this);
    if (session.root === this) registration.send();
    else session.outbox.hold(registration);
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
      throw new ResourceError("The option 'providers' is for components; did you mean 'provider'?", opts.parent);
    }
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
  const data = await component["initialize"](...args);
  component["registerOutputs"]();
  const handle = handleOf(component);
  if (handle && component["initialize"] !== plainInitialize) {
    handle.session.native.initialized(handle.id);
    handle.session.expectEvents();
  }
  return data;
}

/** Programs write `registerOutputs(this)`, and the official SDK then records the fields of a reference. */
function asOutputs(outputs: unknown): unknown {
  if (!Resource.isInstance(outputs)) return outputs;
  const id = CustomResource.isInstance(outputs) ? outputs.id : undefined;
  return { [specialSigKey]: specialResourceSig, urn: outputs.urn, id };
}

/** Records the outputs of a component or of the stack. */
export function registerResourceOutputs(res: Resource, outputs: Inputs | Promise<Inputs> | Output<Inputs>): void {
  const handle = handleOf(res);
  const session = handle?.session ?? Session.current;
  const done = session.work.expect(`the outputs of resource "${res.__name}" (${res.__pulumiType})`);
  new Promise((resolve, reject) => {
    const send = (text: string) => resolve(session.done(session.native.registerOutputs(idOf(session, res), text)));
    const read = () => encode(session, [asOutputs(outputs)], send, reject);
    session.outbox.later(() => (handle ? handle.whenSettled(read) : read()));
  })
    .catch((error) => session.work.report(error))
    .finally(done);
}

// The official closure serializer leaves out what is marked so, and classes that derive from it.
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

/** Stands for a resource that the engine has named by its URN. */
export class DependencyResource extends CustomResource {
  constructor(urn: URN) {
    super("", "", {}, {}, true);
    Object.assign(this, { urn: constant(this, urn) });
  }
}

/** @internal */
export function parseResourceReference(ref: string): [urn: string, id: string] {
  const parts = /^(.*)::(.*)$/s.exec(ref);
  if (!parts) throw new Error(`\`${ref}\` is not a provider reference`);
  return [parts[1], parts[2]];
}

/** Stands for a provider that the engine has named by `<urn>::<id>`. */
export class DependencyProviderResource extends ProviderResource {
  constructor(ref: string) {
    const [urn, id] = parseResourceReference(ref);
    super(/pulumi:providers:([^:$]*)::/.exec(urn)?.[1] ?? "", "", {}, {}, true);
    Object.assign(this, { urn: constant(this, urn), id: constant(this, id) });
  }
}

/** A resource's type token. */
export function resourceType(res: Resource): string {
  return res.__pulumiType;
}

/** A resource's logical name. */
export function resourceName(res: Resource): string {
  if (res.__name === undefined) throw new ResourceError("This resource is known only by its URN", res);
  return res.__name;
}
