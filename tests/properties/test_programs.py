"""What must hold of any program."""

import ast
import re
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from properties.programs import LOCALS, generate, missed
from sampling import examples

from portlint.testing import find

programs = st.integers(0, 1 << 32).map(lambda seed: generate(Random(seed)))
# A smaller seed is no smaller a program, so nothing is shrunk.
seeded = settings(derandomize=True, deadline=None, database=None, phases=[Phase.generate])


def values(program, *, exhaustive=False):
    inventory = find({"app.py": program}, exhaustive=exhaustive)
    assert not inventory.unreadable
    return {(each.rule, each.value, each.required, each.default) for each in inventory.findings}


def reformatted(program):
    """Other quotes and brackets, tabs, CRLF, comments, and a line for each argument."""
    text = ast.unparse(ast.parse(program)).replace("    ", "\t").replace("\n", "  # note\n\n")
    return re.sub(r"(?<=\w)\(", " (\n ", text).replace("\n", "\r\n")


def renamed(program):
    tree = ast.parse(program)
    names = {name: f"renamed_{number}" for number, name in enumerate(reversed(LOCALS))}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.MatchAs):
            node.name = names.get(node.name, node.name)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [names[name] for name in node.names]
    return ast.unparse(tree)


@settings(seeded, max_examples=examples(100))
@given(programs)
def test_findings_cover_every_variable_that_a_run_reads(program):
    assert not missed(program)


@settings(seeded, max_examples=examples(15))
@given(programs)
def test_layout_names_and_laziness_change_no_value(program):
    expected = values(program)
    assert values(reformatted(program)) == expected
    assert values(renamed(program)) == expected
    assert values(program, exhaustive=True) == expected
