// V8's settings for a process that is there to run one program. They were measured on Node 20, and only it gets them.

/** How much of a function's bytecode runs before V8 looks at it again. */
const BUDGETS = { patient: 1_000_000, eager: 130_000 };

let isTuned = false;

function setFlags(flags: string): void {
  require("node:v8").setFlagsFromString(flags);
}

export function tuneForOneRun(): void {
  isTuned = process.versions.v8.startsWith("11.3.");
  if (!isTuned) return;
  // A program is over in a second, and the optimizing compiler would spend more on its code than it saves. With a
  // larger budget it still takes up whatever runs for long.
  setFlags(`--interrupt-budget=${BUDGETS.patient}`);
  // Most of what a program makes lives to its end, so a full collection need not start ahead of the heap's limit.
  setFlags("--incremental-marking-hard-trigger=100");
  // The other cores are the engine's, and sharing a small collection among threads costs more than it saves.
  setFlags("--no-parallel-scavenge");
}

/** For work that will be repeated many times. V8 takes stored bytecode only under the same flags, so they are put back. */
export function withoutDelay<T>(work: () => T): T {
  if (!isTuned) return work();
  setFlags(`--interrupt-budget=${BUDGETS.eager}`);
  try {
    return work();
  } finally {
    setFlags(`--interrupt-budget=${BUDGETS.patient}`);
  }
}
