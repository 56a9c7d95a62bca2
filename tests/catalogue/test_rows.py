"""Every built-in row proves itself with its example."""

import builtins
import re

import pytest
from sampling import check_sampled

from portlint.rules.catalogue.rows import builtin_rows, builtin_settings, expand, refuse_duplicates
from portlint.testing import read_cases

ROWS = builtin_rows()


def source(row):
    if row.language == "javascript":
        return f"--- app.js\n{row.example}"
    packages = {re.match(r"\w+", name)[0] for name in (*row.names, *row.of, "os")}
    return f"--- app.py\nimport {', '.join(sorted(packages - set(dir(builtins))))}\n{row.example}"


@pytest.mark.parametrize("row", ROWS, ids=[row.where for row in ROWS])
def test_the_example_holds(row):
    [case] = read_cases(source(row))
    assert case.wanted, "a row needs an example with a `want` label"
    check_sampled(case)


@pytest.mark.parametrize("row", builtin_settings(), ids=lambda row: row.where)
def test_a_settings_example_holds(row):
    [case] = read_cases(f"import os\n{row.example}")
    assert case.wanted, "a row needs an example with a `want` label"
    check_sampled(case)


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_no_name_has_two_rows(language):
    refuse_duplicates([row for row in ROWS if row.language == language])


def test_braces_multiply_out():
    assert expand("{a,b()}.x{1, 2}") == ["a.x1", "a.x2", "b().x1", "b().x2"]
