// From a resource's constructor to the core, and from the core to the resource's outputs.

import { Cell } from "./cell";
import { encode, Encoder, Fields, idOf } from "./encoder";
import type { ComponentResourceOptions } from "./generated-options";
import { type Heritage, Kind } from "./native";
import { wireOptions } from "./options";
import { fromCell } from "./output";
import type { Inputs } from "./output-types";
import type { Position } from "./positions";
import type { ProviderResource, Resource } from "./resource";
import { resultOf } from "./runtime/rpc";
import { Handle, type Session } from "./session";

/** One output of a resource. It stays encoded in the core unless someone reads it. */
class Property extends Cell {
  #handle: Handle | undefined;

  constructor(
    handle: Handle,
    readonly name: string,
    sources: readonly Resource[],
  ) {
    super(sources);
    this.#handle = handle;
  }

  protected override demand(): void {
    const handle = this.#handle;
    this.#handle = undefined;
    handle?.whenSettled(() => {
      try {
        if (handle.failure) throw handle.failure.error;
        const { session, id } = handle;
        this.settle(resultOf(session, session.native.output(id, this.name), this.sources));
      } catch (error) {
        this.fail(error);
      }
    });
  }
}

function providerId(session: Session, provider: unknown): number {
  if ((provider as Resource | undefined)?.__pulumiResource === true) return idOf(session, provider as Resource);
  throw new TypeError(`ferrule: the options provider and providers expected provider resources`);
}

function heritageOf(session: Session, opts: ComponentResourceOptions): Heritage | undefined {
  const { provider, providers, protect, descendants } = opts;
  if (!provider && !providers && typeof protect !== "boolean" && !descendants) return undefined;
  const keyed = !Array.isArray(providers);
  const rules = descendants ? new Encoder(session, descendants).run() : undefined;
  if (rules instanceof Cell) throw new TypeError("ferrule: the option descendants expected plain values");
  return {
    provider: provider ? providerId(session, provider) : undefined,
    providers: Object.entries(providers ?? {}).map(([key, one]) => [keyed ? key : undefined, providerId(session, one)]),
    protect: typeof protect === "boolean" ? protect : undefined,
    descendants: rules,
  };
}

export interface Description {
  type: string;
  name: string;
  kind: Kind;
  props: Inputs;
  opts: ComponentResourceOptions;
  packageRef: Promise<string | undefined> | undefined;
  position: Position | undefined;
}

/** The place of the inputs among a registration's parts. */
const INPUTS = 1;

/** A declared resource on its way to the core. */
export class Registration {
  /** The options, the inputs and the package reference, in the order in which they are read. */
  readonly parts: unknown[];
  /** Whether it is a custom resource whose inputs are all primitives. */
  readonly isFlat: boolean;
  readonly #handle: Handle;
  readonly #position: Position | undefined;
  /** The URN comes first. */
  readonly #outputs: Property[];
  /** Whether other resources may come back among the outputs. */
  readonly #mayRefer: boolean;

  constructor(session: Session, resource: Resource, description: Description) {
    const { type, name, kind, props, opts, packageRef, position } = description;
    const hasOutputs = kind === Kind.Custom || kind === Kind.Remote || opts.urn !== undefined;
    const names = hasOutputs ? Object.keys(props).filter((key) => key !== "id" && key !== "urn") : [];
    const taken = names.find((key) => Object.hasOwn(resource, key));
    if (taken) throw new Error(`The input name '${taken}' of resource "${name}" (${type}) is already in use`);

    // Nothing may throw between the declaration and the outbox, since the run would wait for the resource.
    const heritage = heritageOf(session, opts);
    this.parts = [new Fields(wireOptions(session, opts, `${type}_${name}`)), new Fields(props), packageRef];
    session.syncConfig();
    const id = session.native.declare(
      type,
      name,
      kind,
      opts.parent ? idOf(session, opts.parent) : undefined,
      heritage,
      position,
    );
    const handle = (this.#handle = new Handle(session, id, resource));
    this.#position = position;
    this.isFlat = kind === Kind.Custom && names.every((key) => typeof props[key] !== "object" || props[key] === null);
    this.#mayRefer = kind === Kind.Remote || Boolean(opts.urn);
    resource.__handle = function __handle() {
      return handle;
    };
    session.resources[id] = resource;

    if (heritage?.provider !== undefined || heritage?.providers.length) {
      const entries = session.native
        .providers(id)
        .map(([key, one]) => [key, session.resources[one] as ProviderResource]);
      resource.__providers = Object.fromEntries(entries);
    }
    const sources = [resource];
    this.#outputs = (kind === Kind.Custom ? ["urn", "id"] : ["urn"]).concat(names).map((key) => {
      const cell = new Property(handle, key, sources);
      (resource as any)[key] = fromCell(cell);
      return cell;
    });
    // No `finish` follows a unit test, so a failure has to surface as the URN's.
    if (session.mocks) void this.#outputs[0].settled;
  }

  /** Reads the inputs and hands them to the core. Returns their text, if nothing had to be waited for. */
  send(): string | undefined {
    const { session, id } = this.#handle;
    let sent: string | undefined;
    const register = (text: string, encoder: Encoder) => {
      session.expectEvents();
      session.native.register(id, (sent = text));
      if (this.#mayRefer || encoder.lastPartWithResource === INPUTS)
        this.#handle.whenSettled(() => this.#fetchReferences());
    };
    encode(session, this.parts, register, (error) => this.#fail(error));
    return sent;
  }

  toString(): string {
    const { __name, __pulumiType } = this.#handle.resource;
    const place = this.#position ? ` at ${this.#position.file}:${this.#position.line}` : "";
    return `resource "${__name}" (${__pulumiType})${place}`;
  }

  /** The official SDK fetches each resource that a response refers to, whether or not the program looks at it. */
  #fetchReferences(): void {
    const { session, id } = this.#handle;
    const cells = new Map(this.#outputs.map((cell) => [cell.name, cell]));
    for (const name of session.native.outputNames(id)) {
      const cell = cells.get(name);
      if (cell) void cell.settled;
      else resultOf(session, session.native.output(id, name));
    }
  }

  #fail(error: unknown): void {
    const handle = this.#handle;
    const { session } = handle;
    session.expectEvents();
    // The core has already failed a resource that it refused.
    if (session.native.watch(handle.id)) return;
    handle.failure = { error };
    session.native.fail(handle.id, "one of its inputs or options failed");
    if (!session.mocks) session.work.report(error);
  }
}
