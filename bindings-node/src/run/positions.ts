// Positions in the user's source. A source map is read only when a position in its file is needed.

import { readFileSync } from "node:fs";
import { findSourceMap, SourceMap } from "node:module";
import path = require("node:path");
import { fileURLToPath, pathToFileURL } from "node:url";

import { attempt } from "../values/attempt";
import type { Position } from "../values/native";

type Mapper = (line: number, column: number, site?: NodeJS.CallSite) => Position;
const mappers = new Map<string, Mapper>();

/** The code that Ferrule compiled, by the file or URL that it runs as. */
const compiled = new Map<string, string>();
let nextCompiled: (() => [string, string] | undefined) | undefined;

/** What another loader had made of a file, before Ferrule compiled that. */
const intermediate = new Map<string, string | undefined>();

/** Says that `file` is about to run as `code`, which ends with its source map, as does the code that it was made `from`. */
export function noteCompiled(file: string, code: string, from?: string): void {
  compiled.set(file, code);
  intermediate.set(file, from);
  mappers.delete(file);
}

/** Registers code that another thread compiles. `next` returns a URL and its code until none is left. */
export function expectCompiled(next: () => [string, string] | undefined): void {
  nextCompiled = next;
}

const OWN = path.dirname(__dirname) + path.sep;
const PACKAGES = `${path.sep}node_modules${path.sep}`;

export function isLibrary(file: string): boolean {
  return file.startsWith(OWN) || file.includes(PACKAGES);
}

function asPath(script: string): string {
  return script.startsWith("file:") ? fileURLToPath(script) : script;
}

/** The source map that `code` names in its last comment, and the URL that its sources are relative to. */
function linkedMap(code: string, file: string): [SourceMap, URL] | undefined {
  const link = /^\/\/# sourceMappingURL=(\S+)\s*$/.exec(code.slice(code.lastIndexOf("//# sourceMappingURL=")))?.[1];
  if (!link) return undefined;
  const isInline = link.startsWith("data:");
  const base = isInline ? pathToFileURL(file) : new URL(link, pathToFileURL(file));
  const text = isInline ? Buffer.from(link.slice(link.indexOf(",")), "base64") : readFileSync(base);
  return [new SourceMap(JSON.parse(text.toString())), base];
}

/** @param base What the map's sources are relative to. Without it, the source is `file` itself. */
function mapperOf(file: string, map?: SourceMap, base?: URL): Mapper {
  return (line, column) => {
    const entry = map?.findEntry(line - 1, column - 1);
    if (!entry || !("originalLine" in entry) || entry.originalLine === undefined) return { file, line, column };
    const source = base && URL.canParse(entry.originalSource, base.href) && new URL(entry.originalSource, base);
    const original = source && source.protocol === "file:" ? fileURLToPath(source) : file;
    return { file: original, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
  };
}

/** The position that another stack formatter gives a call. Jest and Vitest expose their source maps only so. */
function formattedPosition(site: NodeJS.CallSite, file: string): Position | undefined {
  // Jest runs tests in a realm of their own, and formats their traces in the main one.
  const format = Error.prepareStackTrace ?? require("node:vm").runInThisContext("Error").prepareStackTrace;
  const frame = format(new Error(), [site]).trimEnd().split("\n").at(-1);
  const [, named, bare, line, column] = /^\s*at (?:.*? \((.+)(?=.*\)$)|(.+)):(\d+):(\d+)\)?$/.exec(frame) ?? [];
  // A folder's name may hold what looks like the start of a frame's parentheses.
  const source = frame.includes(`${file}:`) ? file : asPath(named ?? bare);
  return line && path.isAbsolute(source) ? { file: source, line: Number(line), column: Number(column) } : undefined;
}

/** For a script that Ferrule didn't compile, and whose map Node doesn't know. */
function foreignMapper(file: string): Mapper {
  // Without a readable map, the position in the file that ran is still correct.
  const [map, base] = attempt(() => linkedMap(readFileSync(file, "utf8"), file)) ?? [];
  const onDisk = mapperOf(file, map, base);
  const known = new Map<string, Position>();
  return (line, column, site) => {
    if (!site || Error.prepareStackTrace === formatStack) return onDisk(line, column);
    const key = `${line}:${column}`;
    let position = known.get(key) ?? attempt(() => formattedPosition(site, file));
    const isMapped = position && (position.file !== file || position.line !== line || position.column !== column);
    if (!position || !isMapped) position = onDisk(line, column);
    known.set(key, position);
    return position;
  };
}

function makeMapper(script: string): Mapper {
  for (let next; (next = nextCompiled?.());) compiled.set(...next);
  const file = asPath(script);
  const code = compiled.get(script) ?? compiled.get(file);
  if (code) {
    const [last, first] = [code, intermediate.get(file)].map((one) =>
      mapperOf(file, one ? linkedMap(one, file)?.[0] : undefined),
    );
    return (line, column) => {
      const between = last(line, column);
      return first(between.line, between.column);
    };
  }
  // Node keeps the maps of what a loader such as tsx has compiled.
  const map = script ? findSourceMap(script) : undefined;
  return map ? mapperOf(file, map, pathToFileURL(file)) : foreignMapper(file);
}

function mapperFor(script: string): Mapper {
  let mapper = mappers.get(script);
  if (!mapper) mappers.set(script, (mapper = makeMapper(script)));
  return mapper;
}

function callSites(limit: number, below: CallableFunction | NewableFunction): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = keepSites;
  Error.stackTraceLimit = limit;
  const holder = {} as { stack: NodeJS.CallSite[] };
  Error.captureStackTrace(holder, below);
  const sites = holder.stack;
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  return sites;
}

const keepSites = (_: Error, sites: NodeJS.CallSite[]) => sites;

function isUsers(file: string | null | undefined): boolean {
  return Boolean(file && !file.startsWith("node:") && !isLibrary(file));
}

/** The files of the functions that are running, innermost first. */
export function callingFiles(): string[] {
  const files = callSites(40, callingFiles).map((site) => asPath(site.getFileName() ?? ""));
  return files.filter((file) => path.isAbsolute(file) && !file.startsWith(OWN));
}

/** The file of the function that called `callee`. */
export function callingFile(callee: CallableFunction): string | undefined {
  return callSites(1, callee)[0]?.getFileName() ?? undefined;
}

/** Where the user's code called `callee`, directly or through libraries. The usual case costs a single frame. */
export function callerOf(callee: CallableFunction | NewableFunction): Position | undefined {
  let site = callSites(1, callee)[0];
  let script = site?.getFileName();
  if (!isUsers(script)) {
    site = callSites(40, callerOf).find((outer) => isUsers(outer.getFileName())) ?? site;
    script = site?.getFileName();
  }
  if (script == null || script.startsWith(OWN)) return undefined;
  return mapperFor(script)(site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0, site);
}

function formatStack(error: Error, sites: NodeJS.CallSite[]): string {
  const frames = sites.map((site) => {
    const script = site.getFileName();
    if (!script || script.startsWith("node:") || isLibrary(script)) return `\n    at ${site}`;
    const [ranLine, ranColumn] = [site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
    const { file, line, column } = mapperFor(script)(ranLine, ranColumn);
    return `\n    at ${String(site).replace(`${script}:${ranLine}:${ranColumn}`, () => `${file}:${line}:${column}`)}`;
  });
  return Error.prototype.toString.call(error) + frames.join("");
}

/** Makes stack traces name the source of compiled files. */
export function mapStackTraces(): void {
  Error.prepareStackTrace = formatStack;
}

/** Maps a position in running code to its source. It fakes a call site, since test runners map nothing else. */
export function positionAt(script: string, line: number, column: number): Position {
  // The inspector makes a URL of every path.
  const file = asPath(script);
  const known = { getFileName: file, getScriptNameOrSourceURL: file, getLineNumber: line, getColumnNumber: column };
  const answers: Record<string, unknown> = { ...known, isToplevel: true, toString: `${file}:${line}:${column}` };
  const names = Object.getOwnPropertyNames(Object.getPrototypeOf(callSites(1, positionAt)[0]));
  const site = Object.create(Object.fromEntries(names.map((name) => [name, () => answers[name] ?? null])));
  return mapperFor(script)(line, column, site);
}
