const assert = require("node:assert/strict");
const { test } = require("node:test");
const pulumi = require("@pulumi/pulumi");
const { makePet, recordResources, valueOf } = require("./infra");

process.env.PULUMI_CONFIG = '{"project:late": "seen"}';

test("configuration may be put in the environment after the SDK has been imported", () => {
  assert.equal(new pulumi.Config().get("late"), "seen");
});

test("without mocks, outputs are inputs", async () => {
  assert.equal(await valueOf(makePet().prefix), "cat");
});

test("mocks answer, and see inputs as the official ones do", async () => {
  const seen = recordResources("shop", "test", false, "acme");
  const pet = makePet();
  assert.equal(await valueOf(pet.urn), "urn:pulumi:test::shop::shop:index:Pets$random:index/randomPet:RandomPet::pet");
  assert.equal(await valueOf(pet.id), "pet-id");
  assert.equal(await pulumi.isSecret(pet.keepers), true);
  assert.deepEqual(seen[0], { type: "shop:index:Pets", name: "pets", inputs: {}, provider: "", custom: false, id: "" });
  assert.deepEqual(pulumi.runtime.unwrapRpcSecret(seen[1].inputs.keepers), { token: "s" });
  assert.equal(pulumi.getOrganization(), "acme");
});

test("mocks see the resolved options", async () => {
  const seen = recordResources();
  makePet();
  await pulumi.runtime.disconnect();
  const { protect, ignoreChanges, parent, deleteBeforeReplace } = seen[1].opts;
  assert.deepEqual([protect, ignoreChanges, deleteBeforeReplace], [true, ["length"], undefined]);
  assert.match(await valueOf(parent.urn), /::pets$/);
});

test("mocks have answered before the next immediate, as the official ones have", async () => {
  const seen = recordResources();
  makePet(makePet().id);
  await new Promise(setImmediate);
  assert.equal(seen.length, 4);
});

test("functions, configuration and previews", async () => {
  recordResources("shop", "test", true);
  pulumi.runtime.setAllConfig({ "shop:size": "2" });
  const size = new pulumi.Config().requireNumber("size");
  assert.deepEqual(await pulumi.runtime.invoke("a:b:c", { size }), { token: "a:b:c", size: 2 });
  assert.equal(await makePet().separator.isKnown, false);
});

test("a mock that throws fails the resource", async () => {
  pulumi.runtime.setMocks({ newResource: () => assert.fail("no such type"), call: () => ({}) });
  const { urn } = new pulumi.CustomResource("a:b:C", "thing");
  assert.match(await valueOf(pulumi.recover(urn, (error) => error.message)), /"thing".*no such type/s);
});

test("a resource of an earlier run can be depended on", async () => {
  recordResources();
  const earlier = makePet();
  await pulumi.runtime.disconnect();
  const seen = recordResources();
  await valueOf(new pulumi.CustomResource("a:b:C", "later", { pet: earlier.id }).urn);
  assert.equal(await valueOf(seen[0].opts.dependsOn[0].urn), await valueOf(earlier.urn));
});

test("the SDK's functions can be stubbed", (t) => {
  t.mock.method(pulumi, "getStack", () => "stubbed");
  t.mock.method(pulumi.runtime, "isDryRun", () => "stubbed");
  assert.deepEqual([pulumi.getStack(), require("@pulumi/pulumi/runtime").isDryRun()], ["stubbed", "stubbed"]);
});

test("mocks are told of transforms, and answer whether something exists", async () => {
  const [told, transform] = [[], () => assert.fail("it ran")];
  const tell = (one) => told.push(one);
  const newResource = ({ transforms }) => (told.push(...transforms), { id: "here", state: {} });
  pulumi.runtime.setMocks({ newResource, registerTransform: tell, registerInvokeTransform: tell });
  pulumi.runtime.registerResourceTransform(transform);
  pulumi.runtime.registerInvokeTransform(transform);
  await valueOf(new pulumi.CustomResource("a:b:C", "thing", {}, { transforms: [transform] }).urn);
  assert.deepEqual(told, [transform, transform, transform]);
  const exists = (id) => valueOf(pulumi.runtime.existsResource("a:b:C", id));
  assert.deepEqual([await exists("here"), await exists("gone")], [true, false]);
});
