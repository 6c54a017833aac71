// Loads the TypeScript compiler with the V8 bytecode from an earlier run, since parsing its nine megabytes takes longer
// than compiling an edited file.
//
// Node's `enableCompileCache` is not used: on Node 24 it took 210 ms to load TypeScript 5.9 and compile one line, where
// this takes 150 ms, and Node 20 lacks it.

import { isAscii } from "node:buffer";
import Module = require("node:module");
import path = require("node:path");
import { Script } from "node:vm";
import type * as ts from "typescript";

import { digest, readCache, writeCache } from "./disk-cache";
import { invalidProject } from "./errors";
import type { FileRecorder } from "./recorder";

/** Wraps a file as a CommonJS function. The text is decoded in one piece, which keeps it outside V8's heap. */
function wrapped(text: Buffer): string {
  const [head, tail] = Module.wrap("\0").split("\0");
  const bytes = Buffer.concat([Buffer.from(head), text, Buffer.from(tail)]);
  return bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
}

/** Works like `require(file)`. `stamp` is the digest of the file's `text`. */
function requireWithBytecode(file: string, text: Buffer, stamp: string): any {
  if (file in require.cache) return require(file);
  const name = `bytecode/${digest([file, process.versions.v8, process.arch].join("\n"))}`;
  const cachedData = readCache(name, stamp);
  const script = new Script(wrapped(text), { filename: file, cachedData });
  // Saved later, so that the bytecode includes the functions that the compilation has called.
  if (!cachedData || script.cachedDataRejected)
    queueMicrotask(() => writeCache(name, script.createCachedData(), stamp));

  const module = Object.assign(new Module(file), { filename: file, loaded: true });
  const wrapper = script.runInThisContext();
  wrapper.call(module.exports, module.exports, Module.createRequire(file), module, file, path.dirname(file));
  require.cache[file] = module;
  return module.exports;
}

/** Loads the compiler in `file`, and records the compiler's own files so that an upgrade invalidates the cache. */
export function loadCompiler(file: string, recorder: FileRecorder): typeof ts {
  const text = recorder.readBytes(file);
  const stamp = recorder.digestOf(file);
  if (!text || !stamp) throw invalidProject(`The TypeScript compiler at ${file} can't be read`);
  const compiler: typeof ts = requireWithBytecode(file, text, stamp);
  // The package @typescript/typescript6 only re-exports another package.
  const actual = path.resolve(compiler.sys.getExecutingFilePath());
  if (actual !== file) recorder.readBytes(actual);
  return compiler;
}
