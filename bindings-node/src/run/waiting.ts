// Describes what a stalled run waits for. The core measures the time and finds cycles.

import { type Cell, Deferred } from "../values/cell";
import { clearInterval, setInterval } from "../values/clock";
import { addon, type Wait } from "../values/native";
import { definitionOf } from "./definitions";
import { ResourceCell } from "./handle";
import type { Run } from "./run";
import { PROGRAM } from "./work";

/** Locating a callback needs the inspector, which is slow, and this many are enough to find the fault. */
const MOST_APPLIES = 50;

/** The resources that have to be registered before `cell` can settle. */
function blockers(run: Run, cell: Cell | undefined): number[] {
  const causes = cell?.causes() ?? [];
  return causes.flatMap((cause) => (cause instanceof ResourceCell && cause.handle.run === run ? cause.handle.id : []));
}

/** Everything that the run waits for in JavaScript, the most informative first. */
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

/** Fails the run. The caller must have proof of a deadlock. */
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
 * Polls the run for a stall, without keeping the process alive. Returns the function that stops the polling.
 *
 * @param onFailure Called after a deadlock or the wait limit has failed the run.
 * @param isPaused Whether to skip this poll, because other code is watching the run.
 */
export function watchForStall(run: Run, onFailure: () => void, isPaused = () => false): () => void {
  let asked = -1;
  // In each stall the core first asks only in order to find cycles, and an apply is never part of one.
  const waits = () => {
    const isFirst = asked !== run.progress;
    asked = run.progress;
    return waitsOf(run, isFirst ? 0 : MOST_APPLIES);
  };
  const poll = () => {
    if (isPaused()) return;
    const failure = run.native.keepWaiting(run.progress, waits);
    if (failure) run.report(run.errorOf(failure));
    else if (run.native.stalledPolls() > 0 && awaitsAbandoned(run)) reportStuck(run);
    else return;
    onFailure();
  };
  const timer = setInterval(poll, addon.limits().pollInterval).unref();
  return () => clearInterval(timer);
}
