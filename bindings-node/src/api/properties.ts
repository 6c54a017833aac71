// A resource's outputs, which are read from the core on demand.

import { type Handle, ResourceCell } from "../run/handle";
import type { Cell, Resources } from "../values/cell";
import { isOutput } from "../values/markers";
import { cellOf, follow } from "../values/derive";
import { OutputImpl } from "./lifting";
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

/** The outputs of one resource. Most are never used, so each gets its cell at the first use. */
export class Properties {
  readonly #sources: Resources;
  #cells: Map<string, Cell> | undefined;

  constructor(
    readonly handle: Handle,
    resource: object,
  ) {
    this.#sources = [resource];
  }

  cell(name: string): Cell {
    let cell = (this.#cells ??= new Map<string, Cell>()).get(name);
    if (!cell) this.#cells.set(name, (cell = new Property(this.handle, name, this.#sources)));
    return cell;
  }

  output(name: string): OutputImpl {
    return new OutputImpl(this.cell.bind(this, name));
  }

  /** The official SDK fetches each resource that a response refers to, whether or not the program looks at it. */
  fetchReferences(): void {
    const { handle } = this;
    handle.whenSettled(() => {
      for (const name of handle.run.native.outputNames(handle.id)) void this.cell(name).settled;
    });
  }
}
