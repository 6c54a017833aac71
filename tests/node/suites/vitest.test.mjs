import * as pulumi from "@pulumi/pulumi";
import { RandomPet } from "@pulumi/random";
import { expect, test } from "vitest";

test("mocks see the resolved options", async () => {
  const newResource = ({ opts }) => ({ id: opts.ignoreChanges.join(), state: {} });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) });
  const pet = new RandomPet("pet", {}, { ignoreChanges: [".length"] });
  expect(await new Promise((resolve) => pet.id.apply(resolve))).toBe("length");
});
