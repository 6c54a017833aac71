const pulumi = require("@pulumi/pulumi");

const { Parameterization, RegisterPackageRequest } = require("@pulumi/pulumi/proto/resource_pb");
const runtime = require("@pulumi/pulumi/runtime");

const request = new RegisterPackageRequest().setName("bridge").setVersion("1.0.0");
request.setParameterization(new Parameterization().setName("made").setVersion("2.0.0").setValue(Uint8Array.of(1, 2)));
const reference = new Promise((resolve) =>
  runtime.getMonitor().registerPackage(request, (_, response) => resolve(response.getRef())),
);
new pulumi.CustomResource(
  "made:index:Thing",
  "thing",
  { supported: runtime.supportsParameterization() },
  {},
  false,
  reference,
);
