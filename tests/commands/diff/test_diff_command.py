"""What `portlint diff` compares with, what it prints and how it exits."""

import json

import pytest

READ = 'os.getenv("MODE")'


def test_the_default_base_is_the_merge_base(history, scratch):
    history.commit()
    scratch.git("branch", "feature")
    history.commit('os.getenv("LATER")', env=["LATER"])
    scratch.git("switch", "feature")
    history.commit(READ, env=["MODE"])
    assert history.verdicts() == history.verdicts("main...") == ["introduced env MODE"]
    assert history.verdicts("main") == ["removed env LATER", "introduced env MODE"]


def test_a_base_with_no_contract_or_no_commit_is_empty(history, scratch):
    history.edit(READ, env=["MODE"])
    assert history.verdicts() == ["introduced env MODE"]
    (scratch.folder / "runtime.contract.json").unlink()
    scratch.commit()
    scratch.contract(env=["MODE"])
    assert history.verdicts() == ["declared env MODE"]


def test_a_change_may_repair_the_base(history, scratch):
    scratch.code(READ)
    scratch.write("runtime.contract.json", "{")
    scratch.write("portlint.toml", "nonsense")
    scratch.commit()
    scratch.contract(env=["MODE"])
    scratch.write("portlint.toml")
    report = history.report()
    assert [change["verdict"] for change in report["changes"]] == ["declared"]
    assert len(report["remarks"]) == 2


@pytest.mark.parametrize("other", ["../theirs", "theirs"])
def test_another_folder(scratch, other):
    scratch.code(READ, name=f"{other}/app.py")
    scratch.code()
    scratch.contract()
    (change,) = json.loads(scratch.run("diff", other, "--format", "json").out)["changes"]
    assert (change["verdict"], change["sites"][0]["file"]) == ("removed", f"{other}/app.py")


def test_nothing_is_touched_and_no_old_plug_in_runs(history, scratch):
    scratch.write(".rules/local.py", 'open("ran", "w")')
    scratch.write("portlint.toml", 'plugins = [".rules/local.py"]')
    history.commit(READ)
    scratch.write("portlint.toml")

    def files():
        return {path: path.read_bytes() for path in scratch.folder.rglob("*") if path.is_file()}

    before = files()
    assert "`local.py` was dropped" in history.report()["remarks"][0]
    assert files() == before


def test_a_monorepo_with_a_moved_and_a_new_project(history, scratch):
    for name in ("mail", "shop"):
        scratch.code(READ, name=f"{name}/app.py")
    scratch.contract("mail", env=["MODE"])
    scratch.commit()
    scratch.git("mv", "mail", "post")
    scratch.contract("shop", env=["MODE"], hosts=[])
    changes = history.report()["changes"]
    assert [(each["project"], each["verdict"]) for each in changes] == [("shop", "declared")]
    assert history.verdicts("HEAD", "shop") == ["declared env MODE"]


def test_breaking_a_file_removes_nothing(history, scratch):
    history.commit(READ, env=["MODE"])
    history.edit("def (", env=["MODE"])
    status, out, _ = scratch.run("diff")
    assert status == 2
    assert "Incomplete: no change" in out
    assert "`app.py` could not be read" in out


def test_only_fail_on_makes_it_fail(history, scratch):
    history.commit()
    history.edit(env=["MODE"])
    assert scratch.run("diff", "--fail-on", "undeclared").status == 0
    assert scratch.run("diff", "--fail-on", "silenced,padded").status == 1


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["nope"], "`nope` is neither a folder nor a revision"),
        (["nope..."], "git does not know `nope`"),
        (["HEAD~0", "HEAD"], "Check out `HEAD`, then run `portlint diff HEAD~0`."),
        (["HEAD~0..HEAD"], "Check out `HEAD`, then run `portlint diff HEAD~0`."),
        (["main...HEAD"], "Check out `HEAD`, then run `portlint diff main...`."),
        (["HEAD", "nope"], "nope does not exist"),
        (["main"], "both a folder and a revision"),
        (["--fail-on", "paded"], "did you mean `padded`"),
    ],
)
def test_bad_arguments(history, scratch, args, cause):
    scratch.code(name="main/app.py")
    history.commit()
    status, out, err = scratch.run("diff", *args)
    assert (status, out) == (2, "")
    assert cause in err


def test_a_folder_that_holds_all_the_source_is_no_base(history, scratch):
    scratch.code(READ, name="src/app.py")
    scratch.contract(env=["MODE"])
    status, out, err = scratch.run("diff", "src")
    assert (status, out) == (2, "")
    assert "`src` was taken as the base" in err


def test_outside_git_a_folder_must_be_named(scratch):
    scratch.code()
    status, _, err = scratch.run("diff")
    assert status == 2
    assert "not in a git repository" in err


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_a_reason_stays_text_and_shows_no_password(history, scratch, format):
    history.commit()
    reason = "<b>\x1b[2J https://ana:hunter2@shop.invalid"
    history.edit(env=[{"value": "TZ", "external": True, "reason": reason}])
    out = scratch.run("diff", "--format", format).out
    assert "shop.invalid" in out
    assert "hunter2" not in out
    assert "\x1b" not in out
    assert format != "markdown" or "<b>" not in out


def test_markdown_fits_a_comment_and_keeps_every_verdict(history, scratch):
    history.commit()
    padding = [f"PADDING_{number}" for number in range(2000)]
    history.edit(f"{READ}  # portlint: allow env.static -- why", env=padding)
    out = scratch.run("diff", "--format", "markdown").out
    assert len(out) < 65_536
    assert "| env | 0 → 2000 |" in out
    assert "- env `MODE` at `app.py:2`" in out
