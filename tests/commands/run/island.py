"""Runs a command on a network of its own, with a web server and a name server on its loopback.

Start it under `unshare -rnm`. The web server appends each caller's path to the file `$1/reached`.
"""

import fcntl
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FILES = {
    "hosts": "127.0.0.1 localhost declared.test undeclared.test\n127.0.0.7 site.test\n",
    "resolv.conf": "nameserver 127.0.0.53\nsearch shop.test\n",
}
ZONE = {"api.dns.test": "127.0.0.8", "other.dns.test": "127.0.0.8", "db.shop.test": "127.0.0.9"}


class Handler(BaseHTTPRequestHandler):
    def handle(self):
        with Path(sys.argv[1], "reached").open("a") as log:
            log.write("x")
        if self.request.recv(3, socket.MSG_PEEK) == b"GET":
            super().handle()

    def do_GET(self):
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def serve_names(server):
    while True:
        query, caller = server.recvfrom(512)
        at, labels = 12, []
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode().lower())
            at += 1 + size
        address, answer = ZONE.get(".".join(labels)), b""
        if address and query[at + 2] == 1:
            answer = struct.pack("!HHHIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(address)
        header = query[:2] + struct.pack(
            "!5H", 0x8180 if address else 0x8183, 1, bool(answer), 0, 0
        )
        server.sendto(header + query[12 : at + 5] + answer, caller)


def main(folder, *command):
    names = socket.socket(type=socket.SOCK_DGRAM)
    fcntl.ioctl(names, 0x8914, struct.pack("16sH22x", b"lo", 1))
    for name, content in FILES.items():
        Path(folder, name).write_text(content)
        subprocess.run(["mount", "--bind", Path(folder, name), f"/etc/{name}"], check=True)
    names.bind(("127.0.0.53", 53))
    threading.Thread(target=serve_names, args=[names], daemon=True).start()
    web = ThreadingHTTPServer(("0.0.0.0", 8081), Handler)
    threading.Thread(target=web.serve_forever, daemon=True).start()
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
