// The real timer functions. A test runner's fake timers must not hold a run up, whenever they were installed.

import timers = require("node:timers");

/** Jest, Vitest and Sinon share one library of fakes, whose clock keeps each function that it replaced. */
function real<T extends object, K extends keyof T & string>(owner: T, name: K): T[K] {
  return (owner[name] as any).clock?.[`_${name}`] ?? owner[name];
}

const nextTick = real(process, "nextTick");
export const setImmediate = real(timers, "setImmediate");
export const setInterval = real(timers, "setInterval");
export const clearInterval = real(timers, "clearInterval");

const resolved = Promise.resolve();

/** Runs `job` in a microtask, in the caller's async context. */
export function soon(job: () => void): void {
  void resolved.then(job);
}

/** Runs `job` when no microtask is left, and before any timer or I/O. */
export function afterMicrotasks(job: () => void): void {
  soon(() => nextTick(job));
}
