"""A value that is no longer found is `removed` only when the source shows that it went."""

import pytest

from portlint.commands.check.fates import Fates
from portlint.model.records import Cause, Finding, Site
from portlint.project import DiskTree, open_project

SEEN, UNSEEN = "from os import getenv", "from elsewhere import getenv"
READ = 'mode = getenv("MODE", "a")'


def sites(history):
    return {
        f"{each['verdict']} {each['value']}": [(s["file"], s["line"]) for s in each["sites"]]
        for each in history.report()["changes"]
    }


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ([READ], 3),
        (["", f"{READ}  # why"], 4),
        (["if True:", f"    {READ}"], 4),
        (['mode = getenv("MODE", "a", strict=True)'], 3),
        (['mode = getenv(str("MODE"), "a")'], 3),
        (["kind = getenv(", "    'MODE',", "    'a',", ")"], 3),
    ],
)
def test_a_finding_that_is_lost_altogether(history, lines, line):
    history.commit(SEEN, READ, env=["MODE"])
    history.edit(UNSEEN, *lines, env=["MODE"])
    assert sites(history) == {
        "unresolved MODE": [("app.py", line)],
        "introduced elsewhere": [("app.py", line)],
    }


def test_a_lost_finding_is_followed_to_another_file(history, scratch):
    history.commit(SEEN, READ, env=["MODE"])
    history.edit(env=["MODE"])
    scratch.code(UNSEEN, READ, name="other.py")
    assert sites(history) == {
        "unresolved MODE": [("other.py", 3)],
        "introduced elsewhere": [("other.py", 3)],
    }


def test_javascript_is_followed_too(history, scratch):
    read = "const mode = env.MODE;\n"
    scratch.write("app.js", f"const env = process.env;\n{read}")
    scratch.contract(env=["MODE"])
    scratch.commit()
    scratch.write("app.js", f"const env = require('elsewhere');\n{read}")
    assert history.verdicts() == ["unresolved env MODE", "introduced packages elsewhere"]
    scratch.write("app.js", f"const env = require('elsewhere');\n// {read}")
    assert history.verdicts() == ["removed env MODE", "introduced packages elsewhere"]


@pytest.mark.parametrize("lines", [[f"# {READ}"], ['"""', READ, '"""'], ['mode = "MODE"']])
def test_code_that_is_switched_off_is_removed(history, lines):
    history.commit(SEEN, READ, env=["MODE"])
    history.edit(SEEN, *lines)
    assert sites(history) == {"removed MODE": [("app.py", 3)]}


def test_a_twin_that_was_always_there_is_not_the_use(history, scratch):
    scratch.code(UNSEEN, READ, name="other.py")
    history.commit(SEEN, READ, env=["MODE"])
    history.edit()
    scratch.code(UNSEEN, READ, "x = 1", name="other.py")
    assert history.verdicts() == ["removed env MODE"]


@pytest.mark.parametrize("now", ['"b.log"', '"/dev/stdout"'])
def test_a_removal_points_at_the_literal_that_went(history, now):
    history.commit('LOG = "a.log"', 'open(LOG, "w")', writes=["./a.log"])
    history.edit(f"LOG = {now}", 'open(LOG, "w")')
    assert sites(history)["removed ./a.log"] == [("app.py", 2)]


def test_putting_a_path_under_a_variable_removes_the_old_one(history):
    history.commit('open("a.log", "w")', writes=["./a.log"])
    history.edit('open(os.path.join(os.environ["DIR"], "a.log"), "w")', writes=["${DIR}/"])
    assert sites(history)["removed ./a.log"] == [("app.py", 2)]


def test_the_same_code_may_give_another_value(history):
    names = 'A, B = "a.log", "b.log"'
    history.commit(names, "LOG = A", 'open(LOG, "w")', writes=["./a.log"])
    history.edit(names, "LOG = B", 'open(LOG, "w")', writes=["./b.log"])
    assert history.details() == {
        "introduced writes ./b.log": "",
        "changed writes ./a.log": "the same code now gives `./b.log`",
    }


def test_a_path_whose_folder_is_no_longer_known(history):
    write = 'open(FOLDER + "/job.pid", "w")'
    history.commit('FOLDER = "/var/spool/shop"', write, writes=["/var/spool/shop/"])
    history.edit("from elsewhere import FOLDER", write, writes=["/var/spool/shop/"])
    assert history.details()["unresolved writes /var/spool/shop/job.pid"].startswith("now `*/job")


def test_a_value_that_becomes_known_was_not_removed(history):
    write = 'open(f"out/{NAME}", "w")'
    history.commit("from elsewhere import NAME", write, writes=["./out/"])
    history.edit('NAME = "a"', write, writes=["./out/"])
    assert history.verdicts() == ["introduced writes ./out/a"]


def test_a_name_dropped_from_an_assume_comment_is_removed(history):
    line = "os.getenv(sys.argv[1])  # portlint: assume env {} -- regions"
    history.commit(line.format("EAST, WEST"), env=["EAST", "WEST"])
    history.edit(line.format("EAST"), env=["EAST"])
    assert history.verdicts() == ["removed env WEST"]


@pytest.mark.parametrize(
    ("cause", "line", "outcome"),
    [
        ("lost", 1, "unresolved"),
        ("lost", 3, "unresolved"),
        ("unknown", 1, "unresolved"),
        ("unknown", 3, "gone"),
        ("input", 1, "gone"),
    ],
)
def test_which_new_unknown_may_be_a_rewritten_use(scratch, cause, line, outcome):
    def version(name, text):
        folder = scratch.write(f"{name}/a.py", text).parent
        return open_project(DiskTree(folder), folder)

    old = Finding(Site("a.py", 1, 1, 1, 9), "env", "env.static", "A")
    site = Site("a.py", line, 1, line, 7)
    new = Finding(site, "env", "env.dynamic", "*", cause=Cause(cause, site))
    before = version("before", 'get("A")\nkept = 1\n')
    after = version("after", "get(x)\nkept = 1\nget(y)\n")
    assert Fates(before, [old], after, [new], ["a.py"]).of(old).outcome == outcome
