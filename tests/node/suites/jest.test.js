/* global expect, jest, test */
const { makePet, recordResources, valueOf } = require("./infra");

test("mocks see the resolved options, under fake timers too", async () => {
  jest.useFakeTimers();
  const seen = recordResources();
  expect(await valueOf(makePet(Promise.resolve("dog")).keepers)).toStrictEqual({ token: "s" });
  expect(seen[1].inputs.prefix).toBe("dog");
  expect(seen[1].opts).toMatchObject({ protect: true, ignoreChanges: ["length"] });
});
