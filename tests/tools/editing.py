"""Edits random functions, and times `portlint server` from each edit to its diagnostic."""

import ast
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import NamedTuple

from measuring import Command, measure
from packages import PORTLINT

TIMED_EDITS = 50
ALL_EDITS = 100


class Function(NamedTuple):
    path: Path
    line: int
    """The index of a line where a statement of its body starts."""

    def with_statement(self, statement: str) -> str:
        lines = self.path.read_text("utf-8").split("\n")
        indent = lines[self.line].removesuffix(lines[self.line].lstrip())
        return "\n".join([*lines[: self.line], indent + statement, *lines[self.line :]])


def random_functions(folder: Path) -> list[Function]:
    """Those of the scanned files, shuffled the same way each time."""
    listing = [*PORTLINT, "scan", "--files", "--no-cache"]
    names = subprocess.run(listing, cwd=folder, check=True, capture_output=True, text=True).stdout
    functions = []
    for path in (folder / name for name in names.splitlines() if name.endswith(".py")):
        text = path.read_text("utf-8")
        lines = text.split("\n")
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                first = node.body[bool(ast.get_docstring(node) and node.body[1:])]
                starts_line = not lines[first.lineno - 1][: first.col_offset].strip()
                if starts_line and not getattr(first, "decorator_list", None):
                    functions.append(Function(path, first.lineno - 1))
    Random(0).shuffle(functions)
    return functions


class Editor:
    """The least that a client can be, so that the time is the server's."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self._process = subprocess.Popen(
            [*PORTLINT, "server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"XDG_CACHE_HOME": str(cache)},
            start_new_session=True,
        )
        self._numbers = count(1)
        self._ask("initialize", processId=None, rootUri=folder.as_uri(), capabilities={})
        self._send("initialized")

    def open(self, path: Path) -> None:
        text = path.read_text("utf-8")
        document = {"uri": path.as_uri(), "languageId": "python", "version": 0, "text": text}
        self._send("textDocument/didOpen", textDocument=document)
        self.wait()

    def close(self, path: Path) -> None:
        self._send("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def edit(self, path: Path, text: str) -> None:
        document = {"uri": path.as_uri(), "version": next(self._numbers)}
        self._send("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def wait(self, for_words: str | None = None) -> None:
        """Until the server is idle, or until it says these words, which must come before that."""
        start = {"line": 0, "character": 0}
        self._ask("textDocument/hover", for_words, textDocument={"uri": "none:"}, position=start)

    def megabytes(self) -> float:
        """Resident, with any workers."""
        rows = subprocess.check_output(["ps", "-A", "-o", "pgid=", "-o", "rss="]).splitlines()
        sizes = (map(int, row.split()) for row in rows)
        return sum(size for group, size in sizes if group == self._process.pid) * 1024 / 1e6

    def quit(self) -> None:
        self._process.communicate()

    def _ask(self, method: str, words: str | None = None, **params: object) -> None:
        number = next(self._numbers)
        self._send(method, number, **params)
        while json.loads(message := self._receive()).get("id") != number:
            if words and words in message:
                return
        if words:
            sys.exit(f"the server said nothing of {words}")

    def _send(self, method: str, number: int | None = None, **params: object) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        body = json.dumps(message | ({"id": number} if number else {})).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self) -> str:
        headers = []
        while line := self._process.stdout.readline().strip():
            headers.append(line.split(b": "))
        if not headers:
            sys.exit("the server has ended")
        return self._process.stdout.read(int(dict(headers)[b"Content-Length"])).decode()


def server_lines(package: str, folder: Path, ruff: Command) -> Iterator[str]:
    """An old function or a new one reads an undeclared variable, and the next edit undoes that."""
    measure(Command([*PORTLINT, "init", "--no-cache"], folder))
    functions = random_functions(folder)[: ALL_EDITS // 2]
    editor = Editor(folder, folder.with_name("cache"))
    waits, ruff_runs, first_size = [], [], 0.0
    for number, function in enumerate(functions):
        name, path = f"EDITED_{number}", function.path
        statement = f"from os import getenv as _get; _get('{name}')"
        text = function.with_statement(statement)
        if number % 2:
            text = f"{path.read_text('utf-8')}\n\ndef added_{number}():\n    {statement}\n"
        editor.open(path)
        start = time.perf_counter()
        editor.edit(path, text)
        editor.wait(f"`{name}`")
        waits.append(time.perf_counter() - start)
        editor.wait()
        first_size = first_size or editor.megabytes()
        editor.edit(path, path.read_text("utf-8"))
        editor.wait()
        editor.close(path)
        if number < TIMED_EDITS and number % 5 == 0:
            editor.wait()
            ruff_runs.append(measure(ruff).seconds)
    last_size = editor.megabytes()
    editor.quit()
    timed, peer = waits[:TIMED_EDITS], median(ruff_runs)
    for label, seconds in ("median", median(timed)), ("nine in ten", quantiles(timed, n=10)[-1]):
        run = f"{package}, edit to diagnostic, {label}"
        yield f"| {run} | {seconds:.3f} s | ruff: {peer:.3f} s | {seconds / peer:.2f} |"
    run = f"{package}, server after {2 * len(functions):,} edits"
    sizes = f"{last_size:.0f} MB | after one: {first_size:.0f} MB"
    yield f"| {run} | {sizes} | {last_size / first_size:.2f} |"
