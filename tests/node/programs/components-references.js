// A reference that passes through two remote components, with no class for its type.
const pulumi = require("@pulumi/pulumi");
const { Thing, Remote } = require("./lab");

const first = new Remote("first", { ref: new Thing("inner", { value: 1 }) });
const second = new Remote("second", { ref: first.ref });
new Thing("user", { value: second.ref.value });
new Thing("holder", { ref: second.ref });

const third = new Remote("third", { hidden: pulumi.secret(first.urn), nested: { deep: [first.urn, first.ref] } });
new Thing("reader", { hidden: third.hidden.length, deep: third.nested.deep[0].length, whole: third.nested });
