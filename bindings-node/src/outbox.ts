// When inputs are read.
//
// The official SDK reads them only after the program has yielded, so an object that is changed after the constructor
// is sent changed, and real stacks depend on that. Requests are therefore held until the turn ends. But the engine
// should not sit idle while a large program makes its resources, so a registration that has fallen far behind and
// shares nothing with another goes early. It is read again at the end of the turn, and a change fails the run.

import { existsSync, readFileSync } from "node:fs";

import { afterMicrotasks } from "./cell";
import { Encoder, Fields } from "./encoder";
import { RunError } from "./errors";
import { isLibrary } from "./positions";
import type { Registration } from "./registration";
import { getConfig } from "./runtime/settings";
import type { Session } from "./session";

/** How many newer resources there must be before one goes early. */
const LAG = 100;
/** The same for a custom resource whose inputs are all primitives. */
const FLAT_LAG = 8;

const SWITCH = "ferrule:sendEarly";
const WAY_OUT = `or run \`pulumi config set ${SWITCH} false\``;

/** A stack transform applies to all of its turn's resources, so a program that mentions one keeps them back. */
function maySendEarly(): boolean {
  if (/^\s*(false|0)\s*$/i.test(getConfig(SWITCH) ?? "")) return false;
  const own = Object.keys(require.cache ?? {}).filter((file) => !isLibrary(file) && existsSync(file));
  return !own.some((file) => /register(Resource|Stack)Transform\b/.test(readFileSync(file, "latin1")));
}

interface Held {
  readonly registration: Registration;
  /** Whether it must wait for the end of the turn. */
  pinned: boolean;
  /** What was sent, if it went early. */
  sent?: string;
}

export class Outbox {
  readonly #session: Session;
  #held: Held[] = [];
  #tasks: (() => void)[] = [];
  /** For each object in this turn's inputs, the first registration that had it. */
  readonly #owners = new Map<object, Held>();
  #claimed = 0;
  #scheduled = false;
  #maySendEarly?: boolean;

  constructor(session: Session) {
    this.#session = session;
  }

  get empty(): boolean {
    return !this.#scheduled;
  }

  /** Runs `task` when the turn ends. */
  later(task: () => void): void {
    this.#tasks.push(task);
    this.#schedule();
  }

  hold(registration: Registration): void {
    const held = this.#held;
    held.push({ registration, pinned: false });
    this.#schedule();
    if (held.length > FLAT_LAG && held[held.length - 1 - FLAT_LAG].registration.isFlat) this.#sendEarly(FLAT_LAG);
    if (held.length > LAG) this.#sendEarly(LAG);
  }

  /** Throws if it is too late for a stack transform to reach every resource of this turn. */
  checkNothingWentEarly(): void {
    const early = this.#held.find((held) => held.sent !== undefined);
    if (!early) return;
    const problem = "was sent before this transform was registered. Register the transform first";
    const error = new Error(`ferrule: ${early.registration} ${problem}, ${WAY_OUT}.`);
    this.#session.work.report(error);
    throw error;
  }

  #sendEarly(lag: number): void {
    const held = this.#held;
    const candidate = held[held.length - 1 - lag];
    if (candidate.sent !== undefined || this.#session.mocks) return;
    if (!(this.#maySendEarly ??= maySendEarly())) return;
    while (this.#claimed < held.length) this.#claim(held[this.#claimed++]);
    if (!candidate.pinned) candidate.sent = candidate.registration.send();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    afterMicrotasks(() => this.#endTurn());
  }

  #endTurn(): void {
    const [held, tasks] = [this.#held, this.#tasks];
    [this.#held, this.#tasks, this.#claimed, this.#scheduled] = [[], [], 0, false];
    this.#owners.clear();
    for (const task of tasks) task();
    for (const { registration, sent } of held) {
      if (sent === undefined) registration.send();
      else this.#verify(registration, sent);
    }
    this.#session.native.endTurn();
    this.#session.expectEvents();
  }

  /** Pins a registration that has an output or a promise in it, and any two that have an object in common. */
  #claim(held: Held): void {
    const pending: any[] = held.registration.parts.map((part) => (part instanceof Fields ? part.of : part));
    while (pending.length > 0) {
      const value = pending.pop();
      if (typeof value !== "object" || value === null) continue;
      const owner = this.#owners.get(value);
      if (owner) {
        if (owner !== held) owner.pinned = held.pinned = true;
      } else if (value.__pulumiOutput === true || value instanceof Promise || ArrayBuffer.isView(value)) {
        held.pinned = true;
      } else if (value.__pulumiResource !== true) {
        this.#owners.set(value, held);
        for (const item of Array.isArray(value) ? value : Object.values(value)) {
          if (typeof item === "object") pending.push(item);
        }
      }
    }
  }

  #verify(registration: Registration, sent: string): void {
    const session = this.#session;
    try {
      if (new Encoder(session, registration.parts).run() === sent) return;
      const problem = `${this.#firstChange(registration, sent)} was changed after the resource had been sent`;
      throw new RunError(`ferrule: ${registration}: ${problem}. Complete it before the constructor, ${WAY_OUT}.`);
    } catch (error) {
      session.work.report(error);
    }
  }

  /** Names the first option or input whose text is no longer where it was. */
  #firstChange({ parts }: Registration, sent: string): string {
    let at = 1;
    for (const [index, noun] of ["option", "input"].entries()) {
      at++;
      for (const [key, value] of Object.entries((parts[index] as Fields).of)) {
        const text = `${key.length}:${key}${new Encoder(this.#session, value).run()}`;
        if (!sent.startsWith(text, at)) return `the ${noun} \`${key}\``;
        at += text.length;
      }
      at++;
    }
    return "an input";
  }
}
