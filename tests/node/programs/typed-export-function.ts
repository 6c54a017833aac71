import * as random from "@pulumi/random";

export = async () => {
  const pet = new random.RandomPet("pet", { length: await Promise.resolve(2) });
  return { name: pet.id, length: pet.length };
};
