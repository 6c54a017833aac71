// The Rust side, in ../../native. Commands and events are records and enums. A program's values go in as the text that
// encoder.ts writes, and come out as JSON, so that they belong to the program's realm even under a test runner's own.

import * as path from "node:path";

import { loadAddon } from "./platform";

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

/** Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

export interface RunSettings {
  project: string;
  stack: string;
  dryRun: boolean;
  config: Record<string, string>;
}

export interface EngineAddress {
  monitor: string;
  engine?: string;
  parallel: number;
}

export interface Heritage {
  provider?: number;
  providers: [string | undefined, number][];
  protect?: boolean;
  descendants?: string;
}

/** Where a provider package has a resource's class. */
export interface ClassPlace {
  /** The files that export it. */
  scripts: string[];
  name: string;
  /** The folder for summaries of declaration files. */
  cache?: string;
}

/** It is called only if there is a path to check. */
type FindClass = () => ClassPlace | undefined;

/** What one transformation did to a resource. */
export interface Edit {
  position?: Position;
  own: boolean;
  changed: boolean;
  added: string[];
}

export interface PackageSpec {
  baseName: string;
  baseVersion: string;
  downloadUrl: string;
  name: string;
  version: string;
  parameter: Buffer;
  extension: boolean;
}

export interface Failure {
  message: string;
  engineGone: boolean;
}

/** The content of an output, or its failure. */
export interface Outcome {
  json?: string;
  known: boolean;
  secret: boolean;
  deps: number[];
  failure?: Failure;
}

export interface Wait {
  resource?: number;
  what: string;
  on: number[];
}

export type StackCallback =
  | { kind: "Transform" | "InvokeTransform" }
  | { kind: "Hook"; name: string; onDryRun: boolean; ignoreErrors: boolean }
  | { kind: "ErrorHook"; name: string };

export interface ResourceCall {
  kind: "Resource";
  token: string;
  name: string;
  custom: boolean;
  inputs: string;
  options: string;
  transforms: number[];
}

export interface InvokeCall {
  kind: "Invoke";
  token: string;
  inputs: string;
  options: string;
}

export interface HookCall {
  kind: "Hook";
  urn: string;
  id: string;
  name: string;
  token: string;
  states: string;
  /** Only an error hook is told this. */
  failedOperation?: string;
  errors: string[];
}

export interface MigrationCall {
  kind: "Migration";
  urn: string;
  oldState: string;
}

export type Call =
  ResourceCall | InvokeCall | HookCall | MigrationCall | { kind: "Types"; token: string; version: string };

export type Answer =
  | { kind: "Done" }
  | { kind: "Failed"; message: string }
  | { kind: "Retry"; retry: boolean }
  | { kind: "Transformed"; parts: string; position?: Position }
  | { kind: "Mocked" | "Returned"; parts: string }
  | { kind: "Migrated"; newState: string; successors: Record<string, string> };

export type Ticket = number;

/** A call without a `callback` is for the mocks, or asks for types. */
export type Event =
  | { kind: "Settled"; id: number }
  | { kind: "Done"; ticket: Ticket; outcome: Outcome }
  | { kind: "Called"; ticket: Ticket; callback?: number; call: Call }
  | { kind: "Log"; severity: Severity; text: string };

/** One run. See `ferrule_core::runtime::Runtime` for each method, and native/src/runtime.rs for a request's parts. */
export interface Runtime {
  isOffline(): boolean;
  readStandIn(key: string): void;
  configure(config: Record<string, string>): void;
  declare(type: string, name: string, kind: Kind, parent?: number, heritage?: Heritage, at?: Position): number;
  adopt(urn: string, providerId?: string): number;
  providers(id: number): [string, number][];
  transformed(id: number, edit: Edit): void;
  register(id: number, request: string, findClass: FindClass): void;
  addRule(rule: string, at?: Position): Failure | null;
  registerOutputs(id: number, parts: string): Ticket;
  initialized(id: number): void;
  fail(id: number, reason: string): void;
  endTurn(): void;
  watch(id: number): boolean;
  /** Most outputs are a plain string, and are given as just that. */
  output(id: number, name: string): Outcome | string;
  outputNames(id: number): string[];
  invoke(token: string, request: string, asOutput: boolean, at?: Position): Ticket;
  call(token: string, request: string, receiver?: number, at?: Position): Ticket;
  exists(type: string, request: string): Ticket;
  registerCallback(what: StackCallback, callback: number): Ticket;
  registerPackage(spec: PackageSpec): Ticket;
  requireVersion(range: string): Ticket;
  answer(ticket: Ticket, answer: Answer, findClass?: FindClass): void;
  log(severity: Severity, text: string, resource: number | undefined, streamId: number, ephemeral: boolean): void;
  flushLogs(): void;
  catchUp(): void;
  drain(): Event[];
  busy(): boolean;
  failure(): Failure | null;
  keepWaiting(progress: number, waits: () => Wait[]): Failure | null;
  stuck(waits: Wait[]): Failure;
  interrupt(signal: string): void;
  objection(how: string, open?: string): Failure | null;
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
  settings(): RunSettings;
  abandon(): void;
  missingMocks(): string | null;
}

export interface TestStack {
  runProject(folder: string, config: string | undefined, node: string, pkg: string): TestRun;
  begin(config?: string): TestRun;
  plan(run: TestRun): Plan;
  up(run: TestRun): Plan;
}

/** Without a module, an entry is the package's own. */
interface Registry {
  add(pkg: string, module: string | undefined, version: string | undefined, entry: number): void;
  best(pkg: string, module: string | undefined, version: string | undefined): number | null;
  forUrn(urn: string, version?: string): { entry: number; isProvider: boolean; token: string; name: string } | null;
}

export const enum Held {
  Nothing,
  List,
  Single,
}

export const enum MergeStep {
  Keep,
  Take,
  Join,
  PerEvent,
}

/** In a copy, names that start with `hidden` are left out, and `mark` is set. */
type Treatment = { kind: "Nothing" | "Urn" } | { kind: "Copy"; hidden?: string; mark?: string };

interface Addon {
  /** With neither an engine nor a planner, the host's mocks answer. */
  Runtime: new (settings: RunSettings, wake: () => void, engine?: EngineAddress, planner?: TestRun) => Runtime;
  TestStack: new (options: string, folder?: string) => TestStack;
  Registry: new () => Registry;
  limits(): { depth: number; values: number; bytes: number; lookInterval: number };
  spellPath(segments: (string | number)[]): string;
  mergeStep(option: string, earlier: Held, later: Held): MergeStep;
  exportTreatment(isResource: boolean, enclosesItself: boolean, dryRun: boolean): Treatment;
  plainKey(key: string): string;
  configBoolean(text: string): boolean | null;
  missingConfig(key: string, secret: boolean): string;
  unusableConfig(key: string, text: string, secret: boolean, problem: string): string;
  createUrn(stack: string, project: string, parent: string | undefined, type: string, name: string): string;
  splitUrn(urn: string): [type: string, name: string] | null;
  splitProviderReference(reference: string): [urn: string, id: string] | null;
  packageOf(token: string): string | null;
  /** Users' text, made safe to print. With `lines`, its line breaks stay. */
  inert(text: string, lines?: boolean): string;
  isNewerThanReference(version: string): boolean;
  lacking(what: string, installed: string): string;
  /** The outline of a declaration file as JSON, unless it has a syntax error. */
  outline(source: Uint8Array): string | null;
  runCli(args: string[], node: string, packageFolder: string): number;
}

export const addon = loadAddon(path.dirname(__dirname)) as Addon;
