"""Drives the service over HTTP, against a stand-in model on loopback."""

import json
import socket
import subprocess
import sys
import threading
import unittest
import uuid
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from notes.model import Model
from notes.records import FOLDER, Recorder
from notes.server import make_server

NOTE = "Call the plumber\nThe kitchen tap drips."
ANSWER = json.dumps({"title": "Dripping tap", "tags": ["home"]})


class NotesTest(unittest.TestCase):
    def serve(self, server):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server.server_port

    def model_answering(self, content, status=200):
        requests = self.requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                requests.append((self.path, self.headers["Authorization"], sent["messages"][-1]))
                self.send_response(status)
                self.end_headers()
                answer = {"choices": [{"message": {"content": content}}]}
                self.wfile.write(json.dumps(answer).encode())

        return self.serve(ThreadingHTTPServer(("127.0.0.1", 0), Handler))

    def silent_port(self, listening):
        """A port that accepts and never answers, or one that refuses connections."""
        silent = self.enterContext(socket.socket())
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        return silent.getsockname()[1]

    def start(self, model_port, timeout=10):
        self.record_id = uuid.uuid5(uuid.NAMESPACE_OID, self.id())
        model = Model(f"http://127.0.0.1:{model_port}/v1", "test-key", timeout)
        recorder = Recorder(model, clock=lambda: 86400, new_id=lambda: self.record_id)
        return self.serve(make_server(0, recorder))

    def post(self, port, note=NOTE, path="/notes"):
        connection = HTTPConnection("127.0.0.1", port, timeout=30)
        self.addCleanup(connection.close)
        connection.request("POST", path, note.encode())
        response = connection.getresponse()
        document = json.load(response)
        if "id" in document:
            self.addCleanup((FOLDER / f"{document['id']}.json").unlink)
        return response.status, document

    def assert_degraded(self, port, reason):
        status, record = self.post(port)
        self.assertEqual((status, record["status"], record["reason"]), (200, "degraded", reason))
        self.assertEqual((record["title"], record["tags"]), ("Call the plumber", []))

    def test_a_note_becomes_a_record(self):
        status, record = self.post(self.start(self.model_answering(ANSWER)))
        expected = {
            "id": self.record_id.hex,
            "created_at": "1970-01-02T00:00:00+00:00",
            "status": "ok",
            "reason": None,
            "title": "Dripping tap",
            "tags": ["home"],
            "note": NOTE,
        }
        self.assertEqual((status, record), (200, expected))
        self.assertEqual(json.loads((FOLDER / f"{record['id']}.json").read_text()), expected)
        message = {"role": "user", "content": NOTE}
        self.assertEqual(self.requests, [("/v1/chat/completions", "Bearer test-key", message)])

    def test_a_model_that_is_down_degrades(self):
        self.assert_degraded(self.start(self.silent_port(listening=False)), "unreachable")

    def test_a_model_that_hangs_degrades(self):
        self.assert_degraded(self.start(self.silent_port(listening=True), timeout=0.1), "timeout")

    def test_a_model_that_refuses_degrades(self):
        self.assert_degraded(self.start(self.model_answering(ANSWER, status=429)), "refused")

    def test_a_model_that_answers_nonsense_degrades(self):
        for content in ("Sure, here you go!", '{"title": 3}', None):
            with self.subTest(content):
                self.assert_degraded(self.start(self.model_answering(content)), "bad_answer")
                self.doCleanups()

    def test_bad_requests_are_told_why(self):
        port = self.start(self.model_answering(ANSWER))
        self.assertEqual(self.post(port, note=" \n"), (400, {"error": "the note is empty"}))
        self.assertEqual(self.post(port, path="/"), (404, {"error": "post to /notes"}))

    def test_the_program_takes_its_settings_from_the_environment(self):
        url = f"http://127.0.0.1:{self.model_answering(ANSWER)}"
        program = self.program(PORT="0", MODEL_BASE_URL=url, MODEL_API_KEY="test-key")
        port = int(program.stdout.readline().split()[-1])
        self.assertEqual(self.post(port)[1]["title"], "Dripping tap")

    def test_the_port_has_no_fallback(self):
        program = self.program(MODEL_BASE_URL="http://127.0.0.1", MODEL_API_KEY="test-key")
        self.assertEqual(program.stdout.read(), "notes: set the environment variable PORT\n")
        self.assertEqual(program.wait(), 1)

    def program(self, **environment):
        program = subprocess.Popen(
            [sys.executable, "-m", "notes"],
            cwd=Path(__file__).parent,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enterContext(program)
        self.addCleanup(program.kill)
        return program
