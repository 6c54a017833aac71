// Loads the compiler with the bytecode that V8 made of it in an earlier run. Parsing its nine megabytes would
// otherwise take longer than compiling an edited file.

import { isAscii } from "node:buffer";
import Module = require("node:module");
import path = require("node:path");
import { Script } from "node:vm";
import type * as ts from "typescript";

import { invalidProject } from "./errors";
import type { Witness } from "./facts";
import { digest, type Store } from "./store";

/** The code of a module's function. Decoded in one piece, it stays outside V8's heap and is never copied again. */
function wrapped(text: Buffer): string {
  const [head, tail] = Module.wrap("\0").split("\0");
  const bytes = Buffer.concat([Buffer.from(head), text, Buffer.from(tail)]);
  return bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
}

/** `require(file)`, for a file with this `text` and its digest `stamp`. */
function requireWithBytecode(file: string, text: Buffer, stamp: string, store: Store): any {
  if (file in require.cache) return require(file);
  const name = `bytecode/${digest([file, process.versions.v8, process.arch].join("\n"))}`;
  const cachedData = store.read(name, stamp);
  const script = new Script(wrapped(text), { filename: file, cachedData });
  // By then it holds the functions that a compilation calls.
  if (!cachedData || script.cachedDataRejected)
    queueMicrotask(() => store.write(name, script.createCachedData(), stamp));

  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  const wrapper = script.runInThisContext();
  wrapper.call(module.exports, module.exports, Module.createRequire(file), module, file, path.dirname(file));
  require.cache[file] = module;
  return module.exports;
}

/** Loads the compiler in `file`, and tells `witness` which files it is made of. */
export function loadCompiler(file: string, witness: Witness, store: Store): typeof ts {
  const text = witness.readBytes(file);
  const stamp = witness.digestOf(file);
  if (!text || !stamp) throw invalidProject(`The TypeScript compiler at ${file} can't be read`);
  const compiler: typeof ts = requireWithBytecode(file, text, stamp, store);
  // The package @typescript/typescript6 only passes on another one's exports.
  const actual = path.resolve(compiler.sys.getExecutingFilePath());
  if (actual !== file) witness.readBytes(actual);
  return compiler;
}
