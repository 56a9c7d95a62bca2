"""Work follows the size of the input. It is counted in function calls, which no clock disturbs."""

import cProfile
import json

import pytest

from portlint.analysis.evaluate.memo import Memo
from portlint.analysis.index.dependencies import Dependencies
from portlint.analysis.index.work import Work
from portlint.contract import parse_contract
from portlint.model.records import Finding, Site
from portlint.model.secrecy.derived import without_derived_secrets
from portlint.testing import find


def calls(work):
    with cProfile.Profile() as profile:
        work()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    ("kind", "entry", "value"),
    [
        ("env", "SERVICE_{}_*", "SERVICE_{}_KEY"),
        ("env", "*_OF_{}", "KEY_OF_{}"),
        ("hosts", "*.s{}.example.org", "api.s{}.example.org"),
        ("writes", "./out/{}/*.log", "./out/{}/a.log"),
    ],
)
def test_wildcard_entries(kind, entry, value):
    def matching(size):
        text = json.dumps({kind: [entry.format(n) for n in range(1000, 1000 + size)]})
        entries = parse_contract(text, "c").entries(kind)
        values = [value.format(n) for n in range(1000, 1000 + size, 2)]
        values += [entry.format(n) for n in range(5000, 5000 + size)]
        assert len(entries.unused(values)) == size // 2

    assert calls(lambda: matching(500)) < 11 * calls(lambda: matching(50))


@pytest.mark.parametrize("user", ["from app import get{n}", "from app import *"])
def test_a_package_that_star_imports_its_modules(user):
    def analysis(size):
        files = {"app/__init__.py": "".join(f"from .m{n} import *\n" for n in range(size))}
        for n in range(size):
            files[f"app/m{n}.py"] = f"import os\ndef get{n}(name): return os.getenv(name)"
            files[f"use{n}.py"] = f"{user}\nget{{n}}('V{{n}}')".format(n=n)
        assert {each.value for each in find(files).findings} == {f"V{n}" for n in range(size)}

    analysis(1)  # Imports are not to count.
    assert calls(lambda: analysis(200)) < 11 * calls(lambda: analysis(20))


def test_a_cycle_is_not_worked_out_again_for_what_it_has_made_itself():
    memo, store, runs = Memo(Work(0), Dependencies()), {}, []

    def container():
        return memo.memoize(store, "container", build, lambda _: ())

    def build():
        runs.append(None)
        member = memo.lazily(lambda: tuple(atom for each in container() for atom in each()))
        member()
        return (member,)

    container()[0]()
    assert len(runs) == 1


def test_objects_that_make_each_other_without_end():
    source = (
        "import os\nclass Page:\n def __init__(self, name): self.name = name\n"
        + "".join(f" def go{n}(self): self.to = Page(self.name).to\n" for n in range(4))
        + "os.getenv(Page('A').to)"
    )
    inventory = find({"app.py": source})
    assert not inventory.unreadable and [each.value for each in inventory.findings] == ["*"]


SHAPES = {
    "a settings class": lambda n: {
        "a.py": "from pydantic_settings import BaseSettings\nclass S(BaseSettings):\n"
        + "".join(f"    F{i}: str = '/d/{i}'\n" for i in range(n))
        + "s = S()\n"
        + "".join(f"open(s.F{i}, 'w')\n" for i in range(n))
    },
    "an API client": lambda n: {
        "a.py": "import requests\nclass C:\n"
        "    def __init__(self, base='https://api.vendor-x.com'): self.base = base\n"
        "    def _r(self, m, p): return requests.request(m, self.base + p)\n"
        + "".join(
            f"    def op{i}(self, i): return self._r('GET', f'/r{i}/{{i}}')\n" for i in range(n)
        )
        + "".join(f"def u{i}(x): return C().op{i}(x)\n" for i in range(n))
    },
    "classes that delegate one method": lambda n: {
        "a.py": "".join(
            f"class B{i}:\n    def __init__(self, inner): self.inner = inner\n"
            f"    def persist(self, p): open(p + '.{i}', 'w'); self.inner.persist(p)\n"
            for i in range(n)
        )
        + "".join(f"def c{i}(b): b.persist('/d/{i}')\n" for i in range(n))
    },
    "generated exports": lambda n: {
        "index.js": "".join(
            f"exports.f{i} = (o) => fetch('https://a.vendor-x.com/{i}/' + o.id);\n"
            for i in range(n * 5)
        )
    },
}


@pytest.mark.parametrize("make", SHAPES.values(), ids=SHAPES)
def test_ten_times_the_code_takes_about_ten_times_the_work(make):
    assert find(make(1)).findings  # Imports are not to count.
    assert calls(lambda: find(make(100))) < 12 * calls(lambda: find(make(10)))


def test_the_many_files_that_one_line_writes_in_a_run():
    def concealing(size):
        site = Site("app.py", 1, 1, 1, 2)
        findings = [Finding(site, "env", "env.static", "API_KEY", default="hunter2")]
        findings += [Finding(site, "writes", "fs.write", f"${{OUT}}/{n}.svg") for n in range(size)]
        assert without_derived_secrets(findings, lambda _: False, ()) == findings

    assert calls(lambda: concealing(500)) < 12 * calls(lambda: concealing(50))
