// Places in the user's source. A source map is read only when a place in its file is asked for.

import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import * as path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

/** Functions that give the source map of a file that was compiled in this process. */
export const sourceMapProviders: ((file: string) => string | undefined)[] = [];

type Mapper = (line: number, column: number) => Position;
const mappers = new Map<string, Mapper>();

const PACKAGES = `${path.sep}node_modules${path.sep}`;

export function isLibrary(file: string): boolean {
  return file.startsWith(__dirname) || file.includes(PACKAGES);
}

/** The source map that a file names in its last comment, and the URL that its sources are relative to. */
function linkedMap(file: string): [string, URL] | undefined {
  const link = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(readFileSync(file, "utf8"))?.[1];
  if (!link) return undefined;
  const base = pathToFileURL(file);
  if (link.startsWith("data:")) return [Buffer.from(link.slice(link.indexOf(",")), "base64").toString(), base];
  return [readFileSync(new URL(link, base), "utf8"), new URL(link, base)];
}

function makeMapper(script: string): Mapper {
  const file = script.startsWith("file:") ? fileURLToPath(script) : script;
  const unmapped: Mapper = (line, column) => ({ file, line, column });
  try {
    const provided = sourceMapProviders.map((provider) => provider(file)).find(Boolean);
    const [text, base] = provided ? [provided] : (linkedMap(file) ?? []);
    if (!text) return unmapped;
    const map = new SourceMap(JSON.parse(text));
    return (line, column) => {
      const entry = map.findEntry(line - 1, column - 1);
      if (!("originalLine" in entry)) return unmapped(line, column);
      const source = base && new URL(entry.originalSource, base);
      const original = source?.protocol === "file:" ? fileURLToPath(source) : file;
      return { file: original, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
    };
  } catch {
    // Without a readable map, the place in the file that ran is still right.
    return unmapped;
  }
}

export function original(script: string, line: number, column: number): Position {
  let mapper = mappers.get(script);
  if (!mapper) mappers.set(script, (mapper = makeMapper(script)));
  return mapper(line, column);
}

function positionOf(site: NodeJS.CallSite): Position {
  return original(site.getFileName() ?? "", site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0);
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

function isUsers(site: NodeJS.CallSite): boolean {
  const file = site.getFileName();
  return Boolean(file && !file.startsWith("node:") && !isLibrary(file));
}

/** Where the user's code called `callee`, directly or through libraries. The usual case costs a single frame. */
export function callerOf(callee: CallableFunction | NewableFunction): Position | undefined {
  const [caller] = callSites(1, callee);
  const site = caller && isUsers(caller) ? caller : (callSites(40, callerOf).find(isUsers) ?? caller);
  return site?.getFileName()?.startsWith(__dirname) === false ? positionOf(site) : undefined;
}

/** Makes stack traces name the source of compiled files. */
export function mapStackTraces(): void {
  Error.prepareStackTrace = (error, sites) => {
    const frames = sites.map((site) => {
      const script = site.getFileName();
      if (!script || script.startsWith("node:") || isLibrary(script)) return `\n    at ${site}`;
      const { file, line, column } = positionOf(site);
      const ran = `${script}:${site.getLineNumber()}:${site.getColumnNumber()}`;
      return `\n    at ${String(site).replace(ran, () => `${file}:${line}:${column}`)}`;
    });
    return Error.prototype.toString.call(error) + frames.join("");
  };
}

/** Where each function is defined. It starts the inspector, so it is for error messages only. */
export function definitionsOf(functions: unknown[]): (Position | undefined)[] {
  const session = new (require("node:inspector") as typeof import("node:inspector")).Session();
  const scripts = new Map<string, string>();
  // In the inspected thread itself, every answer comes before `post` returns.
  const ask = (method: string, params?: object): any => {
    let answer;
    session.post(method, params, (_, result) => (answer = result));
    return answer;
  };
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params.url));
  ask("Debugger.enable");
  const positions = functions.map((func) => {
    Object.assign(globalThis, { ferruleSubject: func });
    const { objectId } = ask("Runtime.evaluate", { expression: "ferruleSubject" }).result;
    const facts = ask("Runtime.getProperties", { objectId })?.internalProperties;
    const place = facts?.find(({ name }: any) => name === "[[FunctionLocation]]")?.value.value;
    const script = scripts.get(place?.scriptId);
    return script ? original(script, place.lineNumber + 1, place.columnNumber + 1) : undefined;
  });
  Reflect.deleteProperty(globalThis, "ferruleSubject");
  session.disconnect();
  return positions;
}
