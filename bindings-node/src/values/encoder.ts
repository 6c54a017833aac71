// Writes a program's values as the text that native/src/decode.rs reads.
//
//   u undefined   z null   t true   f false   n1.5; number   s3:abc string   ? unknown   r7; resource
//   [ items ]     { s1:k value … } map, which starts with `a` for an asset and `A` for an archive
//   o d7; d8; value    an output and its dependencies (`O` if secret)
//   p7; s3:arn output  an output that is a resource's own property, for the planner
//   I D C B S value    a BigInt, Date, collection, buffer or symbol, and what is sent for it
//   @ > #              a cycle, too deep, too big

import { Cell, plainResult } from "./cell";
import { lossOf } from "./markers";
import { addon } from "./native";
import { cellOf } from "./steps";

const { depth: MAX_DEPTH, values: MAX_VALUES, bytes: MAX_BYTES } = addon.limits();

/** The list of a request's parts, and the map of its inputs, are no part of a value's depth. */
const ENVELOPE = 2;

/** Pieces are joined in batches, to keep a huge value's memory near the size of its text. */
const BATCH = 1 << 14;

/** Text that stands for the shape of a value. */
class Mark {
  constructor(readonly text: string) {}
}

const [LIST, LIST_END, MAP, MAP_END, OUTPUT, SECRET, UNKNOWN] = Array.from("[]{}oO?", (text) => new Mark(text));

/** A mark, or a key or a scalar as it was read. A whole program may be waiting in this form, which is the smallest. */
type Piece = Mark | string | number | boolean | bigint | symbol | null | undefined;

function spell(piece: Piece): string {
  switch (typeof piece) {
    case "string":
      return `s${piece.length}:${piece}`;
    case "object":
      return piece === null ? "z" : piece.text;
    case "number":
      return `n${Object.is(piece, -0) ? "-0" : piece};`;
    case "boolean":
      return piece ? "t" : "f";
    case "bigint":
      return "I{}";
    case "symbol":
      return "S{}";
    default:
      return "u";
  }
}

/** A container that is being written. A list has no keys. */
interface Frame {
  readonly container: any;
  readonly keys: string[] | undefined;
  readonly secret: boolean;
  next: number;
}

/** A part of a request that is an object's own properties, whatever else the object may be. */
export class Fields {
  /** @param noun What a message calls each. A resource among values is waited for, and one among options is not. */
  constructor(
    readonly of: object,
    readonly noun: "input" | "argument" | "output" | "option",
    readonly keep?: (key: string) => boolean,
    /** Whether to mark each output that is a resource's own property. */
    readonly traced = false,
  ) {}
}

/** A part of a request that is made when the walk comes to it. It gives a cell for as long as it isn't ready. */
export abstract class LatePart {
  abstract make(named: object[]): Fields | Cell;
}

/** Knows each resource by a number. */
export interface Numbering {
  idOf(resource: object): number;
}

/** Reads the parts of a request in order. It stops at each promise or output until that has settled. */
export class Encoder {
  /** Whether there was a resource among the values. */
  sawReference = false;
  readonly #numbering: Numbering;
  readonly #frames: Frame[] = [];
  readonly #pieces: Piece[] = [];
  /** The resources that were met, and those that the outputs come from. */
  readonly #named: object[] = [];
  #fields?: Fields;
  #text = "";
  #values = 0;
  #bytes = 0;
  /** What the walk has stopped at: an output, a promise, a resource or a late part. */
  #obstacle?: any;
  #awaited?: Cell;
  /** Whether the value that is being written came out of a secret output. */
  #secret = false;

  constructor(numbering: Numbering, parts: unknown[]) {
    this.#numbering = numbering;
    this.#enter(LIST, parts, undefined);
  }

  /** The place in the list of parts that the walk has come to. */
  get part(): number {
    return this.#frames[0].next - 1;
  }

  /** Names the field that the walk is in, if it is in one. */
  get field(): string | undefined {
    const frame = this.#frames[1];
    return this.#fields && frame ? `the ${this.#fields.noun} \`${frame.keys?.[frame.next - 1]}\`` : undefined;
  }

  /** Returns the text or, if the walk has to wait, the cell after whose settling it can be run again. */
  run(): string | Cell {
    for (;;) {
      if (this.#obstacle) {
        const awaited = this.#overcome();
        if (awaited) return awaited;
      } else if (this.#frames.length > 0) this.#advance();
      else return this.#text + this.#pieces.map(spell).join("");
    }
  }

  /**
   * Reads up to the next point at which the official SDK yields, and says for how many microtasks it does: one after
   * each value, and another after a map. At the end, and at anything that has to be waited for, it says 0.
   */
  step(): number {
    const frames = this.#frames;
    while (frames.length > 0 && !this.#obstacle) {
      const [depth, { keys }] = [frames.length, frames[frames.length - 1]];
      this.#advance();
      if (frames.length <= depth && !this.#obstacle) return frames.length < depth && keys ? 2 : 1;
    }
    return 0;
  }

  /** Writes one value, or the start or the end of a container. */
  #advance(): void {
    const frames = this.#frames;
    const pieces = this.#pieces;
    const frame = frames[frames.length - 1];
    const { container, keys } = frame;
    this.#secret = false;
    if (frame.next >= (keys ?? container).length) {
      pieces.push(keys ? MAP_END : LIST_END);
      frames.pop();
      if (frames.length === 1) this.#fields = undefined;
    } else if (keys) {
      const key = keys[frame.next++];
      this.#bytes += key.length;
      pieces.push(key);
      this.#write(container[key]);
    } else {
      this.#write(container[frame.next++]);
    }
    if (pieces.length > BATCH) this.#text += pieces.splice(0).map(spell).join("");
  }

  #write(value: any): void {
    if (typeof value === "string") this.#bytes += value.length;
    if (++this.#values > MAX_VALUES || this.#bytes > MAX_BYTES) return this.#refuse("#");
    if (typeof value === "object" && value !== null) this.#writeObject(value);
    else this.#pieces.push(value);
  }

  #writeObject(value: any): void {
    if (Array.isArray(value)) return this.#enter(LIST, value, undefined);
    if (value.__pulumiOutput === true || value instanceof Promise || value instanceof LatePart) {
      this.#obstacle = value;
    } else if (value instanceof Fields) {
      const keys = Object.keys((this.#fields = value).of);
      this.#enter(MAP, value.of, value.keep ? keys.filter(value.keep) : keys);
    } else if (value.__pulumiResource === true) {
      if (this.#fields && this.#fields.noun !== "option") this.#obstacle = value;
      else this.#name("r", value);
    } else if (value.__pulumiAsset === true || value.__pulumiArchive === true) {
      this.#enter(new Mark(value.__pulumiAsset ? "a" : "A"), value, Object.keys(value));
    } else if (value.__pulumiUnknown === true) {
      this.#pieces.push(UNKNOWN);
    } else {
      const loss = lossOf(value);
      if (loss === "B" && value.length > MAX_VALUES) this.#refuse("#");
      else this.#enter(loss ? new Mark(`${loss}{`) : MAP, value, Object.keys(value));
    }
  }

  #name(tag: string, resource: object): void {
    this.#named.push(resource);
    this.#pieces.push(new Mark(`${tag}${this.#numbering.idOf(resource)};`));
  }

  /** Writes what the walk has stopped at, or returns the cell that it has to wait for. */
  #overcome(): Cell | undefined {
    const obstacle = this.#obstacle;
    // Any other question about an output would go through its proxy.
    const isOutput = obstacle.__pulumiOutput === true;
    const isLate = !isOutput && obstacle instanceof LatePart;
    const content = isLate ? obstacle.make(this.#named) : (this.#awaited ??= cellFor(obstacle));
    if (content instanceof Cell && !content.settled) return content;
    this.#obstacle = this.#awaited = undefined;
    if (content instanceof Fields) return void this.#write(content);

    const { value, known, secret, deps } = content.take();
    if (isOutput) {
      const origin = this.#fields?.traced && content.origin;
      if (origin) this.#pieces.push(new Mark(`p${this.#numbering.idOf(content.sources[0])};`), origin);
      this.#secret ||= secret;
      this.#pieces.push(secret ? SECRET : OUTPUT);
      for (const dep of deps) this.#name("d", dep);
    } else if (obstacle.__pulumiResource === true) {
      this.sawReference = true;
      return void this.#name("r", obstacle);
    }
    if (known) this.#write(value);
    else this.#pieces.push(UNKNOWN);
  }

  #enter(opening: Mark, container: object, keys: string[] | undefined): void {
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
    this.#text = this.#frames
      .splice(0)
      .reduceRight(
        (inner, { keys, secret, next }) =>
          (secret ? "O" : "") + (keys ? `{${spell(keys[next - 1])}${inner}}` : `[${"u".repeat(next - 1)}${inner}]`),
        this.#secret ? `O${reason}` : reason,
      );
  }
}

function cellFor(obstacle: any): Cell {
  if (obstacle.__pulumiOutput === true) return cellOf(obstacle);
  if (!(obstacle instanceof Promise)) return cellOf(obstacle.urn);
  const cell = new Cell(undefined);
  return cell.afterPromise(obstacle, (value) => cell.settle(plainResult(value)));
}
