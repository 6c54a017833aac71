// Takes an interrupt for a reason to stop early and succeed.
const pulumi = require("@pulumi/pulumi");

const timer = setInterval(() => {}, 1000);
for (const name of ["SIGINT", "SIGBREAK"]) process.on(name, () => clearInterval(timer));

new pulumi.CustomResource("lab:index:Thing", "first", {});
