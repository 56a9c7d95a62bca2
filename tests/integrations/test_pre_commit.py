"""The real pre-commit installs the hook, and real commits are refused and accepted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CONTRACT = "runtime.contract.json"
READS_PORT = 'import os\nos.environ["PORT"]\n'
READS_DEBUG = 'import os\nos.getenv("DEBUG")\n'


class Repository:
    def __init__(self, folder, env):
        self.folder = folder
        self.env = env

    def run(self, *command, check=True):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def stage(self, files):
        self.write(files)
        self.run("git", "add", *files)

    def accepts(self, *options):
        assert "Passed" in self.run("git", "commit", "-m", "Change", *options).stderr

    def refusal(self, *options):
        done = self.run("git", "commit", "-m", "Change", *options, check=False)
        assert done.returncode == 1, done.stderr
        return done.stderr


@pytest.fixture(scope="module")
def publisher(tmp_path_factory):
    """The checkout as it is now, committed or not, as a repository that pre-commit can clone."""
    base = tmp_path_factory.mktemp("hook")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
        "GIT_CONFIG_GLOBAL": str(base / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "PRE_COMMIT_HOME": str(base / "pre-commit"),
        "XDG_CACHE_HOME": str(base / "cache"),
        "PIP_COMPILE": "0",
    }
    env.pop("PYTHONPATH", None)  # The hook must run what it installed.
    (base / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    repository = Repository(base / "portlint", env)
    for package in ("portlint", "rules"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / package, repository.folder / package, ignore=ignore)
    for file in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / file, repository.folder)
    repository.run("git", "init")
    repository.run("git", "add", ".")
    repository.run("git", "commit", "-m", "Publish")
    repository.run("git", "tag", "v0.0")
    return repository


@pytest.fixture
def hooked(publisher, tmp_path):
    """Make a repository whose first commit holds `files`, and install the hook in it."""

    def make(files, args=(), hook="portlint"):
        repository = Repository(tmp_path / "project", publisher.env)
        config = (
            f"repos:\n- repo: {publisher.folder}\n  rev: v0.0\n  hooks:\n  - id: {hook}\n"
        ) + (f"    args: {list(args)}\n" if args else "")
        repository.write({".pre-commit-config.yaml": config, **files})
        repository.run("git", "init")
        repository.run("git", "add", ".")
        repository.run("git", "commit", "-m", "Start")
        repository.run(sys.executable, "-m", "pre_commit", "install")
        return repository

    return make


def service(folder="."):
    return {f"{folder}/{CONTRACT}": '{"env": ["PORT"]}\n', f"{folder}/app.py": READS_PORT}


def test_a_refusal_ends_with_advice_that_works(hooked):
    repository = hooked(service())
    repository.stage({"debug.py": READS_DEBUG})
    refusal = repository.refusal()
    assert "debug.py:2" in refusal
    assert "run `portlint update --tracked`" in refusal.partition("Failed: ")[2]
    repository.run(sys.executable, "-m", "portlint", "update", "--tracked")
    repository.accepts("--all")


def test_the_export_hook_updates_the_sample(hooked):
    repository = hooked({**service(), ".env.example": "PORT=80\n"}, hook="portlint-export")
    repository.stage({"debug.py": READS_DEBUG, CONTRACT: '{"env": ["DEBUG", "PORT"]}\n'})
    assert "Updated .env.example" in repository.refusal()
    assert (repository.folder / ".env.example").read_text().endswith("\n# DEBUG=\n")
    repository.accepts("--all")


def test_a_commit_that_only_edits_the_contract_is_checked(hooked):
    repository = hooked(service())
    repository.stage({CONTRACT: "{}\n"})
    assert "app.py:2" in repository.refusal()


def test_a_commit_that_only_deletes_is_checked(hooked):
    repository = hooked({**service(), "other.py": ""}, args=["--fail-on", "warning"])
    repository.run("git", "rm", "app.py")
    assert "contract.unused" in repository.refusal()


def test_only_what_is_staged_decides(hooked):
    repository = hooked(service())
    repository.stage({"fine.py": ""})
    repository.write({"scratch.py": READS_DEBUG, "broken.py": "def (", "app.py": READS_DEBUG})
    repository.accepts()


def test_a_linked_worktree_is_checked_and_not_the_main_one(hooked, tmp_path):
    main = hooked(service("api"))
    main.run("git", "worktree", "add", str(tmp_path / "linked"))
    main.write({"api/app.py": READS_DEBUG})
    linked = Repository(tmp_path / "linked", main.env)
    linked.stage({"api/fine.py": ""})
    linked.accepts()
    linked.write({"api/fine.py": READS_DEBUG})
    assert "api/fine.py:2" in linked.refusal("--all")


def test_each_service_of_a_monorepo_answers_to_its_own_contract(hooked):
    repository = hooked({**service("services/a"), **service("services/b")})
    allows_debug = {f"services/a/{CONTRACT}": '{"env": ["DEBUG", "PORT"]}\n'}
    repository.stage({**allows_debug, "services/a/debug.py": READS_DEBUG})
    repository.accepts()
    repository.stage({"services/b/debug.py": READS_DEBUG})
    refusal = repository.refusal()
    assert "services/b/debug.py:2" in refusal
    assert "services/a/debug.py" not in refusal
