"""`--fix` and `--diff` as commands: bytes, statuses, and the other options."""

import json
import os
import subprocess
import sys

import pytest

PACKAGE = {"app/__init__.py": ""}
STAMP = "import time\n\nx = time.time()\n"
MOVED = "from app import clock\n\nx = clock.timestamp()\n"
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: f"{text}y = 1\r\n\x0c\nz = 2".encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "wide": lambda text: text.replace("x = ", "x = 'é😀', ").encode(),
    "latin-1": lambda text: f"# coding: latin-1 é\n{text}".replace("x = ", "é = ").encode(
        "latin-1"
    ),
}


def portlint(*args):
    return subprocess.run([sys.executable, "-m", "portlint", *args], capture_output=True)


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_every_other_byte_stays_and_git_applies_the_same(scratch, project, fixed, saved):
    project(PACKAGE)
    path = scratch.write("app/my jöbs.py", saved(STAMP))
    path.chmod(0o750)
    scratch.commit()
    patch = portlint("check", "--diff")
    assert (patch.returncode, path.read_bytes()) == (1, saved(STAMP))
    changed, _ = fixed()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved(MOVED), 0o750)
    assert {*changed} == {"app/my jöbs.py", "app/clock.py"}
    assert scratch.run("check", "--diff")[:2] == (0, "")

    scratch.git("stash", "--include-untracked")
    subprocess.run(["git", "apply"], input=patch.stdout, check=True, capture_output=True)
    assert {
        name: (scratch.folder / name).read_bytes().decode("latin-1") for name in changed
    } == changed


def test_a_link_is_left(scratch, project, fixed, tmp_path):
    project(PACKAGE)
    (tmp_path / "shared.py").write_text(STAMP)
    os.symlink(tmp_path / "shared.py", "app/jobs.py")
    changed, summary = fixed()
    assert (changed, os.path.islink("app/jobs.py")) == ({}, True)
    assert "is a link" in summary


def test_only_named_files_and_reported_calls_are_changed(project, fixed):
    allowed = STAMP.replace("()", "()  # portlint: allow clock.now -- for the log")
    project(PACKAGE | {"app/a.py": STAMP, "app/b.py": STAMP, "app/c.py": allowed})
    assert {*fixed("app/a.py", "app/c.py")[0]} == {"app/a.py", "app/clock.py"}


def test_with_tracked_no_file_is_made_that_the_commit_would_lack(scratch, project, fixed):
    project(PACKAGE | {"app/a.py": STAMP})
    scratch.commit()
    changed, summary = fixed("--tracked")
    assert (changed, "git does not track `app/clock.py`" in summary) == ({}, True)
    scratch.write("app/clock.py")
    scratch.git("add", "app/clock.py")
    scratch.write("app/draft.py", STAMP)
    assert fixed("--tracked")[0] == {
        "app/a.py": MOVED,
        "app/clock.py": "import time\n\n\ndef timestamp() -> float:\n    return time.time()\n",
    }


def test_each_project_uses_its_own_provider(scratch, fixed):
    for name in ("one", "two"):
        scratch.write(f"{name}/main.py", STAMP)
        scratch.contract(name, clock={"mode": "injected", "providers": [f"{name}_clock.py"]})
    changed, _ = fixed()
    assert {*changed} == {"one/main.py", "one/one_clock.py", "two/main.py", "two/two_clock.py"}


@pytest.mark.parametrize(
    ("mode", "said"), [("injected", 'no "providers" for "clock"'), ("system", "none is moved")]
)
def test_the_contract_must_name_a_provider(scratch, fixed, mode, said):
    scratch.write("app.py", STAMP)
    scratch.contract(clock=mode)
    changed, summary = fixed()
    assert (changed, said in summary) == ({}, True)


def test_the_report_is_of_what_remains(scratch, project):
    project(PACKAGE | {"app/a.py": f"{STAMP}time.ctime()\n"})
    status, out, _ = scratch.run("check", "--fix", "--format", "json")
    assert (status, [(e["value"], e["line"]) for e in json.loads(out)["errors"]]) == (
        1,
        [("time.ctime", 6)],
    )


def test_diff_refuses_another_format_and_tells_of_unread_code(scratch, project):
    project(PACKAGE | {"app/a.py": STAMP, "app/b.py": "def ("})
    assert scratch.run("check", "--diff", "--format", "json")[:2] == (2, "")
    status, out, err = scratch.run("check", "--diff")
    assert (status, "+x = clock.timestamp()" in out, "could not be read" in err) == (2, True, True)


def test_a_plain_check_imports_none_of_this(project):
    project(PACKAGE | {"app/a.py": STAMP})
    probe = "import sys, portlint.cli as c; c.main(['check']); print(*sys.modules, file=sys.stderr)"
    modules = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stderr
    assert "portlint.cli.check" in modules
    assert [
        each
        for each in modules.split()
        if each.startswith("portlint") and (".fix." in f"{each}." or "editing" in each)
    ] == []
