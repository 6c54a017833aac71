/* global expect, test */
const { isActive, runtime } = require("ferrule");
const { Stack } = require("ferrule/testing");
const { makePet, recordResources, valueOf } = require("./infra");

test("mocks see the resolved options, under timers that were fake from the start", async () => {
  const seen = recordResources();
  expect(await valueOf(makePet(Promise.resolve("dog")).keepers)).toStrictEqual({ token: "s" });
  expect(seen[1].inputs.prefix).toBe("dog");
  expect(seen[1].opts).toMatchObject({ protect: true, ignoreChanges: ["length"] });
});

test("waiting for every resource, and a plan, need no real timer of the test's", async () => {
  const seen = recordResources();
  makePet();
  await runtime.disconnect();
  expect(seen).toHaveLength(2);
  (await new Stack().plan(() => void makePet())).assertCreated("pet");
});

test("the Automation API's server runs inline programs on Ferrule", () => {
  const { LanguageServer } = require("@pulumi/pulumi/automation/server");
  expect(require("@pulumi/pulumi/automation").LocalWorkspace).toBeDefined();
  expect(String(LanguageServer.prototype.run)).toContain("execute(");
});

test("Ferrule knows that it is active", () => expect(isActive()).toBe(true));
