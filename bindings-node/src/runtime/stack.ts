import { cellOf, derive, isOutput } from "../lifting";
import { warn } from "../log";
import { lossOf, rememberLoss } from "../loss";
import { fromCell, type Output, output } from "../output";
import type { Inputs } from "../output-types";
import { ComponentResource } from "../resource";
import { Session } from "../session";
import type { InvokeTransform, ResourceTransform, ResourceTransformation } from "../transforms";
import { DEEPEST_COPY } from "../unwrap";
import { getProject, getStack, isDryRun } from "./settings";

/** The type of the resource that stands for the stack. */
export const rootPulumiStackTypeName = "pulumi:pulumi:Stack";

/**
 * An exported value as the stack records it. A resource becomes its public properties, and what contains itself is
 * cut short. Each output is waited for before the next property is read.
 */
async function exported(value: any, key: string | undefined, outer: readonly object[]): Promise<unknown> {
  if (value === undefined && outer.length === 1) void warn(`Undefined value (${key}) will not show as a stack output.`);
  if (value == null || !["object", "function"].includes(typeof value)) return value;
  if (value instanceof Promise) return exported(await value, key, outer);
  if (isOutput(value)) {
    const cell = derive(cellOf(value), (content) => exported(content, key, outer));
    await cell.promise();
    return fromCell(cell);
  }
  if (value.__pulumiAsset === true || value.__pulumiArchive === true || ArrayBuffer.isView(value)) return value;
  if (outer.length > DEEPEST_COPY) return value;

  const isResource = value.__pulumiResource === true;
  if (outer.includes(value)) return isResource ? value.urn : undefined;
  const inside = [...outer, value];
  const isList = Array.isArray(value);
  const copy: any = isList ? [] : {};
  const loss = lossOf(value);
  if (loss) rememberLoss(copy, loss);
  for (const name of isList
    ? value.keys()
    : Object.keys(value).filter((name) => !isResource || !name.startsWith("__"))) {
    copy[name] = await exported(value[name], isList ? undefined : String(name), inside);
  }
  if (isResource && isDryRun()) copy["@isPulumiResource"] = true;
  return copy;
}

/** The root resource: the parent of every resource that has no other. */
export class Stack extends ComponentResource<Inputs> {
  /** What the program exports. */
  declare readonly outputs: Output<Inputs>;

  /** @param init The program. */
  constructor(init: () => Promise<Inputs>) {
    super(rootPulumiStackTypeName, `${getProject()}-${getStack()}`, { init });
    Object.defineProperty(this, "outputs", { get: () => output(this.getData()) });
  }

  /** Runs the program, and records what it exports. */
  override async initialize({ init }: Inputs): Promise<Inputs> {
    const done = Session.current.work.expect("the program's exports");
    try {
      // The constructor has to return before the program can ask for the stack.
      await undefined;
      const outputs = (await exported(await init(), undefined, [])) as Inputs;
      this.registerOutputs(outputs);
      return outputs;
    } finally {
      done();
    }
  }
}

/** Runs `init` as a stack's program, and gives its outputs. */
export function runInPulumiStack(init: () => Promise<any>): Promise<Inputs | undefined> {
  return (new Stack(init).outputs as any).promise();
}

/** The root resource, if a program is running. */
export function getStackResource(): Stack | undefined {
  return Session.active?.root as Stack | undefined;
}

/** Applies a transformation to every resource that is constructed from now on. */
export function registerStackTransformation(t: ResourceTransformation): void {
  const stack = getStackResource();
  if (!stack) throw new Error("There is no stack to transform; in a test, use runtime.runInPulumiStack");
  stack.__transformations = [...(stack.__transformations ?? []), t];
}

function registerTransform(transform: (args: any) => unknown, ofInvokes: boolean): void {
  const session = Session.current;
  if (!ofInvokes) session.outbox.checkNothingWentEarly();
  const ticket = session.native.registerTransform(session.callbacks.push(transform) - 1, ofInvokes);
  session.done(ticket).catch((error) => session.work.report(error));
}

/** Has the engine call a transform for every resource that has not been sent yet. */
export function registerResourceTransform(t: ResourceTransform): void {
  registerTransform(t, false);
}

/** An older name of {@link registerResourceTransform}. */
export function registerStackTransform(t: ResourceTransform): void {
  registerTransform(t, false);
}

/** Has the engine call a transform for every later invoke. */
export function registerInvokeTransform(t: InvokeTransform): void {
  registerTransform(t, true);
}
