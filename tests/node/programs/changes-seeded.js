// Inputs and options that are built and changed before and after the constructor, across awaits and applies.
const { setTimeout: sleep } = require("node:timers/promises");
const pulumi = require("@pulumi/pulumi");
const { Group } = require("./lab");

let state = Number(process.env.SEED);
const below = (n) => ((state = (Math.imul(state, 1103515245) + 12345) >>> 0), (state >>> 8) % n);
const pick = (choices) => choices[below(choices.length)];
const several = (most, make) => Array.from({ length: below(most + 1) }, make);

const make = (name, props, opts) => new pulumi.CustomResource("lab:index:Thing", name, props, opts);
const registered = (resource) => new Promise((resolve) => resource.urn.apply(resolve));
const marking =
  (mark) =>
  ({ props, opts }) => ({ props: { ...props, [mark]: true }, opts });
const settled = pulumi.output(0);

async function afterTicks(count, action) {
  for (let tick = 0; tick < count; tick++) await null;
  action();
}

async function scenario(name, earlier) {
  const containers = [];
  const remember = (container) => (containers.push(container), container);
  const list = (depth) => remember(several(3, () => value(depth - 1)));
  const map = (depth) => remember(Object.fromEntries(several(4, (_, at) => [`k${at}`, value(depth - 1)])));
  const value = (depth) => (depth > 0 && below(3) > 0 ? pick([list, map])(depth) : below(100));

  // The gate is among the inputs, and what follows it is read once it has opened.
  const other = make(`${name}-other`);
  const timer = sleep(2, "late");
  const [gate, onceOpen] = pick([
    [other.id, (action) => other.urn.apply(action)],
    [other, (action) => other.urn.apply(action)],
    [timer, (action) => timer.then(action)],
    [undefined, (action) => action()],
  ]);
  const props = remember({ a: value(2), b: value(2), gate, c: value(2), d: value(2) });
  const parent = below(3) === 0 ? new Group(`${name}-parent`) : undefined;
  const opts = { parent, dependsOn: [], ignoreChanges: [], aliases: [], transforms: [], customTimeouts: {} };

  const changeOfInput = () => {
    const [container, key, fresh, removes] = [
      pick(containers),
      pick(["k0", "k1", "k9"]),
      100 + below(100),
      below(4) === 0,
    ];
    if (Array.isArray(container)) return () => void (removes ? container.pop() : container.push(fresh));
    return () => void (removes && container !== props ? delete container[key] : (container[key] = fresh));
  };
  const changeOfDependencies = () => {
    const dependency = pick(earlier);
    return () => void opts.dependsOn.push(dependency);
  };
  const changeOfOption = () =>
    pick([
      () => void opts.ignoreChanges.push("a"),
      () => void opts.aliases.push({ name: `${name}-old` }),
      () => void opts.transforms.push(marking("own")),
      () => void (opts.customTimeouts.create = "5m"),
      () => void (opts.retainOnDelete = true),
    ]);
  const anyChange = () => pick([changeOfInput, changeOfInput, changeOfDependencies, changeOfOption])();

  several(2, anyChange).forEach((change) => change());
  const resource = make(name, props, opts);
  const racing = () => pick([changeOfInput, changeOfInput, changeOfDependencies])();
  const moments = [
    () => anyChange()(),
    () => afterTicks(1 + below(3), anyChange()),
    () => afterTicks(below(40), racing()),
    () => afterTicks(below(12), racing()),
    () => settled.apply(racing()),
    () => pulumi.output(1).apply(racing()),
    () => pulumi.output(1).apply(String).apply(racing()),
    () => onceOpen(anyChange()),
    () => parent?.urn.apply(changeOfOption()),
    () => resource.urn.apply(anyChange()),
  ];
  several(8, () => pick(moments)());
  if (below(15) === 0) pulumi.runtime.registerResourceTransform(marking(`after-${name}`));
  await Promise.all([registered(resource), registered(other), timer]);
  await sleep(0);
  return resource;
}

module.exports = async () => {
  if (below(2) === 0) pulumi.runtime.registerResourceTransform(marking("early"));
  const earlier = [make("first")];
  await registered(earlier[0]);
  await sleep(0);
  for (let index = 0; index < 40; index++) earlier.push(await scenario(`case-${index}`, earlier));
};
