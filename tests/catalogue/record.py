"""Runs Python source from stdin, and prints what it read, tried to reach and wrote, as JSON.

`observe.py` starts it, in an interpreter that has the libraries. Every look-up and connection is
refused before it is made. Each statement runs even if the one before it failed.
"""

import ast
import asyncio
import gc
import json
import os
import re
import signal
import sys
from types import FunctionType, ModuleType

seen = {"env": set(), "hosts": set(), "writes": set(), "held": set(), "errors": set()}
ADDRESS = re.compile(r"(?:[\w+]+://(?:[^/@]*@)?)?([\w.-]+\.[a-z]{2,}|localhost)(?:[:/].*)?")
LOOK_UP = type(os.environ).__getitem__
WALKERS = ("__iter__", "update", "copy", "getproxies_environment")
SECONDS = 30
MOST_OBJECTS = 3000


class Refused(BaseException):
    """Not an OSError, which libraries would retry."""


def audit(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect", "socket.sendto"):
        address = arguments[0] if "get" in event else arguments[1]
        host = address[0] if isinstance(address, tuple) else address
        seen["hosts"].add(host.decode() if isinstance(host, bytes) else str(host))
        raise Refused
    is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (is_written or event in ("os.mkdir", "sqlite3.connect")) and type(arguments[0]) is not int:
        seen["writes"].add(os.path.abspath(os.fsdecode(arguments[0])))


def reading(environ, name):
    if sys._getframe(1).f_code.co_name not in WALKERS:
        seen["env"].add(os.fsdecode(name))
    return LOOK_UP(environ, name)


def addresses_held(result):
    """A client that connects only later still holds its address."""
    pending, visited = [result], set()
    for thing in pending:
        if isinstance(thing, str):
            yield from (match[1] for match in [ADDRESS.fullmatch(thing)] if match)
        elif id(thing) not in visited and len(visited) < MOST_OBJECTS:
            visited.add(id(thing))
            if not issubclass(type(thing), type | ModuleType | FunctionType):
                pending += gc.get_referents(thing)


def give_up(*_):
    raise Refused


def main():
    statements = ast.parse(sys.stdin.read()).body
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    type(os.environ).__getitem__ = reading
    sys.addaudithook(audit)
    signal.signal(signal.SIGALRM, give_up)
    names = {"__name__": "app"}
    for statement in statements:
        signal.alarm(0 if isinstance(statement, ast.Import | ast.ImportFrom) else SECONDS)
        try:
            if isinstance(statement, ast.Expr):
                result = eval(compile(ast.Expression(statement.value), "app", "eval"), names)
                result = asyncio.run(result) if asyncio.iscoroutine(result) else result
                seen["held"].update(addresses_held(result))
            else:
                exec(compile(ast.Module([statement], []), "app", "exec"), names)
        except Refused:
            pass
        except BaseException as error:
            seen["errors"].add(f"{type(error).__name__}: {error}"[:160])
    signal.alarm(0)
    json.dump({kind: sorted(values) for kind, values in seen.items()}, report)
    report.flush()
    os._exit(0)  # Libraries' threads and exit handlers would try the network again.


if __name__ == "__main__":
    main()
