"""What the command line makes of the slips of a new user."""

import json

import pytest


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("chek", "unknown command `chek`; did you mean `check`?"),
        ("--isolated check", "name the command first"),
        ("check --frmat=json", "unknown option `--frmat`; did you mean `--format`?"),
        ("run python -m app", "put `--` before the command"),
        ("gate envelope a --min-minutes 5 b", "`b` must come before the options"),
        ("diff HEAD --format json . more", "unrecognized arguments: more"),
        ("rules env", "did you mean `env.*`?"),
    ],
)
def test_bad_usage_says_what_would_do(scratch, line, said):
    status, out, err = scratch.run(*line.split())
    assert (status, out) == (2, "")
    assert said in err


def test_a_path_may_follow_the_options(scratch):
    for name in "abc":
        scratch.code('os.getenv("PORT")', name=f"{name}.py")
    for line in ("scan a.py --format json b.py", "why PORT --format json a.py b.py"):
        findings = json.loads(scratch.run(*line.split()).out)["findings"]
        assert [each["file"] for each in findings] == ["a.py", "b.py"]


def test_why_offers_the_nearest_value(scratch):
    scratch.code('os.getenv("DATABASE_URL")')
    status, out, _ = scratch.run("why", "database_url")
    assert (status, "did you mean `DATABASE_URL`?" in out) == (1, True)


def test_rules_lists_a_family(scratch):
    listed = [line.split()[0] for line in scratch.run("rules", "random.*").out.splitlines()]
    assert listed == ["random.call", "random.direct"]


def test_update_says_what_settles_the_rest(scratch):
    scratch.code("os.getenv(sys.argv[1])")
    scratch.contract(writes=["./old/"], unresolved={})
    left = "`portlint check` shows 1 warning that adding entries cannot settle."
    assert scratch.run("update").out.splitlines()[1:] == [
        "1 entry looks unused; `portlint update --prune` drops what no code still needs.",
        left,
    ]
    assert scratch.run("update", "--prune").out.splitlines()[1:] == ["  - writes ./old/", left]
