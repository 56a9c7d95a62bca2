require("acme").connect({ socket: { host: "queue.example.org" } });
// portlint: assume env WORKER_ID -- the supervisor names it
console.log(process.env[process.argv[2]]);
