"""What labels cannot say: a finding's rule, whether it is an injection point, and its trace."""

import pytest

from portlint.testing import find

IMPORTS = """\
import argparse, json, logging, os, random, socket, subprocess, time, uuid, zipfile
import click, httpx, requests, uvicorn
from dataclasses import field
from datetime import datetime
"""


def findings(source, **others):
    files = {f"{name}.py": text for name, text in others.items()}
    inventory = find({"app.py": IMPORTS + source + "\n", **files})
    assert not inventory.unreadable
    return inventory.findings


def values(source, rule):
    return sorted(each.value for each in findings(source) if each.rule == rule)


@pytest.mark.parametrize(
    ("source", "injected"),
    [
        ("def f(now=time.time): return now()", True),
        ("service = Service(clock=time.time)", True),
        ("at = field(default_factory=lambda: datetime.now())", True),
        ("key = field(default_factory=uuid.uuid4)", True),
        ("def f(now=None): return now or time.time()", True),
        ("def f(now=None):\n if now is None:\n  now = int(time.time())\n return now", True),
        ("def f(rng=None): return random.Random() if rng is None else rng", True),
        ("def f(): return time.time()", False),
        ("def f(now=time.time()): return now", False),
        ("service = Service(started=time.time())", False),
        ("def f(start): return time.time() - start", False),
        ("order = sorted(items, key=lambda item: random.random())", False),
    ],
)
def test_injection_points_are_told_from_direct_calls(source, injected):
    uses = (each for each in findings(source) if each.rule not in ("clock.local", "clock.frozen"))
    assert [each.injected for each in uses] == [injected]


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("print(os.environ)", "env.dump"),
        ("logging.info('%s', dict(os.environ))", "env.dump"),
        ("text = json.dumps(os.environ.copy())", "env.dump"),
        ("for key, value in os.environ.items(): print(key, value)", "env.dump"),
        ("copy = os.environ.copy()", "env.whole"),
        ("subprocess.run(['true'], env={**os.environ})", "env.whole"),
        ("strays = os.environ.keys() - {'PATH'}", "env.whole"),
        ("os.getenv(input())", "env.dynamic"),
        ("own = [key for key in os.environ if key.startswith('A_')]", "env.dynamic"),
    ],
)
def test_ways_to_read_more_than_one_variable(source, rule):
    programs = ["program.run"] if "subprocess" in source else []
    assert [each.rule for each in findings(source)] == [*programs, rule]


@pytest.mark.parametrize(
    ("source", "required", "default"),
    [
        ("os.environ['A']", True, None),
        ("os.getenv('A')", False, None),
        ("os.getenv('A', 'eu')", False, "eu"),
        ("os.getenv('A') or 80", False, "80"),
        ("os.getenv('A', input())", False, "*"),
    ],
)
def test_a_read_knows_its_fallback(source, required, default):
    assert [(each.required, each.default) for each in findings(source)] == [(required, default)]


@pytest.mark.parametrize(
    ("source", "ports"),
    [
        ("uvicorn.run('app:app', port=8000)", ["8000"]),
        ("uvicorn.run('app:app', port=int(os.getenv('PORT', '8080')))", ["8080"]),
        ("uvicorn.run('app:app', port=int(os.environ['PORT']))", []),
        ("socket.socket().bind(('', 9000))", ["9000"]),
        ("socket.socket().bind(('', 0))", []),
        ("socket.create_connection(('db', 5432))", []),
    ],
)
def test_hard_coded_ports(source, ports):
    assert values(source, "net.port") == ports


@pytest.mark.parametrize(
    ("source", "destinations"),
    [
        ("requests.get(os.environ['API'] + '/users')", ["${API}"]),
        ("requests.get(f\"https://{os.environ['HOST']}/users\")", ["${HOST}"]),
        ("requests.get(input())", ["*"]),
        ("def f(url): return requests.get(url)", ["*"]),
        ("def f(name, url): return getattr(httpx.Client(), name)(url)", ["*"]),
        ("getattr(requests, input())(os.environ['API'])", ["${API}"]),
        ("requests.get('https://a.example.org/' + input())", []),
        ("def f(url): return requests.get(url)\nf('https://a.example.org')", []),
    ],
)
def test_destinations_that_the_source_does_not_name(source, destinations):
    assert values(source, "net.dynamic") == destinations


def test_a_url_in_prose_is_only_a_mention():
    found = findings("raise ValueError('See https://docs.example.org/setup for help')")
    assert [(each.rule, each.value) for each in found] == [("net.mention", "docs.example.org")]


@pytest.mark.parametrize(
    ("source", "paths"),
    [
        ("open('/home/ana/data.csv')", ["/home/ana/data.csv"]),
        ("ROOT = '/Users/ana/shop'", ["/Users/ana/shop"]),
        (r"ROOT = r'C:\Users\ana\shop'", ["C:/Users/ana/shop"]),
        ("ROOT = '/home/app/data'", []),
        ("app.get('/home/feed')", []),
    ],
)
def test_paths_on_one_machine(source, paths):
    assert values(source, "fs.machine-path") == paths


@pytest.mark.parametrize(
    ("source", "paths"),
    [
        ("parser.add_argument('-o', type=argparse.FileType('w'), default='a')", ["*", "./a"]),
        ("click.option('--out', type=click.File('w'), default='-')", ["*"]),
        ("socket.socket(socket.AF_UNIX).bind(input())", ["*"]),
        (r"socket.socket(socket.AF_UNIX).bind('\0abstract')", []),
        ("socket.socket().bind(input())", []),
        ("class Z(zipfile.ZipFile):\n def __init__(s, *a, **k): super().__init__(*a, **k)", []),
        (
            "class Z(zipfile.ZipFile):\n def __init__(s, *a, **k): super().__init__(*a, **k)\n"
            "Z('a.zip', 'w')",
            ["./a.zip"],
        ),
    ],
)
def test_writes_that_depend_on_what_else_is_passed(source, paths):
    assert sorted(each.value for each in findings(source)) == paths


def test_a_trace_leads_through_each_wrapper_to_the_read():
    helpers = "import os\ndef raw(n):\n return os.getenv(n)\ndef number(n):\n return int(raw(n))\n"
    (found,) = findings("from helpers import number\nnumber('PORT')", helpers=helpers)
    assert (found.site.file, found.value) == ("app.py", "PORT")
    assert [(step.site.file, step.site.line, step.note) for step in found.trace] == [
        ("helpers.py", 5, "`number` passes it to `raw`"),
        ("helpers.py", 3, "`raw` passes it to `os.getenv`"),
    ]


def test_a_trace_shows_where_a_constant_was_written():
    (found,) = findings("from names import KEY\nos.getenv(KEY)", names="KEY = 'REGION'\n")
    assert [(step.site.file, step.note) for step in found.trace] == [
        ("names.py", "`REGION` comes from here")
    ]


def test_a_direct_read_has_no_trace():
    assert [each.trace for each in findings("os.getenv('A')")] == [()]


@pytest.mark.parametrize(
    ("source", "required"),
    [
        ('def f(): return os.environ["A"]', True),
        ('def f():\n if "B" in os.environ:\n  return os.environ["A"]', False),
        ('def f():\n try: return os.environ["A"]\n except KeyError: raise SystemExit', True),
        ('def f():\n try: return os.environ["A"]\n except KeyError: sys.exit("set A")', True),
        ('def f():\n if "A" not in os.environ: sys.exit(1)\n return os.environ["A"]', True),
        ('def f():\n try: return int(os.environ["A"])\n except ValueError: return 0', True),
        ('def f():\n if "A" in os.environ:\n  return os.environ["A"]', False),
        ("def f():\n if os.getenv('A') is not None:\n  return os.environ[\"A\"]", False),
        ('def f():\n try: return os.environ["A"]\n except (KeyError, OSError): return 0', False),
    ],
)
def test_a_read_whose_absence_is_handled_is_not_required(source, required):
    assert any(each.required for each in findings(source) if each.value == "A") == required


@pytest.mark.parametrize("overrides", [3, 40])
def test_a_call_through_a_base_reaches_an_override_however_many_there_are(overrides):
    classes = [f"class C{n}(Base):\n def get(self, name): return {n}" for n in range(overrides)]
    source = [
        "class Base:\n def get(self, name): ...",
        *classes,
        "class Env(Base):\n def get(self, name): return os.getenv(name)",
        'Env().get("DIRECT")',
        'def use(source: Base): return source.get("VIA_BASE")',
    ]
    assert sorted(each.value for each in findings("\n".join(source))) == ["DIRECT", "VIA_BASE"]


def test_a_long_top_level_if_gives_what_a_short_one_does():
    source = """\
FOLDER = "/srv"
if os.getenv("MODE"):
    NAME = "FIRST"
    NAME = "SECOND"
    {padding}
    class Source:
        def read(self): return os.getenv(NAME)
else:
    NAME = "OTHER"
    FOLDER = "/opt"
    os.getenv(NAME + "_HERE")
os.mkdir(FOLDER)"""
    short, long = (findings(source.format(padding="\n" * lines)) for lines in (0, 500))
    expected = ["MODE", "OTHER", "SECOND", "OTHER_HERE", "/opt", "/srv"]
    assert [each.value for each in long] == [each.value for each in short] == expected


@pytest.mark.parametrize("opening", ["", "    \\\n"], ids=["plain", "a lone backslash"])
def test_a_long_top_level_if_may_leave_a_built_in_alone(opening):
    shim = f"if OLD:\n    pass\n{opening}{'' if opening else '    '}def open(*a): pass\n"
    assert values(shim + "\n" * 500 + '    pass\nopen("b.txt", "w")', "fs.write") == ["./b.txt"]


@pytest.mark.parametrize("assignment", ["config.A{} = config.A{}", "global A{0}; A{0} = A{1}"])
def test_names_that_are_assigned_in_a_ring_may_hold_any_of_their_values(assignment):
    names = "".join(f'A{n} = "V{n}"\n' for n in range(40))
    steps = ((n, (n + ahead) % 40) for n in range(40) for ahead in (1, 2))
    ring = "".join(f"def f():\n {assignment.format(*step)}\n" for step in steps)
    is_own = assignment.startswith("global")
    source = f"import config\n{'' if is_own else ring}os.getenv(config.A0)"
    found = findings(source, config=names + (ring if is_own else ""))
    assert {each.value for each in found} == {f"V{n}" for n in range(40)}


WRAPPERS = """
def need(name, default=None):
    if default is not None:
        return os.getenv(name, default)
    try:
        return os.environ[name]
    except KeyError:
        raise SystemExit(name)
class Option:
    def __init__(self, name): self.name = name
    def read(self):
        if self.name in os.environ:
            return os.environ[self.name]
def in_production(name):
    if MODE == "production":
        return os.environ[name]
"""


@pytest.mark.parametrize(
    ("source", "is_required"),
    [
        ("os.environ['A']", True),
        ("need('A')", True),
        ("if __name__ == '__main__':\n    os.environ['A']", True),
        ("def f(x):\n    if not x: raise E\n    return_url = os.environ['A']\nf(1)", True),
        ("try: os.environ['A']\nexcept ImportError: pass", True),
        ("try: os.environ['A']\nexcept: pass", False),
        ("try: need('A')\nexcept Exception: pass", False),
        ("with suppress(KeyError): os.environ['A']", False),
        ("if 'B' in os.environ: os.environ['A']", False),
        ("x = B and os.environ['A']", False),
        ("x = (\n    os.environ['A']\n    if B\n    else 1\n)", False),
        ("def f():\n    if B: return\n    os.environ['A']\nf()", False),
        ("def f(): os.environ['A']\nif B: f()", False),
        ("def f(): os.environ['A']\n{'f': f, 'g': need}[input()]()", False),
        ("class C:\n    def __init__(self): os.environ['A']\n[C, Option][int(input())]()", False),
        ("class C:\n    def __init__(self): os.environ['A']\nC()", True),
        ("class C:\n    def f(self): os.environ['A']\nC().f()", True),
        ("Option('A').read()", False),
        ("in_production('A')", False),
    ],
)
def test_a_variable_is_required_only_if_its_read_is_sure_to_run(source, is_required):
    findings = find({"app.py": f"import os{WRAPPERS}{source}\n"}).findings
    assert any(each.required for each in findings if each.value == "A") is is_required


@pytest.mark.parametrize(
    ("source", "is_required"),
    [
        ("import tracing", True),
        ("import relay", True),
        ("try: import tracing\nexcept ImportError: pass", True),
        ("def main():\n    import tracing\nmain()", True),
        ("try: import tracing\nexcept Exception: pass\nimport relay", True),
        ("try: import tracing\nexcept Exception: pass", False),
        ("try: import relay\nexcept Exception: pass", False),
        ("if B:\n    from tracing import DATASET", False),
        ("def main():\n    import relay\nif B: main()", False),
    ],
)
def test_a_modules_read_is_required_only_if_its_import_is_sure_to_run(source, is_required):
    files = {"app.py": f"{source}\n", "tracing.py": "import os\nDATASET = os.environ['A']\n"}
    files |= {"relay.py": "import tracing\n"} if "relay" in source else {}
    assert [each.required for each in find(files).findings] == [is_required]


def test_a_function_of_the_same_name_makes_no_read_required():
    source = "import os, other\ndef load(): os.environ['A']\nother.load()\nif B: load()\n"
    (found,) = find({"app.py": source, "other.py": "def load(): pass\n"}).findings
    assert not found.required


def test_what_is_looked_up_by_a_path_is_not_the_whole_environment():
    source = (
        "def find(node, keys):\n    for key in keys: node = node[key]\n    return node\n"
        "find(os.environ, ['A'])['title']"
    )
    assert [each.value for each in findings(source)] == ["A"]


def test_an_escape_loses_a_host_only_if_the_container_held_one():
    def causes(first):
        source = f"import socket\nxs = [{first}]\ninput()(xs)\nsocket.gethostbyname(xs[-1])"
        return {each.cause.kind for each in findings(source) if each.cause}

    assert causes("'db.example.org'") == {"lost"}
    assert "lost" not in causes("input()")
