"""No finding depends on the order of examination, on files' names, or on unrelated code."""

import re
from pathlib import Path
from random import Random
from types import ModuleType

import pytest
from tools.shuffled import shuffling

from portlint.analysis.discover.agenda import Agenda
from portlint.api import Found, on_call
from portlint.testing import find, read_cases

FILES = sorted((Path(__file__).parents[1] / "cases").rglob("*.cases"))
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


def some_cases(path, count, wanted=lambda case: True):
    cases = list(filter(wanted, read_cases(path.read_text(encoding="utf-8"))))
    return Random(path.stem).sample(cases, min(count, len(cases)))


def facts(files, original=lambda text: text):
    found = find(files).findings
    return {(original(f.site.file), f.site.line, f.rule, original(f.value)) for f in found}


@each_file
def test_the_order_of_units(path, monkeypatch):
    for seed, case in enumerate(some_cases(path, 8)):
        expected = find(case.files)
        with monkeypatch.context() as patch:
            patch.setattr(Agenda, "next_round", shuffling(seed))
            assert find(case.files) == expected, case.name


@each_file
def test_the_names_of_files(path):
    for case in some_cases(path, 6, lambda case: len(case.files) > 1):
        stems = {Path(name).stem for name in case.files if name.endswith(".py")}
        # A stem that is also a name in the code could not be told from it.
        text = re.sub(r"(?m)^\s*from [\w.]+ import", "", "".join(case.files.values()))
        stems = sorted((s for s in stems if s not in text and s[0] != "_"), reverse=True)
        files = case.files
        for number, stem in enumerate(stems):
            new = f"q{number}q{stem}"
            files = {
                re.sub(rf"\b{stem}\.py$", f"{new}.py", name): re.sub(
                    rf"(?m)^(\s*from [\w.]*)\b{stem}( import)", rf"\g<1>{new}\2", source
                )
                for name, source in files.items()
            }
        assert facts(files, lambda text: re.sub(r"q\dq", "", text)) == facts(case.files), case.name


@each_file
def test_unrelated_classes_with_the_same_members(path):
    for case in some_cases(path, 6, lambda case: any("class " in s for s in case.files.values())):
        names = set(re.findall(r"def (\w+)\(self", "".join(case.files.values())))
        body = "".join(f" def {name}(self, *a): return not a[0].{name}\n" for name in sorted(names))
        unrelated = "".join(f"class Unrelated{n}:\n pass\n{body}" for n in range(40))
        found = facts({**case.files, "unrelated.py": unrelated})
        assert {each for each in found if each[0] != "unrelated.py"} == facts(case.files), case.name


@pytest.mark.parametrize("script", ["a.js", "z.js"])
def test_a_value_is_read_in_its_own_language_whichever_file_comes_first(script):
    plugin = ModuleType("plugin")

    @on_call("store.put")
    def put(call):
        for folder in call.argument(0).attribute("parent").texts():
            yield Found("writes", "fs.write", folder.pattern)

    plugin.put = put
    source = "import pathlib, store\nstore.put(pathlib.Path('/srv/out/x'))"
    found = find({script: "process.env.PORT", "m.py": source}, [plugin]).findings
    assert {each.value for each in found} == {"PORT", "/srv/out"}


def test_where_objects_lie_in_memory():
    names = [f"part{n}" for n in range(12)]
    listed = ",\n  ".join(names)
    source = (
        f"import requests\nclass Client:\n def __init__(self, {listed}):\n"
        + "".join(f"  self.{name} = {name}\n" for name in names)
        + f" def fetch_all(self): requests.get({' or '.join(f'self.{n}' for n in names)})\n"
        + f"def main({listed}):\n Client({listed}).fetch_all()\n"
    )
    kept = [(find({"app.py": source}).findings, [object() for _ in range(n)]) for n in range(20)]
    assert kept[0][0] and len({findings for findings, _ in kept}) == 1
