import { Cell, type Resources } from "../values/cell";
import type { Run } from "./run";

/** A resource as one run knows it. */
export class Handle {
  /** What went wrong on this side, if the resource never reached the core. */
  failure?: { error: unknown };
  #settled = false;
  #waiting?: (() => void)[];

  constructor(
    readonly run: Run,
    readonly id: number,
  ) {}

  /** Calls `action` once the engine has answered or the resource has failed: at once, if that is past. */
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
