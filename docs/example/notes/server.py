"""The HTTP endpoint: POST a note to /notes, and get its record back."""

import json
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from notes.records import Recorder

LONGEST_NOTE = 64 * 1024


def make_server(port: int, recorder: Recorder) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_POST(self) -> None:
            length = self.headers.get("Content-Length", "0")
            if not length.isdecimal() or int(length) > LONGEST_NOTE:
                self.answer(HTTPStatus.BAD_REQUEST, {"error": f"send up to {LONGEST_NOTE} bytes"})
                return
            note = self.rfile.read(int(length)).decode(errors="replace").strip()
            if self.path != "/notes":
                self.answer(HTTPStatus.NOT_FOUND, {"error": "post to /notes"})
            elif not note:
                self.answer(HTTPStatus.BAD_REQUEST, {"error": "the note is empty"})
            else:
                self.answer(HTTPStatus.OK, recorder.record(note))

        def answer(self, status: HTTPStatus, document: object) -> None:
            body = json.dumps(document).encode() + b"\n"
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    # Loopback only: the service has no authentication, and spends its owner's API key.
    return ThreadingHTTPServer(("127.0.0.1", port), Handler)
