const pulumi = require("@pulumi/pulumi");

const made = {};

function resolve(value) {
    if (value === null || typeof value !== "object") {
        return value ?? undefined;
    }
    if (Array.isArray(value)) {
        return value.map(resolve);
    }
    return made[value.$resource] ?? Object.fromEntries(Object.entries(value).map(([k, v]) => [k, resolve(v)]));
}

for (const { type, name, custom, options } of require(process.env.VECTORS)) {
    const [, plugin] = type.split("pulumi:providers:");
    const Kind = plugin ? pulumi.ProviderResource : custom ? pulumi.CustomResource : pulumi.ComponentResource;
    made[name] = new Kind(plugin ?? type, name, {}, resolve(options));
}
