const { Thing, Group } = require("./lab");

const group = new Group("group", {}, { protect: true, retainOnDelete: true });
const inherits = new Thing("inherits", {}, { parent: group });
new Thing("grandchild", {}, { parent: inherits });
new Thing("lifted", {}, { parent: new Group("open", {}, { parent: group, protect: false }) });
