import * as pulumi from "@pulumi/pulumi";
import { RandomPet } from "@pulumi/random";

const length = await Promise.resolve(3);
const pet = new RandomPet("pet", { length });

export const name = pulumi.interpolate`${pet.id}-${pulumi.getStack()}`;
