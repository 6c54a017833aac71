// The loaders that the user has put into `nodeargs`, beside Ferrule's preload.

const TSX = /(^|[\\/])tsx([\\/]|$)/;
const OWN_PRELOAD = /ferrule[\\/](.*[\\/])?register(\.js)?$/;

/** The modules that `nodeargs` names as `--flag module` or `--flag=module`. */
function preloads(flag: RegExp): string[] {
  return process.execArgv.flatMap((word, at, words) => {
    const [name, value = words[at + 1]] = word.split(/=(.*)/s);
    return flag.test(name) && !OWN_PRELOAD.test(value) ? [value] : [];
  });
}

/** Whether the user has registered a loader for ES modules. */
export function hasImportLoader(): boolean {
  const isTsx = (name: string) => TSX.test(name) && !/cjs|preflight/.test(name);
  return preloads(/^--(import|loader|experimental[-_]loader)$/).length > 0 || preloads(/^(-r|--require)$/).some(isTsx);
}

/** Whether a preload has taught `require` to load TypeScript. Some releases of Node have a handler of their own. */
export function hasRequireLoader(): boolean {
  const handler = require.extensions[".ts"];
  return handler !== undefined && handler.name !== "loadTS";
}

/** Whether the official launcher would skip its own ES module hooks. It doesn't recognize flags written with `=`. */
export function launcherSeesLoader(): boolean {
  const flags = ["--loader", "--import", "--require"];
  return process.execArgv.some((word, at, words) => flags.includes(word) && !OWN_PRELOAD.test(words[at + 1]));
}
