// A run that stands still. The core keeps the clock and finds cycles; this side says what it waits for.

import { type Cell, Deferred } from "../values/cell";
import { clearInterval, setInterval } from "../values/clock";
import { addon, type Wait } from "../values/native";
import { definitionOf } from "./definitions";
import { ResourceCell } from "./handle";
import type { Run } from "./run";
import { PROGRAM } from "./work";

/** Finding a callback's place takes the inspector, and so many are enough to find the fault. */
const MOST_APPLIES = 50;

/** The resources that have to be registered before `cell` can settle. */
function blockers(run: Run, cell: Cell | undefined): number[] {
  const causes = cell?.causes() ?? [];
  return causes.flatMap((cause) => (cause instanceof ResourceCell && cause.handle.run === run ? cause.handle.id : []));
}

/** All that the run waits for on this side. What says the most comes first. */
export function waitsOf(run: Run, mostApplies = MOST_APPLIES): Wait[] {
  const applies = [...run.applies].slice(0, mostApplies);
  const described = applies.map(([cell, callback]) => {
    const place = definitionOf(callback);
    return { what: place ? `the apply at ${place.file}:${place.line}` : "an apply", on: blockers(run, cell) };
  });
  const isLibrarys = ({ what }: Wait) => Number(what.includes("node_modules"));
  const tasks = [...run.tasks].map(({ what, resource, awaited }) => ({ what, resource, on: blockers(run, awaited) }));
  const isProgram = ({ what }: Wait) => Number(what === PROGRAM);
  return [...described, ...tasks].sort((a, b) => isProgram(a) - isProgram(b) || isLibrarys(a) - isLibrarys(b));
}

/** Fails the run, which the caller knows can't go on. */
export function reportStuck(run: Run, waits = waitsOf(run)): void {
  run.report(run.errorOf(run.native.stuck(waits)));
  run.expectEvents();
}

/** Whether something waits for a deferred output that nothing can resolve any more. */
function awaitsAbandoned(run: Run): boolean {
  const awaited = [...run.tasks].flatMap((task) => task.awaited ?? []);
  const cells = [...awaited, ...[...run.applies.keys()].slice(0, MOST_APPLIES)];
  return cells.some((cell) => cell.causes().some((cause) => cause instanceof Deferred && cause.abandoned));
}

/**
 * Looks at the run now and then, without keeping the process alive, until the function that it returns is called.
 *
 * @param onGivingUp Is called once the run has been failed for standing still.
 * @param isPaused Whether someone else watches the run for now.
 */
export function keepWatch(run: Run, onGivingUp: () => void, isPaused = () => false): () => void {
  let [seen, asked] = [-1, -1];
  // The core's first question in each standstill is about cycles, in which no apply has a part.
  const waits = () => {
    const isFirst = asked !== run.progress;
    asked = run.progress;
    return waitsOf(run, isFirst ? 0 : MOST_APPLIES);
  };
  const look = () => {
    if (isPaused()) return;
    const standsStill = seen === run.progress && !run.busy;
    const failure = run.native.keepWaiting((seen = run.progress), waits);
    if (failure) run.report(run.errorOf(failure));
    else if (standsStill && awaitsAbandoned(run)) reportStuck(run);
    else return;
    onGivingUp();
  };
  const timer = setInterval(look, addon.limits().lookInterval).unref();
  return () => clearInterval(timer);
}
