// A run that shares its process waits for whatever may still make a resource, and for nothing else.
const assert = require("node:assert/strict");
const { execFile } = require("node:child_process");
const crypto = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const { after, before, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { Worker } = require("node:worker_threads");
const zlib = require("node:zlib");
const { CustomResource, output } = require("@pulumi/pulumi");
const { Stack, withMocks } = require("ferrule/testing");

const early = () => void new CustomResource("mq:index:Topic", "early");
const late = () => void new CustomResource("mq:index:Topic", "late");
const server = http.createServer((_, response) => setTimeout(() => response.end("ok"), 100));
const url = () => `http://127.0.0.1:${server.address().port}`;
const get = (then) => http.get(url(), (response) => response.resume().on("end", then));
const download = async () => (await fetch(url())).text();

// The connections that these leave open are used again by the programs below.
before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  await Promise.all([download(), new Promise(get)]);
});
after(() => server.close().closeAllConnections());

/** Each gives a program. What it does before that is outside the run. */
const LATE = {
  "a timer": () => () => setTimeout(late, 100),
  "a chain of timers": () => () => sleep(30).then(() => setImmediate(() => setTimeout(late, 60))),
  "a timer in an apply": () => () => output(1).apply(() => void setTimeout(late, 100)),
  "file operations": () => async () => {
    for (let count = 0; count < 300; count++) await fs.promises.stat(__filename);
    fs.readFile(__filename, late);
  },
  "a child process": () => () => execFile(process.execPath, ["--version"], late),
  "a worker": () => () => new Worker("", { eval: true, execArgv: [] }).on("exit", late),
  "a key derivation": () => () => crypto.pbkdf2("a", "b", 300_000, 32, "sha256", late),
  "web crypto": () => async () => {
    const key = await crypto.subtle.importKey("raw", Buffer.from("a"), "PBKDF2", false, ["deriveBits"]);
    const algorithm = { name: "PBKDF2", hash: "SHA-256", salt: Buffer.from("b"), iterations: 300_000 };
    late(await crypto.subtle.deriveBits(algorithm, key, 256));
  },
  "a compression": () => () => zlib.gzip(crypto.randomBytes(4e6), late),
  "a request": () => () => get(late),
  fetch: () => () => download().then(late),
  "someone else's promise"() {
    const ready = sleep(150);
    return async () => late(await ready);
  },
};

for (const [name, prepare] of Object.entries(LATE)) {
  test(`a resource that follows ${name} is in the plan`, async () => {
    const program = prepare();
    (await new Stack().plan(() => void program())).assertCreated("late");
  });
}

const LIMIT = { "ferrule:waitLimit": 0.2 };

test("what wouldn't keep a process alive doesn't keep the run open, nor does others' work", async (t) => {
  const others = setInterval(() => {}, 10);
  t.after(() => clearInterval(others));
  const plan = await new Stack({ config: LIMIT }).plan(() => {
    early();
    setTimeout(late, 60_000).unref();
    clearTimeout(setTimeout(late, 60_000));
    zlib.gzipSync(crypto.pbkdf2Sync("a", crypto.randomBytes(8), 1, 32, "sha256"));
    void [process.stdin.isTTY, process.stderr.write(""), new Promise(() => {}).then(late)];
  });
  assert.deepEqual([plan.steps.filter(({ name }) => name === "late"), plan.warnings], [[], []]);
});

test("work that never ends fails the run, unless the stack lets it go", async (t) => {
  const program = () => {
    early();
    const timer = setInterval(() => {}, 10);
    t.after(() => clearInterval(timer));
  };
  const stack = new Stack({ config: LIMIT });
  await assert.rejects(stack.plan(program), /a timer started at \S+pending-work.test.js:\d+.*checks.unfinished-work/);
  assert.deepEqual((await stack.plan(program, { "ferrule:checks": { "unfinished-work": "allow" } })).warnings, []);
  const { warnings } = await stack.plan(program, { "ferrule:checks": { "unfinished-work": "warn" } });
  assert.match(warnings.join(), /without waiting for a timer/);
});

const TESTS = {
  "an async function": async () => late(),
  "a plain function": () => new CustomResource("mq:index:Topic", "late"),
  "a slow apply": () => void output(sleep(30)).apply(late),
  "a timer": () => void setTimeout(late, 30),
};

for (const [name, body] of Object.entries(TESTS)) {
  test(`withMocks returns after the resource of ${name} is registered`, async () => {
    const seen = [];
    const newResource = async ({ name }) => (await sleep(5), seen.push(name), { id: name, state: {} });
    await withMocks({ newResource }, body);
    assert.deepEqual(seen, ["late"]);
  });
}

test("withMocks gives the test's result, or the run's failure", async () => {
  assert.equal(await withMocks({}, () => 7), 7);
  await assert.rejects(withMocks({ newResource: () => assert.fail("no such type") }, late), /"late".*no such type/s);
  await assert.rejects(
    withMocks({}, () => void output(1).apply(() => assert.fail("in apply"))),
    /in apply/,
  );
});
