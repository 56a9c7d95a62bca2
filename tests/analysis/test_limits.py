"""Each limit, with a program that meets it."""

from fnmatch import fnmatchcase

import pytest

from portlint.analysis.limits import Limits
from portlint.testing import find


def lines(template, count):
    return "".join(template.format(n=n, next=n + 1) + "\n" for n in range(count))


def names(count):
    return repr([f"V{n}" for n in range(count)])


PROGRAMS = {
    "call_depth": lines("def f{n}(x): return f{next}(x)", 12)
    + "def f12(x): return x\nos.getenv(f0([os.sep + 'A'])[0])",
    "steps": "def f(x):\n"
    + lines(" y{n} = x[0]", 100)
    + f" return {' or '.join(f'y{n}' for n in range(100))} or g(x)\n"
    + "def g(x): return x[1]\nos.getenv(f(['', 'A']))",
    "stack": "x0 = 'A'\n" + lines("x{next} = x{n}", 700) + "os.getenv(x700)",
    "options": f"for name in {names(2100)}: os.getenv(name)",
    "variants": f"for a in {names(12)}: os.getenv(f'{{input()}}_{{input()}}{{a}}')",
    "combinations": f"for a in {names(20)}:\n for b in {names(20)}: os.getenv(a + b)",
    "text_length": "x = 'A'\n" + lines("x = x + x", 14) + "os.getenv(x)",
    "nesting": "class C:\n def __init__(self): self.a0 = 'A'\n"
    + lines(" def m{n}(self): self.a{next} = self.a{n}", 5)
    + "os.getenv(C().a5)",
    "members": "def load(env): return ["
    + ", ".join(map(str, range(600)))
    + ", env['A']]\ninput()(load(os.environ))",
    "namesakes": lines("class C{n}:\n def fetch_secret(self, x): os.getenv(x + '_{n}')", 30)
    + "C0().fetch_secret('B')\ninput().fetch_secret('A')",
    "wrapper_calls": lines("def f{n}(x): return f{next}(x)", 40)
    + "def f40(x): os.getenv(x)\nf0('A')",
    "reach_of_a_detail": lines("def f{n}(x): f{next}(x)", 4)
    + "def f4(x): open(os.path.join(input(), x), 'w')\nf0('a')",
    "reach_of_a_part": lines("def f{n}(x): f{next}(x)", 6)
    + "def f6(x): os.getenv(x['name'])\nf0({'name': 'A'})",
    "flow_steps": "xs = ['A']\nys = xs\n"
    + ("print(" + "ys, " * 41 + "), ") * 100
    + "\n"
    + "zs = ys\nzs.append('B')\nos.getenv(xs[-1])",
    "flow_steps_after_escape": "xs = ['A']\nys = xs\ninput()(ys)\n"
    + f"print({'ys, ' * 200})\n"
    + "zs = ys\nzs.append('B')\nos.getenv(xs[-1])",
    "flow_depth": f"xs = ['A']\nys = {'[' * 8}xs{']' * 8}\n"
    + f"ys{'[0]' * 8}.append('B')\nos.getenv(xs[-1])",
    "flow_calls": lines("def f{n}(xs, x): f{next}(xs, x)", 5)
    + "def f5(xs, x): xs.append(x)\nxs = ['A']\nf0(xs, 'B')\nos.getenv(xs[-1])",
    "flow_units": lines("def f{n}(xs): f{next}(xs)", 50)
    + "def f50(xs): xs.append('B')\nxs = ['A']\nf0(xs)\nos.getenv(xs[-1])",
    "shared_stores": "from flask import g\ndef read(): os.getenv(g.name)\n"
    + lines("def f{n}(): g.name = 'V{n}'", 20),
    "object_flow_units": "class Box:\n def __init__(self): self.secret = 'A'\n"
    + lines("def f{n}(box): f{next}(box)", 10)
    + "def f10(box): pass\ndef g(other): other.secret = 'B'\n"
    + "made = Box()\nf0(made)\nos.getenv(made.secret)",
}


def values(source):
    return {each.value for each in find({"app.py": "import os\n" + source}).findings}


def test_every_limit_has_a_program():
    assert PROGRAMS.keys() | {"work", "work_per_unit"} == {n for n in vars(Limits) if n[0] != "_"}


@pytest.mark.parametrize("limit", PROGRAMS)
def test_past_a_limit_a_value_is_widened_and_not_dropped(limit, monkeypatch):
    bounded = values(PROGRAMS[limit])
    monkeypatch.setattr(Limits, limit, getattr(Limits, limit) * 10)
    lifted = values(PROGRAMS[limit])
    assert lifted != bounded
    assert all(any(fnmatchcase(value, pattern) for pattern in bounded) for value in lifted)


@pytest.mark.parametrize(
    "functions",
    [
        lines("def f{n}(x): return f{next}(x)", 10) + "def f10(x): return {}",
        "def f0(x, again=True): return f0(x, False) if again else {}",
    ],
    ids=["deep", "recursive"],
)
@pytest.mark.parametrize(
    ("result", "use"),
    [
        ("x", "f0(os.environ)['A']"),
        ("[x]", "f0(os.environ)[0]['A']"),
        ("x", "f0(os.getenv)('A')"),
        ("x", "def read(name): os.getenv(name)\nread('B'); f0(read)('A')"),
        ("x and os.environ", "f0([1])['A']"),
        ("x and os.environ.get", "f0([1])('A')"),
    ],
)
def test_a_tracked_result_that_a_bound_loses_is_reported(functions, result, use):
    assert not values(f"{functions.format(result)}\n{use}").isdisjoint({"A", "*"})


def test_past_the_bound_on_all_work_the_run_ends_loudly(monkeypatch):
    source = (
        "import os\ndef costly(name): return os.getenv(name.upper().strip() + '_A'.lower())\n"
        + lines("costly('v{n}')", 200)
        + "os.getenv('DIRECT')\n"
    )
    assert not find({"app.py": source}).unreadable
    monkeypatch.setattr(Limits, "work", 0)
    monkeypatch.setattr(Limits, "work_per_unit", 8)
    inventory = find({"app.py": source})
    ((site, reason),) = inventory.unreadable
    assert site.line == 2 and "`costly`" in reason
    assert {"V0_a", "*_a", "DIRECT"} <= {each.value for each in inventory.findings}


@pytest.mark.parametrize(
    "source",
    [
        lines("def f{n}(env): f{next}(env)", 20) + "def f20(env): env['A']\nf0(os.environ)",
        "def f(env, name): return env.get(name) or f(env, name + '_X')\nf(os.environ, 'A')",
        f"def give(): return [{'0, ' * 600}os.environ]\ninput()(give)",
    ],
    ids=["a long chain", "recursion", "a large result"],
)
def test_the_environment_escapes_where_it_is_no_longer_followed(source):
    assert "*" in values(source)
