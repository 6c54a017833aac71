// Writes a program's values as the text that native/src/decode.rs reads.
//
//   u undefined   z null   t true   f false   n1.5; number   s3:abc string   ? unknown   r7; resource
//   [ items ]     { s1:k value … } map, which starts with `a` for an asset and `A` for an archive
//   o d7; d8; value    an output and its dependencies (`O` if secret)
//   p7; s3:arn output  an output that is a resource's own property, for the simulator
//   I D C B S value    a BigInt, Date, collection, buffer or symbol, and what is sent for it
//   @ > #              a cycle, too deep, too big

import { Cell, plainResult } from "./cell";
import { lossOf } from "./markers";
import { addon } from "./native";
import { cellOf } from "./derive";

const { depth: MAX_DEPTH, values: MAX_VALUES, bytes: MAX_BYTES } = addon.limits();

/** The list of a request's parts and the map of its inputs don't count towards a value's depth. */
const ENVELOPE = 2;

/** Pieces are joined in batches, to keep a huge value's memory near the size of its text. */
const BATCH = 1 << 14;

/** A token that describes structure, such as the start of a list. */
class Token {
  constructor(readonly text: string) {}
}

const [LIST, LIST_END, MAP, MAP_END, OUTPUT, SECRET, UNKNOWN] = Array.from("[]{}oO?", (text) => new Token(text));

/** A token, a key or a scalar. A whole program may be held in this form while it waits, so it is kept small. */
type Piece = Token | string | number | boolean | bigint | symbol | null | undefined;

function toText(piece: Piece): string {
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

/** A part of a request that is encoded as the object's own properties, whatever its class. */
export class Entries {
  /** @param noun What a message calls each field. The encoder waits for a resource unless it is an option. */
  constructor(
    readonly of: object,
    readonly noun: "input" | "argument" | "output" | "option",
    readonly keep?: (key: string) => boolean,
    /** Whether to mark each output that is a resource's own property. */
    readonly traced = false,
  ) {}
}

/** A part of a request that is built when the encoder reaches it. Until it is ready, `make` returns a cell. */
export abstract class LatePart {
  abstract make(named: object[]): Entries | Cell;
}

/** Gives each resource its id in the core. */
export interface ResourceIds {
  idOf(resource: object): number;
}

/** Reads the parts of a request in order. It stops at each promise or output until that has settled. */
export class Encoder {
  /** Whether there was a resource among the values. */
  sawReference = false;
  readonly #ids: ResourceIds;
  readonly #frames: Frame[] = [];
  readonly #pieces: Piece[] = [];
  /** The resources that were met, and those that the outputs come from. */
  readonly #named: object[] = [];
  #fields?: Entries;
  #text = "";
  #values = 0;
  #bytes = 0;
  /** What the encoder is waiting for: an output, a promise, a resource or a late part. */
  #pending?: any;
  #awaited?: Cell;
  /** Whether the value that is being written came out of a secret output. */
  #secret = false;

  constructor(ids: ResourceIds, parts: unknown[]) {
    this.#ids = ids;
    this.#enter(LIST, parts, undefined);
  }

  /** The index of the part that is being encoded. */
  get part(): number {
    return this.#frames[0].next - 1;
  }

  /** Names the field that the walk is in, if it is in one. */
  get field(): string | undefined {
    const frame = this.#frames[1];
    return this.#fields && frame ? `the ${this.#fields.noun} \`${frame.keys?.[frame.next - 1]}\`` : undefined;
  }

  /** Returns the text, or else the cell to wait for before calling this again. */
  run(): string | Cell {
    for (;;) {
      if (this.#pending) {
        const awaited = this.#writePending();
        if (awaited) return awaited;
      } else if (this.#frames.length > 0) this.#advance();
      else return this.#text + this.#pieces.map(toText).join("");
    }
  }

  /**
   * Reads up to the next point at which the official SDK yields, and returns for how many microtasks it does: one after
   * each value, and two after a map. Returns 0 at the end, and at anything that has to be waited for.
   */
  readToYield(): number {
    const frames = this.#frames;
    while (frames.length > 0 && !this.#pending) {
      const [depth, { keys }] = [frames.length, frames[frames.length - 1]];
      this.#advance();
      if (frames.length <= depth && !this.#pending) return frames.length < depth && keys ? 2 : 1;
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
    if (pieces.length > BATCH) this.#text += pieces.splice(0).map(toText).join("");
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
      this.#pending = value;
    } else if (value instanceof Entries) {
      const keys = Object.keys((this.#fields = value).of);
      this.#enter(MAP, value.of, value.keep ? keys.filter(value.keep) : keys);
    } else if (value.__pulumiResource === true) {
      if (this.#fields && this.#fields.noun !== "option") this.#pending = value;
      else this.#name("r", value);
    } else if (value.__pulumiAsset === true || value.__pulumiArchive === true) {
      this.#enter(new Token(value.__pulumiAsset ? "a" : "A"), value, Object.keys(value));
    } else if (value.__pulumiUnknown === true) {
      this.#pieces.push(UNKNOWN);
    } else {
      const loss = lossOf(value);
      if (loss === "B" && value.length > MAX_VALUES) this.#refuse("#");
      else this.#enter(loss ? new Token(`${loss}{`) : MAP, value, Object.keys(value));
    }
  }

  #name(tag: string, resource: object): void {
    this.#named.push(resource);
    this.#pieces.push(new Token(`${tag}${this.#ids.idOf(resource)};`));
  }

  /** Writes the value that the encoder was waiting for, or returns its cell if it is still pending. */
  #writePending(): Cell | undefined {
    const pending = this.#pending;
    // This is checked first, because `instanceof` on an output would go through its proxy.
    const isOutput = pending.__pulumiOutput === true;
    const isLate = !isOutput && pending instanceof LatePart;
    const content = isLate ? pending.make(this.#named) : (this.#awaited ??= cellFor(pending));
    if (content instanceof Cell && !content.settled) return content;
    this.#pending = this.#awaited = undefined;
    if (content instanceof Entries) return void this.#write(content);

    const { value, known, secret, deps } = content.take();
    if (isOutput) {
      const origin = this.#fields?.traced && content.origin;
      if (origin) this.#pieces.push(new Token(`p${this.#ids.idOf(content.sources[0])};`), origin);
      this.#secret ||= secret;
      this.#pieces.push(secret ? SECRET : OUTPUT);
      for (const dep of deps) this.#name("d", dep);
    } else if (pending.__pulumiResource === true) {
      this.sawReference = true;
      return void this.#name("r", pending);
    }
    if (known) this.#write(value);
    else this.#pieces.push(UNKNOWN);
  }

  #enter(opening: Token, container: object, keys: string[] | undefined): void {
    const frames = this.#frames;
    for (let depth = 0; depth < frames.length; depth++) {
      if (frames[depth].container === container) return this.#refuse("@");
    }
    if (frames.length >= MAX_DEPTH + ENVELOPE) return this.#refuse(">");
    this.#pieces.push(opening);
    frames.push({ container, keys, secret: this.#secret, next: 0 });
  }

  /** Ends the encoding, and keeps only the path to the current value, which the core names in its error. */
  #refuse(reason: string): void {
    this.#pieces.length = 0;
    this.#text = this.#frames
      .splice(0)
      .reduceRight(
        (inner, { keys, secret, next }) =>
          (secret ? "O" : "") + (keys ? `{${toText(keys[next - 1])}${inner}}` : `[${"u".repeat(next - 1)}${inner}]`),
        this.#secret ? `O${reason}` : reason,
      );
  }
}

function cellFor(pending: any): Cell {
  if (pending.__pulumiOutput === true) return cellOf(pending);
  if (!(pending instanceof Promise)) return cellOf(pending.urn);
  const cell = new Cell(undefined);
  return cell.afterPromise(pending, (value) => cell.settle(plainResult(value)));
}
