// Records how it was started, and then does what the variable THEN says.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const pulumi = require("@pulumi/pulumi");

const ps = (id) => execFileSync("ps", ["-ww", "-o", "args=", "-p", String(id)], { encoding: "utf8" });
const words = ps(process.pid).trim().split(" ");
const started = words.indexOf("--monitor");
const then = process.env.THEN;
const seen = {
  parent: ps(process.ppid),
  interpreter: words.slice(0, started),
  args: words.slice(started),
  env: process.env,
  folder: process.cwd(),
  input: fs.readFileSync(0, "utf8"),
  id: then === "wait" ? process.pid : undefined,
};
fs.writeFileSync(`${process.env.SEEN}.part`, JSON.stringify(seen));
fs.renameSync(`${process.env.SEEN}.part`, process.env.SEEN);
fs.writeSync(1, "to standard output\n");
fs.writeSync(2, "to standard error");
new pulumi.CustomResource("lab:index:Thing", "thing", {});
if (then === "raise") throw new Error("boom");
if (then === "exit") process.reallyExit(3);
if (then === "die") process.kill(process.pid, "SIGKILL");
if (then === "wait") setTimeout(() => {}, 100_000);
if (then === "fill") for (const all = []; ; ) all.push(new Array(1e5).fill(0));
