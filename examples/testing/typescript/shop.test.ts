import { test } from "node:test";
import { Stack } from "ferrule/testing";

const rules = { "aws:rds:Instance": { forceNew: ["engine", "identifier"] } };

test("resizing keeps the database", async () => {
  const stack = Stack.fromProject(".", { rules });
  await stack.up();
  const plan = await stack.plan(undefined, { size: "db.t3.large" });
  plan.assertUpdated("db");
});
