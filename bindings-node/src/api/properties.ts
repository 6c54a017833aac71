// A resource's outputs, which are read from the core on demand.

import { Handle, ResourceCell } from "../run/handle";
import type { Cell, Resources } from "../values/cell";
import { isOutput } from "../values/markers";
import { cellOf, follow } from "../values/derive";
import { type CellFinder, OutputImpl } from "./lifting";
import { resultOf } from "./received";

/** One output of a resource. It stays encoded in the core unless someone reads it. */
class Property extends ResourceCell {
  #demanded = false;

  constructor(
    handle: Handle,
    readonly name: string,
    sources: Resources,
  ) {
    super(handle, sources);
  }

  override get origin(): string {
    return this.name;
  }

  protected override demand(): void {
    if (this.#demanded) return;
    this.#demanded = true;
    const { handle } = this;
    handle.whenSettled(() => {
      try {
        if (handle.failure) throw handle.failure.error;
        const result = resultOf(handle.run, handle.run.native.output(handle.id, this.name), this.sources);
        // A remote component may answer with an output, which has dependencies of its own.
        if (isOutput(result.value)) follow(this, cellOf(result.value), result);
        else this.settle(result);
      } catch (error) {
        this.fail(error);
      }
    });
  }
}

/** A resource's handle with its outputs. Most are never used, so each gets its cell at the first use. */
export class Properties extends Handle {
  #sources: Resources | undefined;
  #cells: Map<string, Cell> | undefined;

  cell(name: string): Cell {
    let cell = (this.#cells ??= new Map<string, Cell>()).get(name);
    if (cell) return cell;
    this.#cells.set(name, (cell = new Property(this, name, (this.#sources ??= [this.run.resources[this.id]]))));
    return cell;
  }

  /** Gives `resource` this handle, and an output for each name. The two functions keep nothing else alive. */
  attachTo(resource: any, names: string[]): void {
    const handle = this; // eslint-disable-line @typescript-eslint/no-this-alias
    // closure.ts recognises this function by its name.
    resource.__handle = function __handle() {
      return handle;
    };
    const finder: CellFinder = function () {
      return handle.cell(this.__key);
    };
    for (const name of names) {
      const output = new OutputImpl(finder);
      output.__key = name;
      resource[name] = output;
    }
  }

  /** The official SDK fetches each resource that a response refers to, whether or not the program looks at it. */
  fetchReferences(): void {
    this.whenSettled(() => {
      for (const name of this.run.native.outputNames(this.id)) void this.cell(name).settled;
    });
  }
}
