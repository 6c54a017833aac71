export default { test: { setupFiles: ["ferrule/register"] } };
