// Turns a class that is given as a rule's type into its type token.

import { ownError } from "../values/errors";
import { isOutput } from "../values/markers";

function ownToken(candidate: object): string | undefined {
  const token: unknown = Object.getOwnPropertyDescriptor(candidate, "__pulumiType")?.value;
  return typeof token === "string" ? token : undefined;
}

/** A subclass is refused, since the rule would reach every resource of the class that it extends. */
function tokenOf(resourceClass: { name: string; prototype?: { getPackage?: unknown } }): string {
  const token = ownToken(resourceClass);
  // A provider's class holds only its package's name.
  const isProvider = typeof resourceClass.prototype?.getPackage === "function" && !token?.includes(":");
  if (token !== undefined) return isProvider ? `pulumi:providers:${token}` : token;
  let base = Object.getPrototypeOf(resourceClass);
  while (base && ownToken(base) === undefined) base = Object.getPrototypeOf(base);
  const advice = base
    ? `It extends ${base.name}, so give that class, for a rule that reaches all of its resources`
    : 'Give the type as text, such as "aws:ecs/service:Service"';
  const problem = `a rule's type is the class ${resourceClass.name}, which declares no type token. ${advice}`;
  throw ownError("invalid-option", problem, TypeError);
}

/** A rule, or a list of rules, with a token in place of each class. The core reports anything else that is wrong. */
export function withTokens(rules: any): unknown {
  if (Array.isArray(rules)) return rules.map(withTokens);
  return !isOutput(rules) && typeof rules?.type === "function" ? { ...rules, type: tokenOf(rules.type) } : rules;
}
