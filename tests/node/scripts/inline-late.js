// An inline program hands the driver a function that makes a resource, and the driver calls it after the run.
const { AsyncResource } = require("node:async_hooks");
const pulumi = require("@pulumi/pulumi");

async function main() {
  let make;
  const program = async () => void (make = AsyncResource.bind(() => new pulumi.CustomResource("a:b:C", "late")));
  const options = { projectName: "project", stackName: "late", program };
  await (await pulumi.automation.LocalWorkspace.createStack(options)).up();
  try {
    make();
  } catch {
    console.log("caught");
  }
}

void main();
