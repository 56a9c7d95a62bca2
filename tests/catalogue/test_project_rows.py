"""Rows in a project's own settings."""

import tomllib

import pytest
from pages import snippets

from portlint.testing import check_case

[SETTINGS] = snippets("docs/catalogue.md", "toml")
ROWS = tomllib.loads(SETTINGS)["tool"]["portlint"]["call"]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["name"])
def test_the_documented_examples_hold(row):
    check_case(f"import acme\n{row['example']}", rows=ROWS)


def test_rows_are_read_from_the_settings_and_followed_through_wrappers(scratch):
    scratch.contract()
    scratch.write("pyproject.toml", SETTINGS)
    scratch.code("from acme.config import get", "def ask(name): return get(name)", "ask('ZONE')")
    assert scratch.check() == (1, ["error env.static ZONE"])
    assert scratch.check("--isolated") == (0, [])


def test_an_edited_row_is_not_answered_from_the_cache(scratch):
    scratch.contract()
    scratch.code("import acme", "acme.get('A', 'B')")
    for position, name in enumerate("AB"):
        row = f'[[call]]\nname = "acme.get"\nenv = {{ position = {position} }}'
        scratch.write("portlint.toml", row)
        assert scratch.check() == (1, [f"error env.static {name}"])


def test_a_row_adds_to_a_built_in_one():
    rows = [{"name": "openai.OpenAI", "env": {"value": "OPENAI_ORG_ID"}}]
    labels = "env OPENAI_API_KEY; env OPENAI_BASE_URL; env OPENAI_ORG_ID; hosts api.openai.com"
    check_case(f"import openai\nopenai.OpenAI()  # want: {labels}", rows=rows)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("clock = true", "give either `name` or `method`"),
        ('name = "a.b"\nmethod = "b"\nclock = true', "give either `name` or `method`"),
        ('name = "a.b"', "give one of env, connects"),
        ('name = "a.b"\nwrite = { position = 0 }', "unknown key `write`; did you mean `writes`?"),
        ('name = ["a.b", 1]\nclock = true', "`name` cannot be ['a.b', 1]"),
        ('name = "a.{b,c"\nclock = true', "`a.{b,c` is not a dotted name"),
        ('name = "a.b(x).c"\nclock = true', "`a.b(x).c` is not a dotted name"),
        ('name = ""\nclock = true', "`` is not a dotted name"),
        ('method = "a.b"\nclock = true', "`a.b` is not a method's name"),
        ('name = "a.b"\nof = "a"\nclock = true', "`of` goes with `method`"),
        ('method = "b"\nreturns = { value = "." }', "needs a `name`"),
        ('method = "b"\nenv = { position = 0, returned = true }', "needs a `name`"),
        ('name = "a.b"\nenv = true', "`env`: give `position`, `keyword` or `value`"),
        ('name = "a.b"\nenv = ["X"]', "`env`: expected a table, not 'X'"),
        ('name = "a.b"\nenv = { position = "0" }', "`position` cannot be '0'"),
        ('name = "a.b"\nenv = { position = -1 }', "`position` cannot be -1"),
        ('name = "a.b"\nenv = { position = true }', "`position` cannot be True"),
        ('name = "a.b"\nenv = { position = 0, format = "X_" }', "`format` needs `{}`"),
        ('name = "a.b"\nwrites = { position = 0, shape = "dir" }', "`shape` must be one of"),
        ('name = "a.b"\nclock = { unless = { keywrd = "t" } }', "`unless`: unknown key `keywrd`"),
        ('name = "a.b"\nclock = { when = { is = [1] } }', "`when`: give `position` or `keyword`"),
        ('name = "*.b"\nclock = true', "`*.b` is not a dotted name"),
        ('name = "a.*.b"\nreturns = { value = "." }', "no inner `*`"),
        ('name = "a.b"\nfamily = "*"', "`*` is not a name"),
        ('name = "a.b"\nfamily = "A_*, B_*"', "`A_*, B_*` is not a name"),
        ('name = "a.b"\nfamily = [1]', "`family` cannot be [1]"),
        ('name = "a.b"\ninclude = "request"', "unknown group `request`; did you mean `requests`?"),
        ('name = "a.b"\ninclude = [1]', "`include`: expected a table, not 1"),
        ('name = "a.b"\ninclude = { group = "tls", when = {} }', "`when`: give `position`"),
        ('name = "a.first"\nclock = true', "`a.first` is also in"),
    ],
)
def test_a_bad_row_is_refused_with_its_file_and_cause(scratch, row, cause):
    scratch.contract()
    scratch.code()
    scratch.write("portlint.toml", f'[[call]]\nname = "a.first"\nrandom = true\n[[call]]\n{row}')
    status, out, err = scratch.run("check")
    assert (status, out) == (2, "")
    assert "portlint.toml: call 2" in err
    assert cause in err
