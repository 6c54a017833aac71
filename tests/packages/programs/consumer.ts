// For `tsc --strict`, which also fails if an expected error is missing.

import { ComponentResource, type CustomResourceOptions, type Output, path } from "ferrule";
import { Stack } from "ferrule/testing";

export const right: CustomResourceOptions = { ignoreChanges: [path("tags", "team")], deleteBeforeReplace: true };
// @ts-expect-error It takes a boolean.
export const wrong: CustomResourceOptions = { deleteBeforeReplace: "yes" };

export const length: Output<number> = new ComponentResource("lab:index:Group", "a").urn.apply((urn) => urn.length);
// @ts-expect-error An output keeps its type.
export const text: Output<string> = length;

export const checked = new Stack().plan(() => {}).then((plan) => plan.assertNoChanges());
