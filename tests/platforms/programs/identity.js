// Says what it runs on.
require("ferrule");

const glibc = process.report.getReport().header.glibcVersionRuntime;
const library = process.platform === "linux" ? [glibc ? `glibc ${glibc}` : "musl"] : [];
console.log(process.platform, process.arch, ...library);
