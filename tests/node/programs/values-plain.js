const { Thing } = require("./lab");

class Point {
  x = 1;
  get y() {
    return 2;
  }
}
new Thing("plain", {
  text: "héllo ☃ 😀",
  empty: "",
  zero: 0,
  negativeZero: -0,
  big: 2 ** 53 + 2,
  tiny: 5e-324,
  yes: true,
  no: false,
  nothing: null,
  missing: undefined,
  list: [1, [], {}, null, undefined, () => 1],
  map: { a: undefined, b: null, "c.d": {} },
  func() {},
  instance: new Point(),
  id: "dropped",
  urn: "dropped",
  nested: { id: "kept", urn: "kept" },
  sparse: Object.assign([], { 2: "third" }),
  infinite: -Infinity,
  tags: { "3:s": "]}", "": "no name" },
});
