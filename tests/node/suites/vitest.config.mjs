export default { test: { pool: "threads", setupFiles: ["./fake-timers.mjs", "ferrule/register"] } };
