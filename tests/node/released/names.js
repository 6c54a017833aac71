// Prints the names that the package exports.
const ferrule = require("ferrule");

const modules = { ferrule, testing: require("ferrule/testing") };
for (const name of ["asset", "dynamic", "iterable", "log", "runtime", "utils"]) modules[name] = ferrule[name];
for (const [module, members] of Object.entries(modules)) {
  for (const name of Object.keys(members).sort()) console.log(`${module}.${name}`);
}
for (const entry of ["register", "launch", "package.json"]) if (require.resolve(`ferrule/${entry}`)) console.log(entry);
