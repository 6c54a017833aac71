const aws = require("@pulumi/aws");

const bucket = new aws.s3.Bucket("uploads", { bucket: "uploads" });
const codePathOptions = { extraIncludePaths: ["./lab.js"] };
const greeting = { text: "stored", count: 1 };
const handler = new aws.lambda.CallbackFunction("handler", {
  codePathOptions,
  callback: async (event) => console.log(greeting.text, bucket.bucket.get(), event),
});
// The package makes the bucket's notification in `beforeExit`.
bucket.onObjectCreated("created", handler, { filterPrefix: "in/" });
