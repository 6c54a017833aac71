// Declares the resources in resources.json with the published package. See ../declared.py.
const fs = require("node:fs");
const aws = require("@pulumi/aws");
const pulumi = require("@pulumi/pulumi");

const made = {};

function resolve(value) {
  if (Array.isArray(value)) return value.map(resolve);
  if (typeof value === "object") {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item)]));
  }
  if (typeof value === "string" && value.startsWith("@")) {
    const [name, output] = value.slice(1).split(".");
    return output ? made[name][output] : made[name];
  }
  return value;
}

for (const [name, resource] of Object.entries(JSON.parse(fs.readFileSync("resources.json", "utf8")))) {
  const aliases = resource.aliases?.map((code) => new Function("pulumi", `return ${code}`)(pulumi));
  const Class = resource.class.split(".").reduce((module, key) => module[key], aws);
  made[name] = new Class(name, resolve(resource.inputs), { ...resolve(resource.options ?? {}), aliases });
}
