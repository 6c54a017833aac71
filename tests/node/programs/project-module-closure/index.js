import { dynamic } from "@pulumi/pulumi";

const suffix = "-id";
const entry = new (class extends dynamic.Resource {})(
  { create: async ({ label }) => ({ id: label + suffix }) },
  "entry",
  { label: "a" },
);
await entry.urn.promise();

// The official package has been loaded by now, to serialize the provider.
const { CustomResource } = await import("@pulumi/pulumi");
new CustomResource("lab:index:Thing", "afterwards", { after: entry.id });
