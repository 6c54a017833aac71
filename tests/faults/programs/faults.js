const { fork } = require("node:child_process");
const { Worker } = require("node:worker_threads");
const pulumi = require("@pulumi/pulumi");

const TYPE = "lab:index:Thing";
const thing = (name, props) => new pulumi.CustomResource(TYPE, name, props);
const victim = (props, opts) => new pulumi.CustomResource(TYPE, "victim", props, opts);
const never = new Promise(() => {});

function fail() {
  throw new Error("broken on purpose");
}

async function failLater() {
  await new Promise((resolve) => setTimeout(resolve, 10));
  fail();
}

const first = thing("first", { size: 1 });

const cases = {
  nothing() {},
  apply: () => victim({ value: first.id.apply(fail) }),
  "unused apply": () => first.id.apply(fail),
  "async apply": () => victim({ value: first.id.apply(failLater) }),
  "exported apply": () => (exports.value = first.id.apply(fail)),
  transformation: () => victim({}, { transformations: [fail] }),
  transform: () => victim({}, { transforms: [fail] }),
  hook: () => victim({}, { hooks: { beforeCreate: [new pulumi.ResourceHook("guard", fail)] } }),
  "pending input": () => victim({ value: [never] }),
  "pending option": () => victim({}, { dependsOn: never }),
  "pending apply": () => pulumi.output(never).apply(() => victim()),
  cycle() {
    const [later, resolve] = pulumi.deferredOutput();
    resolve(thing("partner", { value: victim({ value: later }).id }).id);
  },
  exit() {
    victim({ value: first.id });
    process.exit(0);
  },
  execve() {
    victim({ value: first.id });
    process.execve(process.execPath, ["node", "-e", ""]);
  },
  "exit in apply"() {
    first.id.apply(() => process.exit(0));
    victim({ value: thing("second", { value: first.id }).id });
  },
  thread() {
    const path = JSON.stringify(require.resolve("@pulumi/pulumi"));
    new Worker(`new (require(${path}).CustomResource)("${TYPE}", "victim", {})`, { eval: true });
  },
  "late thread": () => new Worker("setTimeout(() => {}, 500)", { eval: true }).on("exit", () => victim()),
  child() {
    fork(require.resolve("./idle.cjs")).on("exit", (code) => {
      console.log("child exited with", code);
      thing("after", {});
    });
  },
  dependents() {
    const reader = thing("reader", { size: first.size });
    thing("indirect", { value: reader.id.apply((id) => id.toUpperCase()) });
    first.id.apply(() => thing("late", {}));
    thing("other-reader", { value: thing("other", {}).id });
  },
  many() {
    for (let index = 0; index < 300; index++) thing(`thing-${index}`, { index });
  },
};

cases[process.env.CASE]();
