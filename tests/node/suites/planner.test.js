const assert = require("node:assert/strict");
const { test } = require("node:test");
const { setTimeout } = require("node:timers/promises");
const { Config, CustomResource, getStack, log, output, runtime } = require("ferrule");
const { Stack, withMocks } = require("ferrule/testing");

const rules = { "mq:index:Topic": { forceNew: ["name"] }, "mq:index:Subscription": { forceNew: ["topic"] } };

function messaging(name, opts) {
  const topic = new CustomResource(
    "mq:index:Topic",
    "topic",
    { name, retention: new Config().get("retention") },
    { deleteBeforeReplace: true, ...opts },
  );
  new CustomResource("mq:index:Subscription", "subscription", { topic: topic.id });
}

async function deployed(opts) {
  const stack = new Stack({ rules, config: { retention: "1d" } });
  (await stack.up(() => messaging("orders", opts))).assertCreated("topic");
  return stack;
}

test("a dependent is deleted first, and a plan keeps nothing", async () => {
  const stack = await deployed();
  const plan = await stack.plan(() => messaging("orders-v2"));
  plan.assertReplaced("topic");
  plan.assertDeletedFirst("subscription");
  plan.assertDeletedBefore("subscription", "topic");
  assert.deepEqual(plan.ops("topic"), ["delete-replaced", "replace", "create-replacement"]);
  assert.match(plan.reasons("topic").join(), /name/);
  assert.throws(
    () => plan.assertNotReplaced("topic"),
    (error) => error instanceof assert.AssertionError && error.message.includes(String(plan).trim()),
  );
  (await stack.plan(() => messaging("orders"))).assertNoChanges();
});

test("runs side by side keep their own configuration", async () => {
  const [one, other] = await Promise.all([deployed(), deployed()]);
  const slowly = () => setTimeout(20).then(() => messaging("orders"));
  const [changed, same] = await Promise.all([one.plan(slowly, { retention: "7d" }), other.plan(slowly)]);
  changed.assertUpdated("topic");
  same.assertSame("topic");
  assert.equal(new Config().get("retention"), undefined);
});

test("a plan waits for applies and slow inputs", async () => {
  const plan = await new Stack().plan(() => {
    output(setTimeout(20)).apply(() => messaging(setTimeout(20, "orders")));
  });
  plan.assertCreated("subscription");
});

test("a deployment that would fail is an error of the plan, and of up", async () => {
  const stack = await deployed({ protect: true });
  (await stack.plan(() => {})).assertFails("protect");
  await assert.rejects(
    stack.up(() => {}),
    assert.AssertionError,
  );
});

test("an exception reaches the test, and what its run left behind reaches no other", async () => {
  const stack = await deployed();
  const error = new Error("boom");
  const broken = () => {
    setTimeout(10).then(() => new CustomResource("mq:index:Topic", "stray"));
    output(1).apply(() => {
      throw error;
    });
  };
  await assert.rejects(stack.up(broken), (thrown) => thrown === error);
  (await stack.plan(() => setTimeout(50).then(() => messaging("orders")))).assertNoChanges();
});

const recording = (seen) => ({
  newResource: ({ name }) => (seen.push(name), { id: name, state: {} }),
  call: () => ({}),
});
const thing = (name) => new CustomResource("mq:index:Topic", name);
const names = (plan) => plan.steps.filter(({ type }) => type === "mq:index:Topic").map(({ name }) => name);

/** A function that resolves for all its callers once `count` have called it. */
function meeting(count) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return () => (--count === 0 && open(), opened);
}

test("stacks and mocks run at once, and share nothing", async () => {
  const [meet, outside, scoped] = [meeting(15), [], [[], []]];
  const program = async () => {
    const name = () => `${getStack()}-${new Config().get("size")}`;
    thing(`${name()}-1`);
    await meet();
    output(thing(`${name()}-2`).urn).apply(() => thing(`${name()}-3`));
  };
  const expected = (name) => [1, 2, 3].map((step) => `${name}-${step}`);
  runtime.setMocks(recording(outside), "project", "outside");
  const plans = Array.from({ length: 12 }, (_, size) => new Stack({ stack: "own", config: { size } }).plan(program));
  const mocked = scoped.map((seen, size) =>
    withMocks(recording(seen), () => program().then(runtime.disconnect), { config: { "project:size": `${size}` } }),
  );
  await Promise.all([program().then(runtime.disconnect), ...mocked]);
  (await Promise.all(plans)).forEach((plan, size) => assert.deepEqual(names(plan), expected(`own-${size}`)));
  assert.deepEqual([outside, ...scoped], ["outside-undefined", "stack-0", "stack-1"].map(expected));
});

test("an error that one run has logged is not another's", async () => {
  await new Stack().plan(() => log.error("logged"));
  assert.equal(log.hasErrors(), false);
});

test("a plan gives up at its limit", async () => {
  const alive = setInterval(() => {}, 1000);
  const stack = new Stack({ config: { "ferrule:waitLimit": 0.3 } });
  const stuck = stack.plan(() => void new CustomResource("mq:index:Topic", "a", { v: new Promise(() => {}) }));
  await assert.rejects(stuck, /gave up.*"a".*the input `v`/).finally(() => clearInterval(alive));
});

test("functions that are serialized at once each hold their own run's configuration", async () => {
  const serialized = (size) => {
    const write = (config = new Config()) => runtime.serializeFunction(() => config.get("size"));
    return withMocks(recording([]), write, { config: { "project:size": size } });
  };
  const texts = (await Promise.all(["size-one", "size-two"].map(serialized))).map(({ text }) => text);
  assert.deepEqual(
    texts.map((text) => [...new Set(text.match(/size-\w+/g))]),
    [["size-one"], ["size-two"]],
  );
});
