// The timers, I/O and other pending work of one run. Any of it may still create a resource.
//
// A program that has its own process is over when the event loop is empty. A run that shares its process has to track
// what it has put on the loop, and which outside promises it awaits.

import { createHook } from "node:async_hooks";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { promiseHooks } from "node:v8";

import { callerOf } from "./positions";
import { Run } from "./run";

/** One kind of Node's async resources. */
interface Kind {
  /** Node's names for them. */
  readonly types: RegExp;
  /** How a message names one. */
  readonly noun: string;
  /** Whether it is over after one callback. */
  readonly once?: boolean;
  /** Whether the resource would keep a process alive now. */
  isOpen(resource: any): boolean;
}

const always = () => true;

function isReferenced(resource: any): boolean {
  // An HTTP agent wraps a connection that it reuses.
  const handle = resource.hasRef ? resource : resource.handle;
  // The standard streams are made at their first use, and never closed.
  if (handle?.fd === 1 || handle?.fd === 2 || (handle?.fd === 0 && !handle.reading)) return false;
  return Boolean(handle?.hasRef?.());
}

const KINDS: Kind[] = [
  { types: /^(Timeout|Immediate)$/, noun: "a timer", isOpen: isReferenced },
  { types: /^(TCP|PIPE)SERVERWRAP$/, noun: "a server", isOpen: isReferenced },
  { types: /^(TCP|UDP|PIPE|TTY)WRAP$/, noun: "a socket or pipe", isOpen: isReferenced },
  { types: /^PROCESSWRAP$/, noun: "a child process", isOpen: isReferenced },
  { types: /^(WORKER|MESSAGEPORT)$/, noun: "a worker thread or message port", isOpen: isReferenced },
  { types: /^(FSEVENTWRAP|STATWATCHER)$/, noun: "a file watcher", isOpen: isReferenced },
  { types: /^(FSREQ\w+|FILEHANDLECLOSEREQ)$/, noun: "a file operation", once: true, isOpen: always },
  { types: /^(GET\w+REQWRAP|QUERYWRAP)$/, noun: "a DNS query", once: true, isOpen: always },
  // Node also reports the synchronous forms of these two, which have no callback.
  { types: /^(?!HTTP)[A-Z\d]+REQUEST$/, noun: "a crypto operation", once: true, isOpen: (job) => Boolean(job.ondone) },
  { types: /^ZLIB$/, noun: "a compression", isOpen: (stream) => Boolean(stream.buffer) },
];

interface Item {
  readonly kind: Kind;
  readonly resource: object;
  readonly what: string;
}

const FOREIGN_PROMISE = "a promise that was made outside the program";

/** `noun`, with the line of the user's code that is running. */
function located(noun: string): string {
  const place = callerOf(located);
  return place && !place.file.startsWith("node:") ? `${noun} started at ${place.file}:${place.line}` : noun;
}

export class PendingWork {
  /** By Node's async id. */
  readonly #items = new Map<number, Item>();
  /** The work that async hooks don't show: `fetch` requests, and waits for promises from outside the run. */
  readonly #awaited = new Map<object, string>();
  readonly #stops: CallableFunction[];

  /** Tracks all work that starts in `run` from now until {@link stop}. */
  constructor(run: Run) {
    const isOurs = () => Run.current() === run;
    this.#stops = [this.#followResources(isOurs), this.#followPromises(isOurs), this.#followFetch(isOurs)];
  }

  /** Describes each piece of work that is pending now. */
  list(): string[] {
    const open = [...this.#items.values()].filter(({ kind, resource }) => kind.isOpen(resource));
    return [...new Set([...open.map(({ what }) => what), ...this.#awaited.values()])];
  }

  stop(): void {
    this.#stops.splice(0).forEach((stop) => stop());
  }

  #followResources(isOurs: () => boolean): CallableFunction {
    const items = this.#items;
    const hook = createHook({
      init(id, type, _trigger, resource) {
        const kind = type !== "PROMISE" && isOurs() && KINDS.find(({ types }) => types.test(type));
        if (kind) items.set(id, { kind, resource, what: located(kind.noun) });
      },
      after: (id) => void (items.get(id)?.kind.once && items.delete(id)),
      destroy: (id) => void items.delete(id),
    }).enable();
    return () => hook.disable();
  }

  #followPromises(isOurs: () => boolean): CallableFunction {
    const own = new WeakSet<object>();
    const forget = (promise: object) => void this.#awaited.delete(promise);
    return promiseHooks.createHook({
      init: (promise, parent) => {
        if (!isOurs()) return;
        own.add(promise);
        if (parent && !own.has(parent)) this.#awaited.set(promise, FOREIGN_PROMISE);
      },
      before: forget,
      settled: forget,
    });
  }

  /** `fetch` may reuse a connection that was opened outside the run, so its requests are tracked instead. */
  #followFetch(isOurs: () => boolean): CallableFunction {
    const end = ({ request }: any): void => void this.#awaited.delete(request);
    const listeners = Object.entries({
      "undici:request:create": ({ request }: any): void =>
        void (isOurs() && this.#awaited.set(request, "a call of fetch")),
      "undici:request:trailers": end,
      "undici:request:error": end,
    });
    for (const [channel, listener] of listeners) subscribe(channel, listener);
    return () => listeners.forEach(([channel, listener]) => unsubscribe(channel, listener));
  }
}
