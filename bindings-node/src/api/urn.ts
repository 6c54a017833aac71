import { addon } from "../values/native";
import { all, type Output, output } from "./output";
import type { Input } from "./output-types";
import type { Resource, URN } from "./resource";
import { getProject, getStack } from "./settings";

/** What was different about a resource before. A part that is left out was as it is now. */
export interface Alias {
  /** Its name. */
  name?: Input<string>;
  /** Its type. */
  type?: Input<string>;
  /** Its parent. {@link rootStackResource} says that it had none. */
  parent?: Resource | Input<URN>;
  /** Its stack. */
  stack?: Input<string>;
  /** Its project. */
  project?: Input<string>;
}

/** As the parent in an {@link Alias}, says that the resource had none but the stack. */
export const rootStackResource: Resource = undefined as never;

/** @internal The name, and the type without those of the ancestors. */
export function parseUrn(urn: URN): { type: string; name: string } {
  const [type, name] = addon.splitUrn(urn) ?? ["", ""];
  return { type, name };
}

/** The URN that a resource would have. `project` and `stack` default to the present ones. */
export function createUrn(
  name: Input<string>,
  type: Input<string>,
  parent?: Resource | Input<URN>,
  project?: string,
  stack?: string,
): Output<string> {
  const given = (parent as Resource)?.__pulumiResource ? (parent as Resource).urn : (parent as Input<URN> | undefined);
  return all([name, type, given]).apply(([name, type, parentUrn]) => {
    return addon.createUrn(stack || getStack(), project || getProject(), parentUrn, String(type), String(name));
  });
}

/** The URNs that a child's own aliases stand for. The engine adds those that follow from its parent's. */
export function allAliases(
  childAliases: Input<URN | Alias>[],
  childName: string,
  childType: string,
  parent: Resource,
  _parentName: string,
): Output<URN>[] {
  return childAliases.map((alias) =>
    output(alias).apply((given) => {
      if (typeof given === "string") return output(given);
      const was = { name: childName, type: childType, parent, ...given };
      return createUrn(was.name, was.type, was.parent, was.project, was.stack);
    }),
  );
}
