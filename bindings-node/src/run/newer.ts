// Stops a program that uses an option, argument or export that only a newer official SDK has. A key that no SDK defines
// stays harmless. The installed package's files tell the two apart, and are read only when an unknown name turns up.
// Its `.d.ts` files are compiler output with a fixed layout, so regular expressions do, and take less code than oxc.

import { existsSync, readFileSync } from "node:fs";
import path = require("node:path");

import { RunError } from "../values/errors";
import { addon } from "../values/native";
import { missingInternal, OFFICIAL } from "./official";
import { callingFiles } from "./positions";

/** A copy of the official package that is newer than the one that Ferrule follows. */
interface Copy {
  readonly folder: string;
  readonly version: string;
}

const copies = new Map<string, Copy | undefined>();
const texts = new Map<string, string>();

function textOf(file: string): string {
  if (!texts.has(file)) texts.set(file, existsSync(file) ? readFileSync(file, "utf8") : "");
  return texts.get(file) as string;
}

/** The copy that code in `folder` imports, if it is a newer one. */
function newerCopyFor(folder: string): Copy | undefined {
  if (copies.has(folder)) return copies.get(folder);
  copies.set(folder, undefined);
  try {
    const manifest = require.resolve(`${OFFICIAL}/package.json`, { paths: [folder] });
    const { version } = JSON.parse(textOf(manifest));
    if (version && addon.isNewerThanReference(version)) copies.set(folder, { folder: path.dirname(manifest), version });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
  }
  return copies.get(folder);
}

/** Throws if the program, or any package among the callers, has a newer copy for which `has` holds. */
function refuseIf(what: string, has: (folder: string) => boolean): void {
  for (const folder of [process.cwd(), ...callingFiles().map(path.dirname)]) {
    const copy = newerCopyFor(folder);
    if (copy && has(copy.folder)) throw new RunError(addon.unsupportedMessage(what, copy.version));
  }
}

/** The members that Ferrule supports of some interfaces in one of the official package's modules. */
export class KnownMembers {
  readonly #known: Set<string>;

  /** @param interfaces A pattern for their names. */
  constructor(
    readonly module: string,
    readonly interfaces: string,
    known: string[],
  ) {
    this.#known = new Set(known);
  }

  /** Throws if `given` sets a member that only a newer SDK has. */
  check(given: any): void {
    if (typeof given !== "object" || given === null) return;
    for (const name of Object.keys(given)) {
      if (this.#known.has(name) || given[name] === undefined) continue;
      refuseIf(`the option \`${name}\``, (folder) => this.#declaredIn(folder).includes(name));
    }
  }

  #declaredIn(folder: string): string[] {
    const blocks = new RegExp(`^export interface (?:${this.interfaces})\\b[^]*?^}`, "gm");
    const bodies = textOf(path.join(folder, `${this.module}.d.ts`)).match(blocks);
    if (!bodies) throw missingInternal(`${this.interfaces.replace(/\\w[*+]/, "")} in ${this.module}.d.ts`);
    return Array.from(bodies.join("\n").matchAll(/^ {4}(?:readonly )?(\w+)\??[:(]/gm), (match) => match[1]);
  }
}

/** The number of parameters in the list that `text` starts inside of. */
function parameterCount(text: string): number {
  let [depth, count] = [0, 1];
  for (const [token] of text.matchAll(/=>|[(<[{}\]>),]/g)) {
    if ("(<[{".includes(token)) depth++;
    else if (token === ",") count += Number(depth === 0);
    else if (token !== "=>" && --depth < 0) break;
  }
  return count;
}

/** Throws if a call has an argument beyond Ferrule's `count` parameters that a newer SDK declares. */
export function checkArguments(module: string, name: string, given: ArrayLike<unknown>, count: number): void {
  for (let place = count; place < given.length; place++) {
    if (given[place] === undefined) continue;
    refuseIf(`the argument ${place + 1} of \`${name}\``, (folder) => {
      const starts = new RegExp(
        `function ${name}\\b[^(]*\\(|class ${name}\\b[^]*?^ +(?:protected )?constructor\\(`,
        "m",
      );
      const [, ...lists] = textOf(path.join(folder, `${module}.d.ts`)).split(starts);
      if (lists.length === 0) throw missingInternal(`${name} in ${module}.d.ts`);
      return lists.some((list) => parameterCount(list) > place);
    });
  }
}

/** What a compiled module exports, each name with whether it is a function or a class. */
function exportsOf(file: string): Map<string, boolean> {
  const text = textOf(`${file}.js`) || textOf((file = path.join(file, "index")) + ".js");
  const own = Array.from(text.matchAll(/\bexports(?:\.|, ")(?!__)(\w+)(?: =|")/g), ([, name]): [string, boolean] => [
    name,
    text.includes(`function ${name}(`) || text.includes(`class ${name} `),
  ]);
  const starred = Array.from(text.matchAll(/__export\w*\(require\("(\.[^"]*)"\)/g), ([, inner]) => inner);
  return new Map([...starred.flatMap((inner) => [...exportsOf(path.join(path.dirname(file), inner))]), ...own]);
}

/** Makes it an error to read a name that only a newer SDK exports. `module` is the namespace's name, or empty. */
export function watchNames(namespace: object, module: string): void {
  const get = (target: object, name: string | symbol, receiver: unknown) => {
    if (typeof name === "string" && !(name in target) && !/^(__|then$|default$)/.test(name)) {
      const has = (folder: string) => {
        const names = exportsOf(path.join(folder, module, "index"));
        if (names.size === 0) throw missingInternal(path.posix.join(module, "index.js"));
        return names.has(name);
      };
      refuseIf(`\`${module && `${module}.`}${name}\``, has);
    }
    return Reflect.get(target, name, receiver);
  };
  Object.setPrototypeOf(namespace, new Proxy({}, { get }));
}

/** ES imports read only own properties and ignore errors, so each missing name gets a value that throws on use. */
export function addMissingNames(namespace: object, file: string): void {
  const copy = newerCopyFor(path.dirname(file));
  if (!copy) return;
  for (const [name, isFunction] of exportsOf(file.replace(/\.js$/, ""))) {
    if (name in namespace) continue;
    const refuse = () => {
      throw new RunError(addon.unsupportedMessage(`\`${name}\``, copy.version));
    };
    const value = new Proxy(isFunction ? function () {} : {}, { get: refuse, apply: refuse, construct: refuse });
    Object.defineProperty(namespace, name, { value, configurable: true });
  }
}
