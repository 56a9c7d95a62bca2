"""Holds the findings for generated programs against what the programs really do."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from properties.crossing.generate import FAMILIES, files_of, load

from portlint.testing import find

GRADES = ("exact", "widened", "loud", "silent")
"""From best to worst: the value alone is found, the value and a `*`, only a `*`, or neither."""
_RECORDERS = {"python": (sys.executable, "-B", "record.py"), "javascript": ("node", "record.js")}
_AS_REPORTED = {"env": str, "hosts": str.lower, "writes": "./{}".format}


class Result(NamedTuple):
    labels: dict[str, str]
    grade: str
    files: dict[str, str]

    def __str__(self) -> str:
        files = "".join(f"--- {name}\n{code}" for name, code in self.files.items())
        return f"=== {'; '.join(self.labels.values())}\n{files}"


def score(language: str, family: str, sample: int | None = None) -> Iterator[Result]:
    """One result for each kind of use in each program of the crossing, or of a seeded sample."""
    parts = load(language)
    recipes = list(FAMILIES[family](parts))
    recipes = Random(0).sample(recipes, sample) if sample else recipes
    programs = [files_of(recipe, parts) for recipe in recipes]
    effects = real_effects(language, programs)
    for number, (recipe, files) in enumerate(zip(recipes, programs, strict=True)):
        inventory = find(files)
        assert not inventory.unreadable, files
        for kind in recipe.kinds:
            real = effects[number, kind]
            assert "NEW" in dict(real), f"the program does not do what it was made for: {files}"
            findings = [each for each in inventory.findings if each.kind == kind]
            grades = (
                grade(findings, _AS_REPORTED[kind](value), _places(family, files, value, stack))
                for value, stack in real
            )
            yield Result({**recipe.labels, "kind": kind}, max(grades, key=GRADES.index), files)


def real_effects(language: str, programs: list[dict[str, str]]) -> dict:
    """By a program's number and a kind, each value with its stack of lines, innermost first."""
    *command, script = _RECORDERS[language]
    with TemporaryDirectory() as root:
        for number, files in enumerate(programs):
            Path(root, str(number)).mkdir()
            for name, code in files.items():
                Path(root, str(number), name).write_text(code, encoding="utf-8")
        printed = subprocess.check_output(
            [*command, Path(__file__).with_name(script)], cwd=root, timeout=300
        )
    effects = defaultdict(list)
    for number, kind, value, stack in json.loads(printed):
        effects[number, kind].append((value, list(map(tuple, stack))))
    return effects


def _places(family: str, files: dict[str, str], value: str, stack: list) -> set[tuple[str, int]]:
    """The lines at which an unknown speaks for this effect: its use, and the calls to that."""
    if family == "changes":
        return {*stack}
    # A call that a thread or a timer makes is on no stack, so it is told by its argument.
    return {*stack} | {
        (name, number)
        for name, code in files.items()
        for number, line in enumerate(code.split("\n"), 1)
        if value in line
    }


def grade(findings: list, value: str, places: set[tuple[str, int]]) -> str:
    is_loud = any(
        "*" in each.value
        and fnmatchcase(value, each.value)
        and {each.site[:2], (each.cause or each).site[:2]} & places
        for each in findings
    )
    if any(each.value == value for each in findings):
        return "widened" if is_loud else "exact"
    return "loud" if is_loud else "silent"
