// Runs the program in each numbered folder here, and prints the effects that each would have had.
// The effectful calls are replaced, so nothing is connected to or written.

const fs = require("node:fs");
const Module = require("node:module");
const net = require("node:net");
const path = require("node:path");

const root = process.cwd();
const effects = [];

function record(kind, value) {
  const frames = [...new Error().stack.matchAll(/(\d+)[\\/](\w+\.js):(\d+):/g)];
  const stack = frames.map(([, , file, line]) => [file, Number(line)]);
  // Node reads variables of its own while it loads a program.
  if (kind !== "env" || /^(OLD|NEW)$/.test(String(value))) {
    effects.push([Number(frames[0][1]), kind, value, stack]);
  }
}

process.env = new Proxy({}, { get: (_, name) => record("env", name) });
net.connect = (_, host) => record("hosts", host);
fs.writeFileSync = (file) => record("writes", file);

// A third party's package, whose source the analysis never sees.
const vendor = { state: {}, same: (value) => value, call: (action, value) => action(value) };
const load = Module.prototype.require;
Module.prototype.require = function (name) {
  return name === "vendor" ? vendor : load.call(this, name);
};

for (const folder of fs.readdirSync(root)) require(path.join(root, folder, "app.js"));
process.once("beforeExit", () => console.log(JSON.stringify(effects)));
