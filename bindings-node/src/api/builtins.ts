// The resources that the engine itself provides.

import { KnownMembers } from "../run/newer";
import { Run } from "../run/run";
import { addon } from "../values/native";
import { cellOf, derive, withSecrecy } from "../values/derive";
import type { CustomResourceOptions } from "./generated-options";
import { all, fromCell, type Output, output } from "./output";
import type { Input } from "./output-types";
import { CustomResource } from "./resource";

/** Which stack to read. */
export interface StackReferenceArgs {
  /** The stack's name. The default is the resource's own name. */
  readonly name?: Input<string>;
}

/** One output of another stack. At most one property is set. */
export interface StackReferenceOutputDetails {
  /** The value, if it is not secret. */
  readonly value?: any;
  /** The value, if it is secret. */
  readonly secretValue?: any;
}

/** Each list of secret names as a set, since a program may read thousands of outputs. */
const secretSets = new WeakMap<string[], Set<string>>();

/** Those of `secretNames` that equal `name`. */
function listed(secretNames: string[], name: string): string[] {
  if (!secretSets.has(secretNames)) secretSets.set(secretNames, new Set(secretNames));
  return secretSets.get(secretNames)?.has(name) ? [name] : [];
}

async function isSecretOutput(reference: StackReference, name: Input<string>): Promise<boolean> {
  const sources = [output(name), reference.secretOutputNames, reference.outputs];
  const [wanted, secrets, outputs] = await Promise.all(sources.map((source) => cellOf(source).promise()));
  const key = String(wanted.value);
  const secretNames = secrets.known && secrets.value ? listed(secrets.value, key) : undefined;
  return addon.isSecretOutput(wanted.known ? key : undefined, secretNames, outputs.secret);
}

function pick(reference: StackReference, name: Input<string>, required: boolean): Output<any> {
  const [run, source] = [Run.current(), cellOf(reference.outputs)];
  const wanted = all([name, required ? reference.name : ""]);
  // `all` copies what it is given, so it gets the outputs' dependencies and not their values.
  const value = all([wanted, fromCell(derive(run, source, () => undefined))]).apply(([[name, stack]]) => {
    const outputs = source.take().value;
    if (!required || Object.hasOwn(outputs, name)) return output(outputs[name]);
    const [shown, from] = cellOf(wanted).take().secret ? ["[secret]", "[secret]"] : [name, stack];
    throw new Error(`The stack '${from}' exports no '${shown}'. Export it there, or read it with getOutput`);
  });
  return fromCell(withSecrecy(run, cellOf(value), isSecretOutput(reference, name)));
}

async function plainValue(picked: Output<any>, alternative: string): Promise<any> {
  const { value, secret } = await cellOf(picked).promise();
  if (secret)
    throw new Error(
      `The other stack keeps this value secret, so it is given only as an output. Read it with ${alternative}`,
    );
  return value;
}

/** Reads the outputs of another stack. */
export class StackReference extends CustomResource {
  /** The other stack's name. */
  declare readonly name: Output<string>;
  /** All its outputs. They are secret as a whole if any one is. */
  declare readonly outputs: Output<Record<string, any>>;
  /** The names of its secret outputs. */
  declare readonly secretOutputNames: Output<string[]>;

  constructor(name: string, args?: StackReferenceArgs, opts?: CustomResourceOptions) {
    new KnownMembers("stackReference", "StackReferenceArgs", ["name"]).check(args);
    const id = args?.name || name;
    const props = { name: id, outputs: undefined, secretOutputNames: undefined };
    super("pulumi:pulumi:StackReference", name, props, { ...opts, id });
  }

  /** One output, or `undefined`. */
  getOutput(name: Input<string>): Output<any> {
    return pick(this, name, false);
  }

  /** One output that must exist. */
  requireOutput(name: Input<string>): Output<any> {
    return pick(this, name, true);
  }

  /** One output as a plain value, even if it is secret. */
  async getOutputDetails(name: string): Promise<StackReferenceOutputDetails> {
    const { value, secret } = await cellOf(this.getOutput(name)).promise();
    return secret ? { secretValue: value } : { value };
  }

  /** One output as a plain value, or `undefined`. It rejects a secret. */
  getOutputValue(name: string): Promise<any> {
    return plainValue(this.getOutput(name), "getOutput");
  }

  /** One output that must exist, as a plain value. It rejects a secret. */
  requireOutputValue(name: string): Promise<any> {
    return plainValue(this.requireOutput(name), "requireOutput");
  }
}

/** What to stash. */
export interface StashArgs {
  /** The value. */
  readonly input: Input<any>;
}

/** Keeps a value in the state, as it was when the resource was created. */
export class Stash extends CustomResource {
  /** The value that is kept. */
  declare readonly output: Output<any>;
  /** The value that the program gives now. */
  declare readonly input: Output<any>;

  constructor(name: string, args: StashArgs, opts?: CustomResourceOptions) {
    new KnownMembers("stash", "StashArgs", ["input"]).check(args);
    super("pulumi:index:Stash", name, { input: args.input, output: undefined }, opts);
  }
}
