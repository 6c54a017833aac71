const fs = require("node:fs");
const pulumi = require("@pulumi/pulumi");

const version = process.env.VERSION;
const thing = (name, props, opts) => new pulumi.CustomResource("lab:index:Thing", name, props, opts);

function note(when, what) {
  const event = `${when}_${what.toLowerCase()}`;
  return new pulumi.ResourceHook(event, (args) => {
    fs.appendFileSync("hooks.log", `${event} ${args.name} ${args.newInputs?.key ?? args.oldInputs.key}\n`);
  });
}

const cases = {
  transforms() {
    pulumi.runtime.registerResourceTransform(({ props, opts }) => ({ props: { ...props, owner: "platform" }, opts }));
    pulumi.runtime.registerInvokeTransform(({ args, opts }) => ({ args: { ...args, region: "eu-west-1" }, opts }));
    const ignoreSize = ({ props, opts }) => ({ props, opts: pulumi.mergeOptions(opts, { ignoreChanges: ["size"] }) });
    const group = new pulumi.ComponentResource("lab:index:Group", "group", {}, { transforms: [ignoreSize] });
    thing("child", { size: version, password: pulumi.secret("hunter2") }, { parent: group });
    thing("outsider", { size: version });
    exports.looked = pulumi.runtime.invokeOutput("lab:index:look", { name: "x" });
  },
  hooks() {
    const hooks = {};
    for (const when of ["before", "after"]) {
      for (const what of ["Create", "Update", "Delete"]) hooks[when + what] = [note(when, what)];
    }
    thing("updated", { key: version }, { hooks });
    thing("replaced", { key: version }, { hooks, replaceOnChanges: ["key"] });
  },
  veto() {
    const veto = new pulumi.ResourceHook("veto", () => {
      throw new Error("vetoed by the hook");
    });
    thing("vetoed", {}, { hooks: { beforeCreate: [veto] } });
  },
  retry() {
    const retry = new pulumi.ErrorHook("retry", (args) => args.failedOperation === "create");
    thing("flaky", {}, { hooks: { onError: [retry] } });
  },
  replaceWith() {
    const leader = thing("leader", { key: version }, { replaceOnChanges: ["key"] });
    thing("follower", {}, { replaceWith: [leader] });
  },
  replacementTrigger() {
    thing("triggered", {}, { replacementTrigger: pulumi.output({ version }) });
    thing("steady", {}, { replacementTrigger: "fixed" });
  },
};

cases[process.env.CASE]();
