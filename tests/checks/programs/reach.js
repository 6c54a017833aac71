// The ways in which a path reaches a resource, other than its own options. CASE chooses those that fail.

const aws = require("@pulumi/aws");
const pulumi = require("@pulumi/pulumi");
const ferrule = require("ferrule");

function adding(options) {
  return ({ props, opts }) => ({ props, opts: pulumi.mergeOptions(opts, options) }); // the transform
}

const transformation = ({ props, opts }) => ({ props, opts: { ...opts, ignoreChanges: ["clustre"] } }); // the transformation
const service = (name, options) => new aws.ecs.Service(name, { desiredCount: 2 }, options);
const component = (name, options, remote) => new pulumi.ComponentResource("lab:index:Group", name, {}, options, remote);

function ruled(name, type, path) {
  service(name, { parent: component(`${name}s`, { descendants: [{ type, ignoreChanges: [path] }] }) });
}

if (process.env.CASE === "late") service("early");
ferrule.lifecycle({ type: "aws:ecs:Service", replaceOnChanges: ["launchType"] }); // the rule
service("slip", { transforms: [adding({ ignoreChanges: ["desiredCuont"] })] });
if (!process.env.CASE) {
  service("snake", { transforms: [adding({ ignoreChanges: ["desired_count"] })] });
  service("quotes", { transforms: [adding({ ignoreChanges: ["tags['team']"] })] });
  service("moved", { transforms: [adding({ parent: component("group") })] });
  service("untouched", { transforms: [adding({})], ignoreChanges: ["tags"] });
  service("edited", { transformations: [transformation] });
  component("remote", { ignoreChanges: ["desiredCount"] }, true);
  component("blind", { transformations: [() => undefined] }, true);
  ruled("printed", "aws:ecs:Service", "desiredCount");
  ruled("mistyped", "aws:ecs/service:Servcie", "desiredCount");
  ruled("broad", "aws:ecs/*", "networkConfiguration.subnet");
  const first = new aws.rds.Instance("db", { instanceClass: "a" }, { deleteBeforeReplace: true });
  new aws.ecs.Cluster("dependent", { tags: { db: first.id } }, { replaceOnChanges: ["tags.db"] });
}
