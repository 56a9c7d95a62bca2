"""Crosses the parts in `python.toml` and `javascript.toml` into small programs.

There are two families. In `changes`, a holder of `"OLD"` is given `"NEW"` by some route, in some
scope, and is then used as a variable's name, a host and a path. In `callers`, a wrapper gets
`"OLD"` from a plain call and `"NEW"` from a roundabout one. Both are bare words, so that neither
can be found by its looks alone.

In a part, `$word` stands for another part, and `$word<x>` for that part with `x` as its `$it`.
A line `--- name` starts another file.
"""

import re
import tomllib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from portlint.testing import read_cases

LANGUAGES = ("python", "javascript")
_HOLE = re.compile(r"\$(\w+)(?:<([^<>]*)>)?")


class Recipe(NamedTuple):
    labels: dict[str, str]
    """Which part was taken along each axis of the crossing."""
    kinds: tuple[str, ...]
    template: str
    holes: dict[str, str]


def load(language: str) -> dict:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))


def changes(parts: dict) -> Iterator[Recipe]:
    axes = (parts[axis].items() for axis in ("holders", "routes", "scopes"))
    for (name, holder), (route, steps), (scope, template) in product(*axes):
        for change, statement in holder["changes"].items():
            labels = {"change": f"{name}, {change}", "route": route, "scope": scope}
            holes = {**holder, "route": steps, "change": statement}
            yield Recipe(labels, tuple(parts["uses"]), template, holes)


def callers(parts: dict) -> Iterator[Recipe]:
    """Each program has one kind of use, since any one is enough to have a wrapper examined."""
    methods = parts["methods"]
    by_name = product(methods["names"], methods["callers"].items())
    pairs = [
        *(
            (name, wrapper, *caller)
            for (name, wrapper), caller in product(
                parts["wrappers"].items(), parts["callers"].items()
            )
        ),
        *((f"method {name}", {**methods, "method": name}, *caller) for name, caller in by_name),
        *(
            ("implicit", {**methods, "method": name}, caller, call)
            for caller, (name, call) in methods["implicit"].items()
        ),
    ]
    for (name, wrapper, caller, call), kind in product(pairs, parts["uses"]):
        start, mark, others = wrapper["make"].partition("\n--- ")
        template = f"{start}\n{call}{mark}{others}"
        yield Recipe({"wrapper": name, "caller": caller}, (kind,), template, wrapper)


FAMILIES = {"changes": changes, "callers": callers}


def files_of(recipe: Recipe, parts: dict) -> dict[str, str]:
    holes = {**recipe.holes, "use": ", ".join(parts["uses"][kind] for kind in recipe.kinds)}
    text = _fill(f"--- {parts['main']}\n{recipe.template}", holes)
    for name, template in parts["files"].items():
        if re.search(rf"\b{Path(name).stem}\b", text):
            text += _fill(f"\n--- {name}\n{template}", holes)
    return {name: _imports(code, parts) + code for name, code in read_cases(text)[0].files.items()}


def _fill(template: str, holes: dict[str, str]) -> str:
    def fill_line(line: str) -> str:
        filled = _HOLE.sub(lambda hole: _fill(holes[hole[1]], {**holes, "it": hole[2]}), line)
        return filled.replace("\n", "\n" + line.removesuffix(line.lstrip()))

    return "\n".join(map(fill_line, template.split("\n")))


def _imports(code: str, parts: dict) -> str:
    used = (name for name in parts["modules"] if re.search(rf"\b{name}\.", code))
    return "".join(_fill(parts["import"], {"it": name}) + "\n" for name in used)
