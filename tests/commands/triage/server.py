"""A loopback HTTP server that plays a script of responses."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event

KEY = "sk-test-0123456789"


def respond(status, body="", **headers):
    content = (body if isinstance(body, str) else json.dumps(body)).encode()

    def step(handler):
        handler.send_response(status)
        for name, value in {"Retry_After": "0", "Content_Length": len(content), **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(content)

    return step


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return respond(200, {"choices": [choice]})


def answer(explanation="The caller names it.", directive=""):
    return completion(json.dumps({"explanation": explanation, "directive": directive}))


def hang(handler):
    handler.server.closing.wait()


def trickle(handler):
    handler.send_response(200)
    handler.end_headers()
    while not handler.server.closing.wait(0.01):
        handler.wfile.write(b" ")


def hang_up(handler):
    handler.close_connection = True


class Server(ThreadingHTTPServer):
    """The script's last step is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = [answer()]
        self.requests = []
        self.closing = Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        script = self.server.script
        with suppress(ConnectionError):
            (script.pop(0) if len(script) > 1 else script[0])(self)

    do_GET = do_POST

    def log_message(self, *_):
        """Keeps stderr for the command under test."""
