"""What git leaves out is unread, never deleted."""

import json
import os
import shutil
import subprocess

import pytest

from portlint.report import CHECK_FORMATS

LOCAL = ("-c", "protocol.file.allow=always")


def git_says(*args):
    return subprocess.run(["git", *args], check=True, capture_output=True, text=True).stdout


def assert_unread(scratch, folder, advice):
    contract = (scratch.folder / "runtime.contract.json").read_bytes()
    for options in ((), ("--tracked",)):
        assert scratch.check(*options) == (2, [f"error source.unreadable {folder}"])
    assert advice in scratch.run("check").out
    assert scratch.run("update", "--prune").status == 2
    assert (scratch.folder / "runtime.contract.json").read_bytes() == contract
    status, out, _ = scratch.run("diff", "HEAD", "--format", "json")
    assert (status, json.loads(out)["changes"]) == (2, [])


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout(scratch, index):
    for name in ("app.py", "mail/a.py", "mail/deep/b.py", "tests/test_a.py", "static/a.js"):
        scratch.code('os.environ["MAIL"]' * name.startswith("mail"), name=name)
    scratch.write("img/logo.gif")
    scratch.contract(env=["MAIL"])
    scratch.commit()
    scratch.git("sparse-checkout", "set", index, "nothing")
    assert_unread(scratch, "mail", "git sparse-checkout add")
    scratch.git("sparse-checkout", "add", "mail")
    assert scratch.check() == (0, [])


def test_one_service_of_a_monorepo_may_be_checked_out_alone(scratch):
    for name in ("mail", "shop", "tools"):
        scratch.code('os.environ["A"]', name=f"services/{name}/app.py")
    scratch.contract("services/mail", env=["A"])
    scratch.contract("services/shop", env=["A"])
    scratch.commit()
    scratch.git("sparse-checkout", "set", "services/shop")
    for command in (["check"], ["diff", "HEAD"]):
        status, out, _ = scratch.run(*command)
        assert (status, "removed:" in out) == (0, False)
        assert "were not checked: `services/mail`" in out
    assert scratch.run("update", "--prune", "--dry-run").status == 0


def test_a_file_that_git_is_told_to_skip_is_still_read(scratch):
    scratch.code('os.environ["A"]')
    scratch.contract(env=["A"])
    scratch.commit()
    scratch.git("update-index", "--skip-worktree", "app.py")
    assert scratch.check() == (0, [])


def with_submodule(scratch, path):
    scratch.code('os.environ["MAIL"]', name="../library/send.py")
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Add"]):
        scratch.git("-C", "../library", *command)
    scratch.code(f"import {path.replace('/', '.')}.send")
    scratch.contract(env=["MAIL"])
    scratch.git("init")
    scratch.git(*LOCAL, "submodule", "add", "../library", path)
    scratch.commit()


@pytest.mark.parametrize("path", ["mail", "vendor/mail"])
def test_a_submodule_that_is_not_checked_out(scratch, path):
    with_submodule(scratch, path)
    assert scratch.check() == (0, [])
    scratch.git("submodule", "deinit", "--all")
    assert_unread(scratch, path, "git submodule update")
    scratch.write("portlint.toml", f'extend-exclude = ["/{path}/"]')
    assert scratch.check()[0] == 0


def test_a_missing_submodule_of_documents_is_no_problem(scratch):
    with_submodule(scratch, "docs")
    scratch.git("submodule", "deinit", "--all")
    scratch.contract()
    assert scratch.check() == (0, [])


def test_a_shallow_submodule_does_not_make_its_old_uses_new(scratch):
    with_submodule(scratch, "mail")
    scratch.git("-C", "../library", "commit", "--allow-empty", "-m", "More")
    shutil.rmtree("mail")
    scratch.git("clone", "--depth=1", (scratch.folder.parent / "library").as_uri(), "mail")
    review = json.loads(scratch.run("diff", "HEAD", "--format", "json").out)
    assert review["changes"] == []
    assert "`mail` could not be read in the base" in review["remarks"][0]
    scratch.contract()
    assert "`mail` could not be read at `HEAD`" in scratch.run("check", "--since", "HEAD").out


@pytest.mark.parametrize("name", ["logo.gif", "app.py"])
def test_a_missing_blob(scratch, name):
    scratch.code('os.environ["A"]')
    scratch.write("logo.gif", "picture")
    scratch.contract(env=["A"])
    scratch.commit()
    blob = git_says("rev-parse", f"HEAD:{name}").strip()
    os.remove(f".git/objects/{blob[:2]}/{blob[2:]}")
    status, out, _ = scratch.run("diff", "HEAD")
    assert (status, "No assumption changed" in out) == (0, True)
    assert ("`app.py` could not be read in the base" in out) == (name == "app.py")


@pytest.mark.parametrize("command", [["diff"], ["check", "--since"]])
def test_a_blobless_clone_fetches_only_source_and_at_once(scratch, monkeypatch, command):
    for version in "12":
        for name in ("a.py", "b.py", "lib/c.py", "run", "portlint.toml", "a.png", "b.png"):
            scratch.write(name, f"#!/usr/bin/env python\n# {name} {version}\n")
        scratch.code('os.environ["OLD"]')
        scratch.contract(hosts=[f"v{version}.example.org"])
        scratch.commit()
    scratch.git("config", "uploadpack.allowFilter", "true")
    scratch.git("clone", "--filter=blob:none", scratch.folder.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    packs = set(os.listdir(".git/objects/pack"))
    status, out, _ = scratch.run(*command, "HEAD~1")
    assert (status, "could not be read" in out) == (0, False)
    assert sum(name.endswith(".pack") for name in set(os.listdir(".git/objects/pack")) - packs) == 1
    assert git_says("rev-list", "--objects", "--missing=print", "HEAD").count("?") == 2


@pytest.fixture
def refused(scratch, monkeypatch):
    scratch.code()
    scratch.code('os.environ["A"]', name="generated.py")
    scratch.contract(env=["A"])
    scratch.commit()
    scratch.write(".gitignore", "generated.py\n")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    return scratch


@pytest.mark.parametrize("format", CHECK_FORMATS)
def test_a_folder_that_git_refuses_says_so(refused, format):
    assert "git refuses this folder" in refused.run("check", "--format", format).out


def test_nothing_is_pruned_in_a_folder_that_git_refuses(refused):
    assert "safe.directory" in refused.run("check").out
    status, _, err = refused.run("update", "--prune")
    assert (status, "safe.directory" in err) == (2, True)
    assert '"A"' in (refused.folder / "runtime.contract.json").read_text()
