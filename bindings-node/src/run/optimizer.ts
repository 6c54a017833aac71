// When V8 optimizes. Only Node 20 has this flag.

/** How much of a function's bytecode runs before V8 looks at it again. */
const BUDGETS = { patient: 1_000_000, eager: 130_000 };

let isDelayed = false;

function setBudget(budget: number): void {
  require("node:v8").setFlagsFromString(`--interrupt-budget=${budget}`);
}

/**
 * A program is over in a second, and the optimizing compiler would spend more on its code than it saves. With a larger
 * budget it still takes up whatever runs for long.
 */
export function delayOptimization(): void {
  isDelayed = process.versions.v8.startsWith("11.3.");
  if (isDelayed) setBudget(BUDGETS.patient);
}

/** For work that will be repeated many times. V8 takes stored bytecode only under the same flags, so they are put back. */
export function withoutDelay<T>(work: () => T): T {
  if (!isDelayed) return work();
  setBudget(BUDGETS.eager);
  try {
    return work();
  } finally {
    setBudget(BUDGETS.patient);
  }
}
