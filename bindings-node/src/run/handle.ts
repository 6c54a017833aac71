import { Cell, type Resources } from "../values/cell";
import type { Run } from "./run";

/** Links a resource object to its record in the core. */
export class Handle {
  /** The error, if the resource failed before it reached the core. */
  failure?: { error: unknown };
  #settled = false;
  #waiting?: (() => void)[];

  constructor(
    readonly run: Run,
    readonly id: number,
  ) {}

  /** Calls `action` once the resource is registered or has failed, or immediately if that has already happened. */
  whenSettled(action: () => void): void {
    if (this.#waiting) this.#waiting.push(action);
    else if ((this.#settled ||= this.run.native.watch(this.id))) action();
    else this.#waiting = [action];
  }

  settle(): void {
    const waiting = this.#waiting;
    this.#settled = true;
    this.#waiting = undefined;
    waiting?.forEach((action) => action());
  }
}

/** A copy or a proxy of a resource has the same handle as the original. */
export function handleOf(resource: object | undefined): Handle | undefined {
  return (resource as { __handle?: () => Handle } | undefined)?.__handle?.();
}

/** A cell that settles when a resource does. */
export class ResourceCell extends Cell {
  constructor(
    readonly handle: Handle,
    sources: Resources,
  ) {
    super(handle.run, sources);
  }
}
