"""Deployment files as input: how they are saved, kept private, cached and compared."""

import json
import subprocess
import sys

import pytest

from portlint.commands.check.checker import checker_for
from portlint.driver.request import Options
from portlint.project import DiskTree, open_project

COMPOSE = "services:\n  web:\n    build: .\n    environment:\n      {}\n"
UNREAD = (0, ["warning deploy.unread OLD"])


@pytest.fixture
def project(scratch):
    scratch.code('os.getenv("A")')
    scratch.contract(env=["A"])
    scratch.write("Dockerfile", "FROM python\nCOPY . .\n")
    return scratch


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("compose.yaml", COMPOSE.format("OLD: é")),
        ("Dockerfile", "FROM python\nCOPY . .\nENV A=é \\\n  OLD=1\n"),
        (".env.example", "OLD=é\nA=1\n"),
        ("pod.yml", "kind: Pod\nspec:\n  containers: [{image: x, env: [{name: OLD}]}]\n"),
        ("a.service", "[Service]\nExecStart=python app.py\nEnvironment=OLD=é\n"),
    ],
)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_a_file_as_other_systems_save_it(project, name, text, encoding, end):
    project.write(name, text.replace("\n", end).encode(encoding))
    assert project.check() == UNREAD


def test_an_edit_is_never_answered_from_the_cache(project):
    project.write("compose.yaml", COMPOSE.format("OLD: 1"))
    assert project.check() == UNREAD
    project.write("compose.yaml", COMPOSE.format("A: 1"))
    assert project.check() == (0, [])
    project.write("scripts/job.py", 'import os\nos.getenv("B")')
    project.contract(env=["A", {"value": "B", "dev": True}])
    assert project.check() == (0, [])
    project.write("Procfile", "job: python scripts/job.py")
    assert project.check() == (0, ["warning contract.dev B"])


def test_since_and_diff_see_deployment_files(project):
    project.write("compose.yaml", COMPOSE.format("OLDER: 1"))
    project.commit()
    project.write("compose.yaml", COMPOSE.format("OLD: 1\n      OLDER: 1"))
    assert project.check("--since", "HEAD") == UNREAD
    project.write("Procfile", "web: python app.py $WORKERS")
    assert "WORKERS" in project.run("diff", "HEAD").out


def test_an_env_file_is_read_only_if_git_tracks_it(project):
    project.write("compose.yaml", "services:\n  web: {build: ., env_file: live.env}\n")
    project.commit()
    project.write("live.env", "OLD=1\n")
    assert project.check() == (0, [])
    project.commit()
    assert project.check() == UNREAD


@pytest.mark.parametrize("form", ["text", "json", "sarif", "markdown", "github", "gitlab"])
def test_no_value_is_shown(project, form):
    project.write("compose.yaml", COMPOSE.format("{A: plum7, OLD: plum7, 'B': \"x plum7\"}"))
    project.write(".env.example", "C=plum7\nplum7 and more\nMIIEvQIBADplum7hkiG9w0=\n")
    project.write("Procfile", "web: app --token plum7 ${D:-plum7} > out\n")
    project.write("pod.yaml", "kind: Pod\ncontainers: plum7: plum7\n")
    report = project.run("check", "--format", form).out
    assert "OLD" in report
    assert "plum7" not in report + project.run("scan", "--format", "json").out


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("services:\n\tweb: {}\n", 2, "not valid YAML"),
        (b"services:\n  a: \xff\n", 2, "not UTF-8"),
        ("services: [a]\n", 1, "needs a mapping"),
        ("services:\n  a: {extends: a}\n", 2, "more than 10 times"),
        ("a: " + "[" * 500, 1, "more than 100 deep"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)),
            7,
            "more than 200,000 nodes",
        ),
    ],
)
def test_a_bad_file_is_a_warning_with_its_line_and_cause(project, content, line, cause):
    project.write("compose.yaml", content)
    outcome = project.run("check", "--format", "json")
    [warning] = json.loads(outcome.out)["warnings"]
    assert (outcome.status, warning["rule"], warning["line"]) == (0, "deploy.unreadable", line)
    assert cause in warning["why"]


def test_the_summary_says_when_no_container_was_recognised(project):
    project.write("compose.yaml", "services:\n  shop: {image: acme/x}\n")
    assert "if `shop` is it, set `services`" in project.run("check").out


def test_a_service_tells_its_folder_command_mounts_and_sources_of_variables(project):
    project.write("Dockerfile", 'FROM python\nWORKDIR /app\nENV I=1\nCOPY . .\nCMD ["a", "b"]\n')
    project.write("a.env", "F=1\n")
    service = "{build: ., env_file: a.env, environment: [S], volumes: ['d:/d:ro'], tmpfs: /tmp}"
    project.write("compose.yaml", f"services:\n  web: {service}\n")
    checker = checker_for(open_project(DiskTree(project.folder), project.folder))
    [web] = [s for s in checker.inventory(Options()).deployment.services if s.is_container]
    assert (web.workdir.path, web.home, web.command.words) == ("/app", "/app", ("a", "b"))
    assert [(m.path, m.is_writable) for m in web.mounts] == [("/d", False), ("/tmp", True)]
    assert [v.origin for v in web.variables] == ["image", "env_file", "service"]


def test_no_parser_is_imported_without_a_deployment_file(scratch):
    scratch.code()
    scratch.contract()
    scratch.write("mkdocs.yml", "site_name: a\n")
    probe = "import portlint, sys; portlint.check(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout
    assert "portlint.driver" in loaded
    assert not {"yaml", "tree_sitter", "portlint.deployment.read"} & set(loaded.split())


POD = "kind: Pod\nspec:\n  containers: [{image: x}]\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("pod.yaml", f"# José\n{POD}".encode("latin-1"), "not UTF-8"),
        ("stack.yml", COMPOSE.format("A: é").encode("latin-1"), "not UTF-8"),
        ("pod.yaml", "#\n" * (1 << 20) + POD, "larger than the limit"),
        ("run", "#!/bin/sh\n" + "#\n" * (1 << 20), "larger than the limit"),
    ],
    ids=["manifest", "compose", "large manifest", "large script"],
)
def test_a_file_that_is_skipped_is_reported(deployed, name, content, cause):
    [fault] = deployed({"Procfile": "web: ./run", name: content}).unreadable
    assert fault.site.file == name
    assert cause in fault.reason


def test_yaml_that_deploys_nothing_may_be_in_any_encoding(deployed):
    assert deployed({"Procfile": "web: a", "texts.yml": "a: é".encode("latin-1")}).unreadable == ()


def test_a_name_in_camel_case_is_told_from_a_line_of_a_key(deployed):
    [sample] = deployed({".env.example": "githubClientSecret=\nq7WkxPa9ZrTbnLc2vYe=\n"}).samples
    assert [each.name for each in sample.variables] == ["githubClientSecret"]


def test_source_that_is_named_for_a_dockerfile_is_not_one(scratch):
    scratch.contract()
    scratch.code()
    scratch.write("tests/test_dockerfile.py", "import pytest\n")
    assert scratch.check() == (0, [])
