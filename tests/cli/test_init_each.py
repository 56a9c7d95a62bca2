"""`init --each` tells the services of a monorepo apart."""

import pytest

IMAGE = "FROM python\nCOPY . .\n"
SCRIPT = "[project]\nname = 'a'\n[project.scripts]\na = 'a:main'\n"
START = {"scripts": {"start": "node a.js"}}


def written(scratch, files, status=0):
    for name, content in files.items():
        scratch.write(name, content)
    scratch.commit()
    outcome = scratch.run("init", "--each")
    assert outcome.status == status, outcome.err
    contracts = scratch.folder.rglob("runtime.contract.json")
    return sorted(each.parent.relative_to(scratch.folder).as_posix() for each in contracts)


@pytest.mark.parametrize(
    "files",
    [
        {"a/Dockerfile": IMAGE},
        {"a/docker/Dockerfile.prod": IMAGE},
        {"a/Procfile": "web: python a.py"},
        {"deploy/compose.yaml": "services:\n  a:\n    build: {context: ../a}\n"},
        {"a/package.json": START},
        {"a/pyproject.toml": SCRIPT},
        {"a/manage.py": ""},
        {"a/requirements.txt": "", "a/main.py": ""},
        {"a/pyproject.toml": "", "a/Dockerfile": IMAGE, "a/src/manage.py": ""},
    ],
)
def test_each_kind_of_evidence(scratch, files):
    assert written(scratch, files | {"a/a.py": "", "b/b.py": ""}) == ["a"]


@pytest.mark.parametrize(
    "files",
    [
        {"b/Dockerfile": "FROM nginx"},
        {"b/Dockerfile.dev": IMAGE, "b/b.py": ""},
        {"b/package.json": {"scripts": {"start": "tsc --watch"}}, "b/b.js": ""},
        {"b/pyproject.toml": SCRIPT, "b/b.py": "", "a/requirements.txt": "-e ../b"},
        {"tests/b/Dockerfile": IMAGE, "tests/b/b.py": ""},
        {"Dockerfile": IMAGE, "release.py": ""},
        {"package.json": {"workspaces": ["*"], **START}, "a.js": ""},
    ],
)
def test_what_is_no_service(scratch, files):
    assert written(scratch, files | {"a/Dockerfile": IMAGE, "a/a.py": ""}) == ["a"]


def test_a_service_that_another_depends_on_is_still_one(scratch):
    files = {
        "a/package.json": START | {"dependencies": {"b": "file:../b"}},
        "b/package.json": START,
    }
    assert written(scratch, files | {"a/a.js": "", "b/a.js": ""}) == ["a", "b"]


def test_a_service_that_holds_another_leaves_its_needs_to_it(scratch):
    scratch.code("os.getenv('INNER')", name="job/a.py")
    files = {"pyproject.toml": "", "Dockerfile": IMAGE, "a.py": "", "job/Dockerfile": IMAGE}
    assert written(scratch, files) == [".", "job"]
    assert scratch.check() == (0, [])
    assert "INNER" not in (scratch.folder / "runtime.contract.json").read_text()


def test_it_goes_on_past_a_failure_and_keeps_a_contract(scratch):
    files = {f"{name}/manage.py": "def (" * (name == "a") for name in "abc"}
    kept = scratch.write("b/runtime.contract.json", "{ }")
    assert written(scratch, files, status=2) == ["b", "c"]
    assert kept.read_text() == "{ }"
    assert "no contract was written for `a`" in scratch.run("init", "--each").err
    scratch.write("a/manage.py")
    assert written(scratch, {}) == ["a", "b", "c"]


def test_with_no_service_it_says_so(scratch):
    assert written(scratch, {"a.py": ""}, status=2) == []
    assert "no service was recognised" in scratch.run("init", "--each").err
    assert "is not a folder" in scratch.run("init", "--each", "missing").err


def test_a_plain_init_suggests_it_before_the_analysis_and_goes_on(scratch):
    scratch.write("a/manage.py")
    scratch.write("b/manage.py", "def (")
    told = scratch.run("init").err
    assert told.index("`portlint init --each`") < told.index("no contract was written")
    assert scratch.run("init", "a").err == ""
    scratch.write("b/manage.py")
    outcome = scratch.run("init")
    assert (outcome.status, "--each" in outcome.err) == (0, True)
