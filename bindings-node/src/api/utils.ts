/**
 * Small helpers that provider packages share.
 *
 * @module
 */

/** Whether `obj` has a property `memberName` that is exactly `true`. */
export function hasTrueBooleanMember(obj: any, memberName: string | number | symbol): boolean {
  return obj?.[memberName] === true;
}

/** Recognises an object by its marker property, which works across copies of a class where `instanceof` fails. */
export function isInstance<T>(obj: any, name: keyof T): obj is T {
  return hasTrueBooleanMember(obj, name);
}

/** Whether `obj` has a method `memberName`. */
export function hasFunctionMember(obj: any, memberName: string | number | symbol): boolean {
  return typeof obj?.[memberName] === "function";
}

/** The values of an object's own properties. */
export function values(obj: object): any[] {
  return Object.values(obj);
}

/** A new set with the members of both. */
export function union<T>(set1: Set<T>, set2: Set<T>): Set<T> {
  return new Set([...set1, ...set2]);
}

function switchedOn(variable: string): boolean {
  return /^(1|true)$/i.test(process.env[variable] ?? "");
}

/** Whether `PULUMI_DISABLE_RESOURCE_REFERENCES` asks the engine to return ids and URNs in place of resources. */
export const disableResourceReferences: boolean = switchedOn("PULUMI_DISABLE_RESOURCE_REFERENCES");

/** Whether `PULUMI_ERROR_OUTPUT_STRING` makes it an error to turn an output into text. */
export const errorOutputString: boolean = switchedOn("PULUMI_ERROR_OUTPUT_STRING");
