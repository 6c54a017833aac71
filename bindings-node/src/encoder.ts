// Writes a program's values as the text that native/src/decode.rs reads.
//
//   u undefined   z null   t true   f false   n1.5; number   s3:abc string   ? unknown   r7; resource
//   [ items ]     { 1:k value … } map, which starts with `a` for an asset and `A` for an archive
//   o d7; d8; value    an output and its dependencies (`O` if secret)
//   I D C B S value    a BigInt, Date, collection, buffer or symbol, and what is sent for it
//   @ > #              a cycle, too deep, too big

import { Cell, plainResult } from "./cell";
import { cellOf } from "./lifting";
import { lossOf } from "./loss";
import { addon } from "./native";
import type { Resource } from "./resource";
import { handleOf, type Session } from "./session";

const [MAX_DEPTH, MAX_VALUES, MAX_BYTES] = addon.limits();

/** The list of a request's parts, and the map of its inputs, are no part of a value's depth. */
const ENVELOPE = 2;

/** Pieces are joined in batches, to keep a huge value's memory near the size of its text. */
const BATCH = 1 << 14;

/** A container that is being written. A list has no keys. */
interface Frame {
  readonly container: any;
  readonly keys: string[] | undefined;
  readonly secret: boolean;
  next: number;
}

/** Stands for an object whose own properties are wanted, whatever else it may be. */
export class Fields {
  constructor(readonly of: object) {}
}

/** The core's number for a resource. One from another run, or from the engine, is known by its URN. */
export function idOf(session: Session, resource: Resource): number {
  const handle = handleOf(resource);
  if (handle?.session === session) return handle.id;
  const { urn, id, getPackage } = resource as any;
  const [urnCell, idCell] = [cellOf(urn), id && getPackage && cellOf(id)];
  if (!urnCell.settled || idCell?.settled === false) {
    throw new Error("ferrule: a resource of another run was used in this one before it had been registered");
  }
  const adopted = session.native.adopt(urnCell.take().value, idCell && (idCell.take().value ?? ""));
  session.resources[adopted] ??= resource;
  return adopted;
}

/** Reads values in order, and stops at each promise or output until it has settled, as the official SDK does. */
export class Encoder {
  /** The place in the root list of the last part that had a resource in it, or -1. */
  lastPartWithResource = -1;
  readonly #session: Session;
  readonly #frames: Frame[] = [];
  readonly #pieces: (string | number)[] = [];
  #text = "";
  #values = 0;
  #bytes = 0;
  #awaited?: Cell;
  #awaitsOutput = false;
  /** Whether the value that is being written came out of a secret output. */
  #secret = false;

  constructor(session: Session, root: unknown) {
    this.#session = session;
    this.#write(root);
  }

  /** Returns the text or, if the walk has to wait, the cell after whose settling it can be run again. */
  run(): string | Cell {
    const frames = this.#frames;
    const pieces = this.#pieces;
    for (;;) {
      if (this.#awaited) {
        if (!this.#awaited.settled) return this.#awaited;
        this.#resume(this.#awaited);
        continue;
      }
      if (frames.length === 0) return this.#text + pieces.join("");
      this.#secret = false;
      const frame = frames[frames.length - 1];
      const { container, keys } = frame;
      if (frame.next >= (keys ?? container).length) {
        pieces.push(keys ? "}" : "]");
        frames.pop();
      } else if (keys) {
        const key = keys[frame.next++];
        this.#bytes += key.length;
        pieces.push(key.length, ":", key);
        this.#write(container[key]);
      } else {
        this.#write(container[frame.next++]);
      }
      if (pieces.length > BATCH) this.#text += pieces.splice(0).join("");
    }
  }

  #write(value: any): void {
    const pieces = this.#pieces;
    if (typeof value === "string") this.#bytes += value.length;
    if (++this.#values > MAX_VALUES || this.#bytes > MAX_BYTES) return this.#refuse("#");
    switch (typeof value) {
      case "string":
        return void pieces.push("s", value.length, ":", value);
      case "object":
        return value === null ? void pieces.push("z") : this.#writeObject(value);
      case "number":
        return void pieces.push("n", Object.is(value, -0) ? "-0" : value, ";");
      case "boolean":
        return void pieces.push(value ? "t" : "f");
      case "bigint":
        return void pieces.push("I{}");
      case "symbol":
        return void pieces.push("S{}");
      default:
        return void pieces.push("u");
    }
  }

  #writeObject(value: any): void {
    if (Array.isArray(value)) return this.#enter("[", value, undefined);
    if (value.__pulumiOutput === true) {
      this.#awaited = cellOf(value);
      this.#awaitsOutput = true;
    } else if (value instanceof Fields) {
      this.#enter("{", value.of, Object.keys(value.of));
    } else if (value instanceof Promise) {
      const cell = new Cell();
      this.#awaited = cell.afterPromise(value, (value) => cell.settle(plainResult(value)));
      this.#awaitsOutput = false;
    } else if (value.__pulumiResource === true) {
      this.lastPartWithResource = (this.#frames[0]?.next ?? 0) - 1;
      this.#pieces.push("r", idOf(this.#session, value), ";");
    } else if (value.__pulumiAsset === true || value.__pulumiArchive === true) {
      this.#enter(value.__pulumiAsset ? "a" : "A", value, Object.keys(value));
    } else if (value.__pulumiUnknown === true) {
      this.#pieces.push("?");
    } else {
      const loss = lossOf(value);
      if (loss === "B" && value.length > MAX_VALUES) this.#refuse("#");
      else this.#enter(loss ? `${loss}{` : "{", value, Object.keys(value));
    }
  }

  #resume(cell: Cell): void {
    this.#awaited = undefined;
    const { value, known, secret, deps } = cell.take();
    if (this.#awaitsOutput) {
      this.#secret ||= secret;
      this.#pieces.push(secret ? "O" : "o");
      for (const dep of deps) this.#pieces.push("d", idOf(this.#session, dep), ";");
    }
    if (known) this.#write(value);
    else this.#pieces.push("?");
  }

  #enter(opening: string, container: object, keys: string[] | undefined): void {
    const frames = this.#frames;
    for (let depth = 0; depth < frames.length; depth++) {
      if (frames[depth].container === container) return this.#refuse("@");
    }
    if (frames.length >= MAX_DEPTH + ENVELOPE) return this.#refuse(">");
    this.#pieces.push(opening);
    frames.push({ container, keys, secret: this.#secret, next: 0 });
  }

  /** Ends the walk, and keeps only the way to this place, which the core then names. */
  #refuse(reason: string): void {
    this.#pieces.length = 0;
    this.#text = this.#frames.splice(0).reduceRight(
      (inner, { keys, secret, next }) => {
        const key = keys?.[next - 1];
        return (secret ? "O" : "") + (keys ? `{${key?.length}:${key}${inner}}` : `[${"u".repeat(next - 1)}${inner}]`);
      },
      this.#secret ? `O${reason}` : reason,
    );
  }
}

/** Encodes `root` once everything in it has settled, and then calls `send`. Whatever throws goes to `fail`. */
export function encode(
  session: Session,
  root: unknown,
  send: (text: string, encoder: Encoder) => void,
  fail: (error: unknown) => void,
): void {
  let encoder: Encoder | undefined;
  const step = () => {
    try {
      const result = (encoder ??= new Encoder(session, root)).run();
      if (typeof result === "string") send(result, encoder);
      else result.listen(step);
    } catch (error) {
      fail(error);
    }
  };
  step();
}
