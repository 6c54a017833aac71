const pulumi = require("ferrule");

const mocks = {
  newResource() {
    throw new Error("broken on purpose");
  },
  call: () => ({}),
};

pulumi.runtime.setMocks(mocks).then(() => {
  new pulumi.CustomResource("lab:index:Thing", "victim", {}).id.apply(console.log);
});
