// Builds the values that the file named by PLAN describes, and shows them in every way that a user might.
const fs = require("node:fs");
const { inspect } = require("node:util");
const pulumi = require("@pulumi/pulumi");

const plan = JSON.parse(fs.readFileSync(process.env.PLAN, "utf8"));

const builders = {
  secret: (content) => pulumi.secret(build(content)),
  list: (content) => content.map(build),
  map: (content) => Object.fromEntries(Object.entries(content).map(([key, item]) => [key, build(item)])),
  text: (content) => content,
  lossy: (content) => new Map([[content, content]]),
  surrogate: (content) => `${content}\ud800`,
  unsendable: (content) => ({ [content]: Symbol(content) }),
  cycle(content) {
    const value = {};
    value[content] = value;
    return value;
  },
};
const build = ([kind, content]) => builders[kind](content);

function show(...values) {
  for (const value of values) {
    console.log(value, inspect(value, { depth: 8, showHidden: true }));
    pulumi.log.info(`${value} ${JSON.stringify(value)}`);
  }
}

plan.resources.forEach(({ value: description, paths }, index) => {
  const value = build(description);
  const opts = { ignoreChanges: paths.filter((_, n) => n % 2 === 0), replaceOnChanges: paths.filter((_, n) => n % 2) };
  const resource = new pulumi.CustomResource("lab:index:Thing", `thing-${index}`, { value }, opts);
  resource.urn.apply(() => show(value, resource, resource.value));
  show(value);
  exports[`value${index}`] = resource.value;
});

const config = new pulumi.Config();
const cases = {
  config: () => config[`requireSecret${process.env.GETTER}`]("token"),
  option: () => new pulumi.CustomResource("lab:index:Thing", "wrong", {}, { dependsOn: config.requireSecret("token") }),
  invoke: () => pulumi.runtime.invokeOutput("lab:index:look", { value: build(plan.argument) }),
};
cases[process.env.CASE]?.();
