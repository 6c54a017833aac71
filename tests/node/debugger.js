// Attaches to the inspector at the URL given, and prints what it saw as JSON once the program has ended.

const { existsSync } = require("node:fs");

const socket = new WebSocket(process.argv[2]);
const seen = { pauses: [], maps: {} };
let id = 0;
const send = (method, params) => socket.send(JSON.stringify({ id: ++id, method, params }));

socket.onopen = () => {
  send("NodeRuntime.notifyWhenWaitingForDisconnect", { enabled: true });
  send("Debugger.enable");
  send("Runtime.runIfWaitingForDebugger");
};
socket.onmessage = ({ data }) => {
  const { method, params } = JSON.parse(data);
  if (method === "Debugger.scriptParsed" && /index\.ts$/.test(params.url)) {
    seen.maps[params.url] = params.sourceMapURL;
  } else if (method === "Debugger.paused") {
    seen.pauses.push({ started: existsSync("started") });
    send("Debugger.resume");
  } else if (method === "NodeRuntime.waitingForDisconnect") {
    console.log(JSON.stringify(seen));
    process.exit(0);
  }
};
