"""Generates programs that take a value to an effect by a chain of detours, and runs them."""

import json
import subprocess
import sys
from random import Random

PRELUDE = """\
import copy, dataclasses, functools, itertools, json, os, random, socket, string, types
from contextvars import ContextVar
from queue import Queue
import library
"""
LIBRARY = """\
class Holder: pass
state = Holder()
def same(value): return value
def call(function, *arguments): return function(*arguments)
"""
DETOURS = (
    "def f{n}(value): return value\nv{n} = f{n}(v{m})",
    "v{n} = copy.deepcopy([v{m}, 0][:1])[0] if isinstance(v{m}, str) else v{m}",
    "v{n} = next(itertools.cycle([v{m}]))",
    "v{n} = random.choice([v{m}])",
    "v{n} = dict({{'a': 0}}, b=v{m}).get('b')",
    "v{n} = types.SimpleNamespace(held=v{m}).held",
    "v{n} = ContextVar('c', default=v{m}).get()",
    "q{n} = Queue()\nq{n}.put(v{m})\nv{n} = q{n}.get()",
    "class C{n}:\n    def __init__(self, held): self.held = held\nv{n} = C{n}(v{m}).held",
    "class C{n}:\n    def __init__(self, **all):\n        for key, value in all.items():\n"
    "            setattr(self, key, value)\nv{n} = C{n}(held=v{m}).held",
    "@dataclasses.dataclass\nclass C{n}:\n    held: object = None\n"
    "v{n} = dataclasses.replace(C{n}(), held=v{m}).held",
    "class C{n}: held = None\no{n} = C{n}()\no{n}.__dict__.update(held=v{m})\nv{n} = o{n}.held",
    "def f{n}(table, value): table['k'] = value\nt{n} = {{'k': None}}\nf{n}(t{n}, v{m})\n"
    "v{n} = t{n}['k']",
    "v{n} = None\nglobals().update({{'v{n}': v{m}}})",
    "v{n} = library.same(v{m})",
    "library.state.slot{n} = v{m}\nv{n} = library.state.slot{n}",
    "v{n} = library.call(lambda: v{m})",
)
EFFECTS = (
    ("env", "'STAGE'", "os.getenv({})"),
    ("env", "os.environ", "{}.get('STAGE')"),
    ("env", "os.environ.copy()", "{}.get('STAGE')"),
    ("hosts", "'relay.mail.example.org'", "socket.create_connection(({}, 25))"),
    ("writes", "'report.csv'", "open({}, 'w').close()"),
)
ENDINGS = (
    "use(v{m})",
    "def outer(value): use(value)\ndef outermost(value): outer(value)\noutermost(v{m})",
    "class Job:\n    def __init__(self, value): self.value = value\n"
    "    def start(self): use(self.value)\nJob(v{m}).start()",
    "functools.partial(use, v{m})()",
    "library.call(use, v{m})",
)
WATCHER = """\
import json, os, runpy, socket, sys
seen = []
class Environment(dict):
    def get(self, name, *_):
        seen.append(["env", name])
    def copy(self):
        return Environment()
os.environ = Environment()
socket.create_connection = lambda address: seen.append(["hosts", address[0]])
def opened(event, details):
    if event == "open" and details[1] == "w":
        seen.append(["writes", f"./{details[0]}"])
sys.addaudithook(opened)
runpy.run_path("app.py")
print(json.dumps(seen))
"""


def generate(chance: Random) -> str:
    _, start, effect = chance.choice(EFFECTS)
    detours = chance.choices(DETOURS, k=chance.randrange(1, 4))
    steps = [each.format(n=n + 1, m=n) for n, each in enumerate(detours)]
    ending = chance.choice(ENDINGS).format(m=len(detours))
    use = f"def use(value): {effect.format('value')}"
    return PRELUDE + "\n".join([use, f"v0 = {start}", *steps, ending, ""])


def real_effects(program: str, folder) -> list[list[str]]:
    """Each one's kind and value. Nothing is connected to."""
    (folder / "app.py").write_text(program)
    (folder / "library.py").write_text(LIBRARY)
    return json.loads(subprocess.check_output([sys.executable, "-Bc", WATCHER], cwd=folder))
