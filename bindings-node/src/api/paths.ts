import { ownError } from "../values/errors";
import type { PropertyPath, ResourceClass } from "./path-types";

/**
 * Lists property paths of a resource class, for options such as `ignoreChanges`. The editor completes them, one segment
 * at a time, and the compiler checks them.
 *
 * ```ts
 * new aws.ecs.Service("web", args, { ignoreChanges: paths(aws.ecs.Service, "desiredCount") });
 * ```
 */
export function paths<Class extends ResourceClass, Paths extends string[]>(
  resourceClass: Class,
  ...list: { [Index in keyof Paths]: PropertyPath<Class, Paths[Index]> }
): string[] {
  // Without this, a call that leaves out the class would silently lose its first path.
  if (typeof resourceClass !== "function")
    throw ownError("invalid-use", "paths expected a resource class as its first argument", TypeError);
  return list;
}
