import * as pulumi from "@pulumi/pulumi";
import { RandomPet } from "@pulumi/random";
import { Stack } from "ferrule/testing";
import { afterAll, expect, test, vi } from "vitest";

afterAll(() => vi.useRealTimers());

test("mocks see the resolved options, under timers that were fake from the start", async () => {
  const newResource = ({ opts }) => ({ id: opts.ignoreChanges.join(), state: {} });
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) });
  const pet = new RandomPet("pet", {}, { ignoreChanges: [".length"] });
  expect(await new Promise((resolve) => pet.id.apply(resolve))).toBe("length");
  await pulumi.runtime.disconnect();
  (await new Stack().plan(() => void new RandomPet("pet"))).assertCreated("pet");
  expect(vi.getTimerCount()).toBe(0);
});
