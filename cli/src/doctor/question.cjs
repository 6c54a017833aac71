// `ferrule doctor` runs this in the program's folder: first alone, and then as the program of the CLI's launcher.

const { writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");

const fromProgram = createRequire(join(process.cwd(), "index.js"));

function find(name) {
  try {
    return fromProgram.resolve(name);
  } catch {
    return null;
  }
}

/** Of the two SDKs only Ferrule has `path`, and its first releases had no `isActive`. */
function isOnFerrule() {
  const sdk = fromProgram("@pulumi/pulumi");
  return typeof sdk.path === "function" && (sdk.isActive?.() ?? true);
}

const answer = {
  executable: process.execPath,
  is_bun: "bun" in process.versions,
  launcher: find(process.env.PULUMI_LANGUAGE_NODEJS_RUN_PATH || "@pulumi/pulumi/cmd/run"),
  has_ferrule: find("ferrule/register") !== null,
  on_ferrule: require.main !== module && isOnFerrule(),
};
writeFileSync(process.env.FERRULE_ANSWER, JSON.stringify(answer));
process.exit(0);
