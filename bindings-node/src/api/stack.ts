import { callerOf } from "../run/positions";
import { Run } from "../run/run";
import { label } from "../values/generated-codes";
import { emptyCopy, isOutput } from "../values/markers";
import { addon } from "../values/native";
import { cellOf, derive } from "../values/derive";
import { DEEPEST_COPY } from "../values/unwrap";
import { fromCell, type Output, output } from "./output";
import type { Inputs } from "./output-types";
import { ComponentResource } from "./resource";
import { getProject, getStack, isDryRun } from "./settings";
import type { InvokeTransform, ResourceTransform, ResourceTransformation } from "./transforms";
import { serveInvokeTransform, serveTransform } from "./wire-options";

/** The type of the resource that stands for the stack. */
export const rootPulumiStackTypeName = "pulumi:pulumi:Stack";

/**
 * Converts a stack output to the form in which it is stored. A resource becomes its public properties, and cycles are
 * cut. Each output is awaited before the next property is read.
 */
async function exported(value: any, key: string | undefined, outer: readonly object[]): Promise<unknown> {
  if (value === undefined && outer.length === 1) {
    const text = `the export \`${key}\` is undefined, so the stack has no such output. Export null to keep it`;
    Run.current().diagnose("undefined-export", text);
  }
  if (value == null || !["object", "function"].includes(typeof value)) return value;
  if (value instanceof Promise) return exported(await value, key, outer);
  if (isOutput(value)) {
    const cell = derive(Run.current(), cellOf(value), (content) => exported(content, key, outer));
    await cell.promise();
    return fromCell(cell);
  }
  if (value.__pulumiAsset === true || value.__pulumiArchive === true || ArrayBuffer.isView(value)) return value;
  if (outer.length > DEEPEST_COPY) return value;

  const [isResource, isList] = [value.__pulumiResource === true, Array.isArray(value)];
  const treatment = addon.exportTreatment(isResource, outer.includes(value), isDryRun());
  if (treatment.kind !== "Copy") return treatment.kind === "Urn" ? value.urn : undefined;
  const { hidden, mark } = treatment;
  const [copy, inside] = [emptyCopy(value), [...outer, value]];
  for (const name of isList ? value.keys() : Object.keys(value).filter((name) => !hidden || !name.startsWith(hidden))) {
    copy[name] = await exported(value[name], isList ? undefined : String(name), inside);
  }
  if (mark) copy[mark] = true;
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
    // The constructor has to return before the program can ask for the stack.
    await undefined;
    const outputs = (await exported(await init(), undefined, [])) as Inputs;
    this.registerOutputs(outputs);
    return outputs;
  }
}

/** Runs `init` as a stack's program, and gives its outputs. */
export function runInPulumiStack(init: () => Promise<any>): Promise<Inputs | undefined> {
  return (new Stack(init).outputs as any).promise();
}

/** The root resource, if a program is running. */
export function getStackResource(): Stack | undefined {
  return Run.current().root as Stack | undefined;
}

/** Applies a transformation to every resource that is constructed from now on. */
export function registerStackTransformation(t: ResourceTransformation): void {
  const run = Run.forRequest();
  const stack = run.root as Stack | undefined;
  if (!stack)
    throw new Error(label("invalid-use", "There is no stack to transform; in a test, use runtime.runInPulumiStack"));
  stack.__transformations = [...(stack.__transformations ?? []), t];
  run.check(run.native.addStackTransformation(callerOf(registerStackTransformation)));
}

function registerTransform(transform: unknown, kind: "Transform" | "InvokeTransform"): void {
  const run = Run.forRequest();
  const callback = run.callback<any>(transform, kind === "Transform" ? serveTransform : serveInvokeTransform);
  run.done(run.native.registerCallback({ kind }, callback)).catch((error) => run.report(error));
  run.backend.mocks?.target[`register${kind}`]?.(transform);
}

/** Has the engine call a transform for every resource that has not been sent yet. */
export function registerResourceTransform(t: ResourceTransform): void {
  registerTransform(t, "Transform");
}

/** An older name of {@link registerResourceTransform}. */
export function registerStackTransform(t: ResourceTransform): void {
  registerTransform(t, "Transform");
}

/** Has the engine call a transform for every later invoke. */
export function registerInvokeTransform(t: InvokeTransform): void {
  registerTransform(t, "InvokeTransform");
}
