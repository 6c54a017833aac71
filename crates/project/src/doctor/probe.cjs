// `ferrule doctor` runs this in the program's folder: first directly, and then as the program that Pulumi's launcher starts.

const { existsSync, readFileSync, realpathSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");

const fromProgram = createRequire(join(process.cwd(), "index.js"));

function find(name) {
  try {
    return fromProgram.resolve(name);
  } catch {
    return null;
  }
}

function manifestIn(folder) {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trimStart()) ?? {};
  } catch {
    return {};
  }
}

/** Each copy of Ferrule, the official SDK and the provider packages that the program's dependencies lead to. */
function installations() {
  const [found, seen] = [{}, new Set()];
  let root = process.cwd();
  while (!existsSync(join(root, "package.json")) && dirname(root) !== root) root = dirname(root);
  const own = manifestIn(root);
  const declared = { ...own.dependencies, ...own.devDependencies, ...own.optionalDependencies };
  const pending = [[process.cwd(), ["@pulumi/pulumi", "ferrule", ...Object.keys(declared)]]];
  for (const [from, names] of pending) {
    const { paths } = createRequire(join(from, "index.js")).resolve;
    for (const name of names) {
      const link = paths(name)?.find((modules) => existsSync(join(modules, name, "package.json")));
      const folder = link && realpathSync(join(link, name));
      if (!folder || seen.has(folder)) continue;
      seen.add(folder);
      const { dependencies, optionalDependencies, peerDependencies, ...manifest } = manifestIn(folder);
      const realName = String(manifest.name ?? name);
      if (realName === "ferrule" || realName === "@pulumi/pulumi" || manifest.pulumi?.resource) {
        (found[realName] ??= []).push({ version: String(manifest.version), folder });
      }
      pending.push([folder, Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })]);
    }
  }
  return found;
}

const answer = {
  executable: process.execPath,
  is_bun: "bun" in process.versions,
  launcher: find(process.env.PULUMI_LANGUAGE_NODEJS_RUN_PATH || "@pulumi/pulumi/cmd/run"),
  has_ferrule: find("ferrule/register") !== null,
  toolchain: find("ferrule/toolchain"),
  installations: require.main === module ? installations() : {},
  // The official SDK has no `isActive`.
  on_ferrule: require.main !== module && fromProgram("@pulumi/pulumi").isActive?.() === true,
};
writeFileSync(process.env.FERRULE_ANSWER, JSON.stringify(answer));
process.exit(0);
