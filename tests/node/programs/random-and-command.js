const pulumi = require("@pulumi/pulumi");
const random = require("@pulumi/random");
const command = require("@pulumi/command");

const password = new random.RandomPassword("password", { length: 16, keepers: { v: "1" } });
const pet = new random.RandomPet("pet", {}, { provider: new random.Provider("explicit") });
const run = new command.local.Command("run", {
  create: pulumi.interpolate`echo ${pet.id}`,
  environment: { PASSWORD: password.result },
  triggers: [pet.id],
});
exports.out = [
  run.stdout,
  command.local.runOutput({ command: "true" }).command,
  random.RandomId.get("read", "abc").hex,
];
