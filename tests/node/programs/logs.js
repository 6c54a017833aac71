const pulumi = require("@pulumi/pulumi");
const { Thing } = require("./lab");

const thing = new Thing("thing");
pulumi.log.info("program: plain");
pulumi.log.warn("program: beside a resource", thing);
pulumi.log.info("program: a status", thing, 7, true);
thing.urn.apply((urn) => pulumi.log.info(`program: ${urn}`));
exports.nothing = undefined;
