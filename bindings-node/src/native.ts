// The Rust side, in ../native. Values go in as the text that encoder.ts writes, and come out as JSON.

import type { Position } from "./positions";

export const enum Kind {
  Custom,
  Remote,
  Component,
  InitializingComponent,
}

export const enum Severity {
  Debug,
  Info,
  Warning,
  Error,
}

export interface RunSettings {
  project: string;
  stack: string;
  dryRun: boolean;
  config: Record<string, string>;
  parallel?: number;
  monitor?: string;
  engine?: string;
}

export interface Heritage {
  provider?: number;
  providers: [string | undefined, number][];
  protect?: boolean;
  descendants?: string;
}

export interface Failure {
  kind: string;
  message: string;
}

/** The content of an output, with its value in wire form, or its failure. */
export interface Outcome {
  value?: unknown;
  known: boolean;
  secret: boolean;
  deps: number[];
  error?: Failure;
}

export interface Callback {
  role: "transform" | "invokeTransform" | "hook" | "errorHook" | "mockResource" | "mockCall";
  function: number;
  args: any;
}

export type Verdict = "done" | "failed" | "retry" | "transformed" | "mocked" | "returned";

export type Event =
  ["settled", number] | ["done", number, Outcome] | ["callback", number, Callback] | ["log", Severity, string];

export type Ticket = number;

/** One run. See `ferrule_core::runtime::Runtime` for each method. */
export interface Runtime {
  configure(config: Record<string, string>): void;
  declare(type: string, name: string, kind: Kind, parent?: number, heritage?: Heritage, at?: Position): number;
  adopt(urn: string, providerId?: string): number;
  providers(id: number): [string, number][];
  register(id: number, request: string): void;
  registerOutputs(id: number, request: string): Ticket;
  initialized(id: number): void;
  fail(id: number, reason: string): string;
  endTurn(): void;
  watch(id: number): boolean;
  /** The JSON of an {@link Outcome} or, if that is a plain string, of the string. */
  output(id: number, name: string): string;
  outputNames(id: number): string[];
  invoke(token: string, request: string, asOutput: boolean, at?: Position): Ticket;
  call(token: string, request: string, receiver?: number, at?: Position): Ticket;
  registerTransform(callback: number, ofInvokes: boolean): Ticket;
  registerHook(callback: number, name: string, onDryRun: boolean, ignoreErrors: boolean): Ticket;
  registerErrorHook(callback: number, name: string): Ticket;
  registerPackage(spec: {
    baseName: string;
    baseVersion: string;
    downloadUrl: string;
    name: string;
    version: string;
    parameter: Buffer;
  }): Ticket;
  requireVersion(range: string): Ticket;
  answer(ticket: Ticket, verdict: Verdict, content: string): void;
  log(severity: Severity, text: string, resource: number | undefined, streamId: number, ephemeral: boolean): void;
  flushLogs(): void;
  catchUp(): void;
  drain(): string;
  busy(): boolean;
  failure(): string | null;
  outstanding(): string | null;
  finish(): Ticket;
}

export interface Plan {
  json(): string;
  text(): string;
  ops(name: string): string[];
  reasons(name: string): string[];
  check(assertion: string, args: string[]): string | null;
}

export interface TestRun {
  settings(): string;
}

export interface TestStack {
  begin(config?: string): TestRun;
  plan(run: TestRun): Plan;
  up(run: TestRun): Plan;
}

interface Addon {
  Runtime: new (settings: RunSettings, wake: () => void, planner?: TestRun) => Runtime;
  TestStack: new (options: string) => TestStack;
  limits(): [depth: number, values: number, bytes: number];
  spellPath(segments: (string | number)[]): string;
  bestVersion(wanted: string, loaded: string[]): number | null;
  runCli(args: string[], node: string, packageFolder: string): number;
}

function load(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  try {
    return require(`./ferrule.${platform}.node`);
  } catch (cause) {
    const advice = "Install a package that was built for it, or set FERRULE=off to use the official SDK.";
    throw new Error(`ferrule: its native module for ${platform} can't be loaded. ${advice}`, { cause });
  }
}

export const addon = load();
