const pulumi = require("@pulumi/pulumi");
const { Thing, Group } = require("./lab");

const thing = new Thing("thing", { size: 1 });
new Group("promised").registerOutputs(Promise.resolve({ size: thing.size }));
new Group("output").registerOutputs(pulumi.output({ size: thing.size }));
new Group("references").registerOutputs({ thing, secret: pulumi.secret(1) });
const late = new Group("late");
setTimeout(() => late.registerOutputs({ tooLate: true }), 10);
const itself = new Group("itself");
itself.registerOutputs(itself);
new Group("custom").registerOutputs(thing);
