// Drives inline programs through the Automation API, and prints what became of each as JSON.
const { setTimeout: sleep } = require("node:timers/promises");
const pulumi = require("@pulumi/pulumi");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");

const thing = (name, props) => new pulumi.CustomResource("lab:index:Thing", name, props);
const listeners = () =>
  ["exit", "beforeExit", "SIGINT", "SIGTERM", "uncaughtException", "unhandledRejection"].map((event) =>
    process.listenerCount(event),
  );
const fail = (message) => {
  throw new Error(message);
};

// What is put here is called from the driver's own context.
const waiting = [];
const relay = setInterval(() => waiting.splice(0).forEach((action) => action()), 10);

let arrivals = 0;
let meet;
const met = new Promise((resolve) => (meet = resolve));

const kept = () => thing("kept", { size: new pulumi.Config().require("size") });

async function shop() {
  const ids = [];
  const holder = thing("holder", { ids });
  ids.push(kept().id);
  // Both programs are under way before either goes on.
  if (++arrivals === 2) meet();
  await met;
  holder.id.apply(() => sleep(20).then(() => thing(`late-${pulumi.getStack()}`)));
  setTimeout(() => thing("timed"), 1000);
  new pulumi.CustomResource("lab:index:Thing", "checked", { tags: {} }, { ignoreChanges: ["tags."] });
  return { ids: holder.ids, size: new pulumi.Config().get("size"), token: new pulumi.Config().requireSecret("size") };
}

const endless = [];
const FAILING = {
  thrown: async () => fail("thrown at the top"),
  apply: async () => void kept().id.apply(() => fail("thrown in apply")),
  floating: async () => void (kept(), Promise.reject(new Error("never awaited"))),
  logged: async () => void pulumi.log.error("logged on purpose"),
  stuck: async () => void thing("waits", { v: new Promise(() => {}) }),
  unfinished: async () => void endless.push(setInterval(() => {}, 100)),
};

async function open(stackName, config) {
  const stack = await LocalWorkspace.createStack({ projectName: "project", stackName, program: shop });
  await stack.setAllConfig(Object.fromEntries(Object.entries(config).map(([key, value]) => [key, { value }])));
  return stack;
}

const namesIn = async (stack) =>
  (await stack.exportStack()).deployment.resources
    .filter(({ type }) => type === "lab:index:Thing")
    .map(({ urn }) => urn.split("::")[3])
    .sort();

async function main() {
  const before = listeners();
  const report = { same: pulumi.automation.LocalWorkspace === LocalWorkspace, stacks: {}, failures: {} };
  const [red, blue] = await Promise.all([open("red", { size: "1" }), open("blue", { size: "2" })]);
  const results = await Promise.all([red.up(), blue.up()]);
  await blue.setConfig("ferrule:waitLimit", { value: "1" });

  // One stack fails in each way while the other is previewed.
  const previews = red.preview({ expectNoChanges: true }).then(({ changeSummary }) => (report.preview = changeSummary));
  for (const [name, program] of Object.entries(FAILING)) {
    report.failures[name] = await blue.up({ program }).then(
      () => "succeeded",
      (error) => `${error.name}: ${error.message}`,
    );
  }
  await previews;
  const stray = () => new Promise(() => waiting.push(() => thing("stray")));
  report.failures.stray = await blue.up({ program: stray }).then(
    () => "succeeded",
    (error) => `${error.name}: ${error.message}`,
  );
  // The engine may create the first of the two, so they get a stack of their own.
  const options = {
    projectName: "project",
    stackName: "twins",
    program: async () => void ["a", "a"].map((name) => thing(name)),
  };
  report.failures.twins = await (await LocalWorkspace.createStack(options)).up().catch((error) => error.message);

  for (const [index, stack] of [red, blue].entries()) {
    const { outputs, stdout } = results[index];
    report.stacks[stack.name] = { outputs, warned: stdout.includes("ferrule:"), names: await namesIn(stack) };
  }
  [relay, ...endless].forEach(clearInterval);
  console.log(JSON.stringify({ ...report, listenersLeft: listeners().join() !== before.join() }));
}

void main();
