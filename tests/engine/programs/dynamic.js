const pulumi = require("@pulumi/pulumi");

const doubler = {
  create: async (props) => ({ id: "doubled", outs: { ...props, result: props.number * 2 } }),
};

exports.result = new pulumi.dynamic.Resource(doubler, "doubled", { number: 21, result: undefined }).result;
