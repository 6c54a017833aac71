// The testing API: a function and a project on a test stack, and mocks.
const ferrule = require("ferrule");
const { Stack } = require("ferrule/testing");

const database = (zone, name = "db") => new ferrule.CustomResource("lab:index:Thing", name, { zone });

async function main() {
  let stack = new Stack({ rules: { "lab:index:Thing": { forceNew: ["zone"] } } });
  await stack.up(() => void database("a"));
  console.log(...(await stack.plan(() => void database("b"))).ops("db"));

  stack = Stack.fromProject("shop", { rules: { "random:index/randomPet:RandomPet": {} } });
  await stack.up();
  const [same, changed] = [await stack.plan(), await stack.plan(undefined, { tier: "db" })];
  console.log(...same.ops("pét"), ...changed.ops("pét"));

  await ferrule.runtime.setMocks({
    newResource: ({ name, inputs }) => ({ id: `mocked-${name}`, state: inputs }),
    call: () => ({}),
  });
  for (const name of ["db", "cache"]) console.log(await database("a", name).id.promise());
}

main();
