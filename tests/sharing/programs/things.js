// Declares the resources in the variable THINGS. things.py does the same.
const pulumi = require("@pulumi/pulumi");
const { lifecycle } = require("ferrule");

const NAMES = ["ignoreChanges", "replaceOnChanges", "hideDiffs"];
const made = {};

function value(given) {
  if (Array.isArray(given)) return given.map(value);
  if (typeof given !== "object") return given;
  if ("$secret" in given) return pulumi.secret(given.$secret);
  if ("$id" in given) return made[given.$id].id.apply((id) => given.in.replace("ID", id));
  return Object.fromEntries(Object.entries(given).map(([key, item]) => [key, value(item)]));
}

const adding = (options) => (args) => ({ props: args.props, opts: pulumi.mergeOptions(args.opts, options) });

for (const thing of JSON.parse(process.env.THINGS)) {
  const { name, type = "lab:index:Thing", route } = thing;
  let options = Object.fromEntries(Object.entries(thing).filter(([key]) => NAMES.includes(key)));
  if (route === "transform") options = { transforms: [adding(options)] };
  else if (route === "transformation") options = { transformations: [adding(options)] };
  else if (route === "descendants") options = { descendants: [{ type: "*", ...options }] };
  else if (route === "rule") {
    lifecycle({ type, ...options });
    options = {};
  }
  const aliases = (thing.aliases ?? []).map((old) => ({ name: old }));
  const opts = { ...options, parent: made[thing.parent], aliases, import: thing.import };
  const inputs = value(thing.inputs ?? {});
  made[name] = thing.component
    ? new pulumi.ComponentResource(type, name, inputs, opts, thing.component === "remote")
    : new pulumi.CustomResource(type, name, inputs, opts);
}
