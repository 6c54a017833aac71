// Declares scenarios through the Node SDK, as program.py does through Python's.
const fs = require("node:fs");
const pulumi = require("@pulumi/pulumi");

const unprotect = ({ props, opts }) => ({ props, opts: { ...opts, protect: false } });

async function holds(condition) {
  if (condition === "preview" || condition === "deployment") {
    return pulumi.runtime.isDryRun() === (condition === "preview");
  }
  return !condition || (await pulumi.runtime.invoke("lab:index:phase", {})).phase === condition;
}

async function declare(scenario, version, exported) {
  const prefix = `s${scenario.seed}_`;
  const module = `${scenario.package}:s${scenario.seed}`;
  const made = {};

  function resolve(value) {
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== "object" || value === null) return value;
    if ("$ref" in value) {
      const [name, output] = value.$ref.split(".");
      return made[name][output];
    }
    if ("$secret" in value) return pulumi.secret(resolve(value.$secret));
    if ("$apply" in value) return pulumi.output(resolve(value.$apply)).apply((known) => `${known}-${value.suffix}`);
    if ("$constant" in value) return resolve(value.$constant).apply(() => "constant");
    if ("$negated" in value) return resolve(value.$negated).apply((number) => -number);
    if ("$json" in value) return pulumi.jsonStringify(resolve(value.$json));
    if ("$time" in value) return `time-${Date.now()}`;
    if ("$archive" in value) {
      return new pulumi.asset.AssetArchive({ "built.txt": new pulumi.asset.StringAsset(resolve(value.$archive)) });
    }
    if ("$dry" in value) return pulumi.runtime.isDryRun() ? value.$dry : value.otherwise;
    if ("$call" in value) return pulumi.runtime.invoke(`${module}:lookup`, { name: value.$call }).then((it) => it.found);
    if ("$describe" in value) {
      return pulumi.runtime.invokeOutput(`${module}:describe`, { id: resolve(value.$describe) }).size;
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item)]));
  }

  function create(resource, captured) {
    const given = resource.options;
    const options = {
      parent: made[resource.parent],
      provider: made[resource.provider],
      dependsOn: given.dependsOn?.map((name) => made[name]),
      deletedWith: made[given.deletedWith],
      replaceWith: given.replaceWith?.map((name) => made[name]),
      aliases: given.aliases?.map((it) => (it.name ? { name: prefix + it.name } : { parent: pulumi.rootStackResource })),
      ignoreChanges: given.ignoreChanges,
      replaceOnChanges: given.replaceOnChanges,
      deleteBeforeReplace: given.deleteBeforeReplace,
      replacementTrigger: resolve(given.replacementTrigger),
      retainOnDelete: given.retainOnDelete,
      protect: given.protect,
      import: given.import,
      transforms: given.unprotectingTransform ? [unprotect] : undefined,
    };
    const token = resource.token ?? `${module}:Thing`;
    const name = prefix + resource.name;
    const inputs = { ...resolve(resource.inputs), ...captured };
    if (inputs.name) inputs.name = inputs.name.replace("$name", name);
    if (resource.reads) return new pulumi.CustomResource(token, name, { size: undefined }, { id: resolve(resource.reads) });
    if (resource.serves) return new pulumi.ProviderResource(resource.package ?? scenario.package, name, inputs, options);
    if (resource.remote) return new pulumi.ComponentResource(`${module}:Far`, name, { ...inputs, arn: undefined }, options, true);
    if (resource.custom === false) return new pulumi.ComponentResource(resource.type, name, {}, options);
    return new pulumi.CustomResource(token, name, { size: undefined, ...inputs, arn: undefined, revision: undefined }, options);
  }

  for (const resource of scenario[version]) {
    if (resource.when && !(await holds(resource.when))) continue;
    made[resource.name] = resource.within
      ? pulumi.output(resolve(resource.within)).apply((known) => create(resource, { [resource.into ?? "key"]: String(known) }))
      : create(resource, {});
  }
  for (const [name, value] of Object.entries(scenario.exports ?? {})) exported[prefix + name] = resolve(value);
}

module.exports = async () => {
  const exported = {};
  for (const scenario of JSON.parse(fs.readFileSync("scenarios.json", "utf8"))) {
    await declare(scenario, process.env.VERSION, exported);
  }
  return exported;
};
