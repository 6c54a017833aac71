// A reference that passes through two remote components, with no class for its type.
const { Thing, Remote } = require("./lab");

const first = new Remote("first", { ref: new Thing("inner", { value: 1 }) });
const second = new Remote("second", { ref: first.ref });
new Thing("user", { value: second.ref.value });
new Thing("holder", { ref: second.ref });
