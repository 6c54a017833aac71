// Twenty steps that each need a wake-up.
const pulumi = require("@pulumi/pulumi");

const echo = async (value) => (await pulumi.runtime.invoke("lab:index:echo", { v: value + 1 })).v;

let last = new pulumi.CustomResource("lab:index:Thing", "start", { v: new Promise((go) => setTimeout(go, 10, 0)) });
for (let index = 0; index < 20; index++) {
  last = new pulumi.CustomResource("lab:index:Thing", `link-${index}`, { v: last.v.apply(echo) });
}
