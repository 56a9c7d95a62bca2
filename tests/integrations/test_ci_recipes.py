"""The shell steps of docs/ci.md, run against git and a loopback stand-in for GitHub's API."""

import json
import os
import re
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from pages import ROOT, named_files

FILES = {name: yaml.safe_load(text) for name, text in named_files("docs/ci.md").items()}
BOT = "github-actions[bot]"
BRANCH = 'fix/a&b="$(x)"'
MARK = "<!-- portlint diff -->"


def steps(workflow):
    (job,) = FILES[f".github/workflows/{workflow}.yml"]["jobs"].values()
    return job["steps"]


def action(workflow, name):
    return next(each["with"] for each in steps(workflow) if name in each.get("uses", ""))


def last_script(workflow):
    return [each for each in steps(workflow) if "run" in each][-1]


def run(script, cwd, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path} | {name: str(value) for name, value in variables.items()}
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


def fresh_job(scratch, name):
    """A new clone and a new copy of portlint, with new file times, as each CI job has."""
    job = scratch.folder.parent / name
    scratch.git("clone", ".", str(job / "checkout"))
    options = {"ignore": shutil.ignore_patterns("__pycache__"), "copy_function": shutil.copy}
    shutil.copytree(ROOT / "portlint", job / "site/portlint", **options)
    shutil.copytree(ROOT / "rules", job / "site/portlint/rules", **options)
    return job


@pytest.mark.skipif(sys.platform != "linux", reason="the recipes are for Linux runners")
@pytest.mark.parametrize("platform", ["github", "gitlab"])
def test_a_kept_cache_serves_a_fresh_install(scratch, monkeypatch, platform):
    monkeypatch.delenv("XDG_CACHE_HOME")
    scratch.code('os.getenv("MODE")')
    scratch.contract(env=["MODE"])
    scratch.commit()
    if platform == "github":
        script = last_script("portlint-cached")["run"]
        folder = action("portlint-cached", "actions/cache")["path"].replace("~", "home")
    else:
        job = FILES[".gitlab-ci.yml"]["portlint"]
        script, folder = "\n".join(job["script"][1:]), f"checkout/{job['cache']['paths'][0]}"

    def entries(job):
        """An entry that is written again gets a new inode."""
        return {each.name: each.stat().st_ino for each in (job / folder).glob("*.portlint")}

    def entries_after(job):
        done = run(script, job / "checkout", HOME=job / "home", PYTHONPATH=job / "site")
        assert done.returncode == 0, done.stdout + done.stderr
        return entries(job)

    first, second = fresh_job(scratch, "first"), fresh_job(scratch, "second")
    assert entries_after(first)
    shutil.copytree(first / folder, second / folder)
    restored = entries(second)
    assert entries_after(second) == restored
    with (second / "site/portlint/rules/cloud.py").open("a") as file:
        file.write("# Another version.\n")
    assert entries_after(second).keys() > restored.keys()


@pytest.mark.parametrize(
    ("contract", "status", "said"),
    [({"env": ["MODE"]}, 0, "1 introduced."), ({"evn": []}, 2, "portlint diff failed.")],
)
def test_the_report_is_of_the_pull_request_alone(scratch, tmp_path, contract, status, said):
    scratch.git("init", "-b", "main")
    scratch.code()
    scratch.contract()
    scratch.commit()
    scratch.git("switch", "-c", "feature")
    scratch.code('os.environ["MODE"]')
    scratch.contract(**contract)
    scratch.commit()
    scratch.git("switch", "main")
    scratch.code('os.environ["MERGED_SINCE"]', name="other.py")
    scratch.commit()
    scratch.git("merge", "--no-ff", "feature")
    depth = action("portlint-diff", "actions/checkout")["fetch-depth"]
    scratch.git("clone", f"--depth={depth}", scratch.folder.as_uri(), "../checkout")
    done = run(last_script("portlint-diff")["run"], tmp_path / "checkout", RUNNER_TEMP=tmp_path)
    uploaded = action("portlint-diff", "upload-artifact")["path"]
    report = Path(uploaded.replace("${{ runner.temp }}", str(tmp_path))).read_text()
    assert (done.returncode, said in report, "MERGED_SINCE" in report) == (status, True, False)


class GitHub(BaseHTTPRequestHandler):
    """One pull request, number 7, from a fork."""

    def do_GET(self):
        url = urlsplit(self.path)
        query = {key: value for key, [value] in parse_qs(url.query).items()}
        if url.path == "/repos/acme/shop/pulls":
            pull = {"number": 7, "head": {"sha": "abc123"}}
            self.answer([pull] if query["head"] == f"ana:{BRANCH}" else [])
        elif url.path == "/repos/acme/shop/issues/7/comments" and not self.server.is_down:
            size = int(query["per_page"])
            self.answer(self.server.comments[size * (int(query["page"]) - 1) :][:size])
        else:
            self.send_error(503)

    def do_POST(self):
        assert self.path == "/repos/acme/shop/issues/7/comments"
        self.answer(self.server.add(BOT, self.body()))

    def do_PATCH(self):
        number = re.fullmatch(r"/repos/acme/shop/issues/comments/(\d+)", self.path)[1]
        self.server.comments[int(number)]["body"] = self.body()
        self.answer({})

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]

    def answer(self, document):
        self.send_response(200 if self.headers["Authorization"] == "Bearer made-up" else 401)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


class Server(HTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), GitHub)
        self.folder, self.comments, self.is_down = folder, [], False

    def add(self, login, body):
        self.comments.append({"id": len(self.comments), "user": {"login": login}, "body": body})

    def post(self, report, commit="abc123"):
        """Runs the step that comments, and returns its exit status."""
        step = last_script("portlint-comment")
        context = {
            "github.token": "made-up",
            "github.event.workflow_run.head_repository.owner.login": "ana",
            "github.event.workflow_run.head_branch": BRANCH,
            "github.event.workflow_run.head_sha": commit,
        }
        env = {name: context[value.strip("${ }")] for name, value in step["env"].items()}
        downloads = action("portlint-comment", "download-artifact")["path"]
        folder = Path(downloads.replace("${{ runner.temp }}", str(self.folder)))
        folder.mkdir(exist_ok=True)
        (folder / "diff.md").write_text(report, encoding="utf-8")
        env |= {"GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}", "no_proxy": "127.0.0.1"}
        env |= {"GITHUB_REPOSITORY": "acme/shop", "RUNNER_TEMP": self.folder}
        return run(step["run"], self.folder, **env).returncode


@pytest.fixture
def github(tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("curl or jq is not installed")
    with Server(tmp_path) as server:
        Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("earlier", [0, 100, 150])
def test_one_comment_is_posted_and_then_updated(github, earlier):
    for number in range(earlier):
        github.add(*(("ana", f"{MARK} quoted") if number % 2 else (BOT, "Coverage fell.")))
    others = [each["body"] for each in github.comments]
    report = 'Set `A`: "1" → $(exit 3) \\n\n'
    assert (github.post("First.\n"), github.post(report)) == (0, 0)
    bodies = [each["body"] for each in github.comments]
    assert bodies == [*others, f"{MARK}\n{report}\nFor commit abc123."]


def test_a_report_of_an_earlier_commit_is_not_posted(github):
    assert (github.post("Old.\n", commit="000aaa"), github.comments) == (0, [])


def test_a_failed_search_posts_no_second_comment(github):
    github.is_down = True
    assert (github.post("New.\n") != 0, github.comments) == (True, [])


def test_only_the_workflow_that_never_sees_the_code_may_write():
    making, posting = (FILES[f".github/workflows/portlint-{n}.yml"] for n in ("diff", "comment"))
    assert making["permissions"] == {"contents": "read"}
    assert posting[True]["workflow_run"]["workflows"] == [making["name"]]  # YAML reads `on` as true
    used = [each["uses"].partition("@")[0] for each in steps("portlint-comment") if "uses" in each]
    assert used == ["actions/download-artifact"]
    assert "${{" not in last_script("portlint-comment")["run"]
