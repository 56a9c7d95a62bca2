"""Every unknown says where it stopped being known, and why."""

import pytest

from portlint.testing import find

HEAD = "import argparse, flask, json, library, os, socket, sys\n"


def causes(source):
    found = find({"app.py": HEAD + source}).findings
    return [(each.cause.kind, each.cause.site.line - 1) for each in found if "*" in each.value]


@pytest.mark.parametrize(
    "path",
    [
        "sys.argv[1]",
        "input().strip()",
        "flask.request.path",
        "flask.request.form.get('name') + '.txt'",
        "json.load(open('job.json'))['out']",
        "argparse.ArgumentParser().parse_args().out",
    ],
)
def test_what_comes_from_outside_is_input(path):
    assert causes(f"open({path}, 'w')") == [("input", 1)]


@pytest.mark.parametrize(
    ("definition", "kind"),
    [
        ("def export(path):", "input"),
        ("def _export(path):", "unknown"),
        ("class Store:\n def save(self, path):", "unknown"),
    ],
)
def test_a_parameter_is_input_only_if_its_function_is_there_for_others(definition, kind):
    assert [each for each, _ in causes(f"{definition} open(path, 'w')")] == [kind]


def test_writes_under_one_unknown_folder_share_its_cause():
    source = """\
FOLDER = library.where()
def put(path): open(path, "w")
open(os.path.join(FOLDER, "a"), "w")
open(f"{FOLDER}/b", "w")
put(FOLDER)"""
    assert causes(source) == [("unknown", 1)] * 3


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("open(library.tidy('/srv/out'), 'w')", ("lost", 1)),
        ("open(library.setting('out'), 'w')", ("unknown", 1)),
        ("socket.create_connection((library.pick(['db.shop.example.org']), 1))", ("lost", 1)),
        ("socket.create_connection((library.setting('db'), 1))", ("unknown", 1)),
        (
            "def dial(host):\n socket.create_connection((library.tidy(host), 1))\n"
            "dial('db.shop.example.org')",
            ("lost", 2),
        ),
    ],
)
def test_a_value_is_lost_when_its_like_went_into_what_cannot_be_followed(source, expected):
    assert causes(source) == [expected]


def test_a_value_that_meets_a_limit_is_lost():
    chain = "".join(f"def f{n}(x): return f{n + 1}(x + 'a')\n" for n in range(30))
    found = causes(f"{chain}def f30(x): return x\nopen(f0(os.sep + library.x()), 'w')")
    assert [kind for kind, _ in found] == ["lost"]
