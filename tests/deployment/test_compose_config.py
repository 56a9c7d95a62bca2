"""The compose reader is held against what `docker-compose config` makes of the same files."""

import json
import os
import subprocess
from posixpath import join
from shutil import which

import pytest

from portlint.deployment.platforms.compose import Compose
from portlint.deployment.workspace import Layout, Workspace

pytestmark = pytest.mark.skipif(not which("docker-compose"), reason="needs docker-compose")

RESOURCES = """
volumes: {one: {}, two: {}}
secrets: {key: {environment: KEY}, other: {environment: KEY}}
configs: {conf: {content: x}}
"""
BASE = """
services:
  web:
    build: {context: ./src}
    working_dir: /app
    read_only: true
    command: [run, --fast]
    entrypoint: go "a b"
    environment: {A: 1, B: 2, C: 3}
    env_file: one.env
    volumes: ["one:/data", "./src:/app", "/cache"]
    tmpfs: /tmp
    secrets: [key]
    healthcheck: {test: [CMD, check, base]}
    post_start: [{command: first}]
"""


def web(*lines):
    return "services:\n  web:\n" + "".join(f"    {line}\n" for line in lines)


def alone(*lines, **files):
    return {"compose.yaml": web("image: x", *lines) + RESOURCES, **files}


def overridden(*lines):
    return {"compose.yaml": BASE + RESOURCES, "compose.override.yaml": web(*lines)}


def extended(*lines):
    extends = "extends: {file: lib/common.yaml, service: web}"
    return {"compose.yaml": web(extends, *lines) + RESOURCES, "lib/common.yaml": BASE}


CHANGES = [
    ["environment: [B=20, D=4=5]"],
    ["environment: {B: '', C: null}"],
    ["environment: {B: !reset null}"],
    ["environment: !override {D: 4}"],
    ["env_file: [two.env]"],
    ["command: other", "entrypoint: []", "working_dir: /srv", "read_only: false"],
    ["command: !reset null", "volumes: !reset []"],
    ["volumes: ['two:/data:ro', './other:/app', 'two:/more']"],
    ["volumes: [{type: tmpfs, target: /data}]"],
    ["volumes: !override ['two:/only']"],
    ["tmpfs: [/run]", "secrets: [other]", "configs: [conf]"],
    ["healthcheck: {test: check over}", "post_start: [{command: [second]}]"],
    ["healthcheck: {interval: 5s}"],
    ["build: ./other"],
    ["build: {args: [A=1]}"],
]
CASES = [
    *(make(*lines) for lines in CHANGES for make in (overridden, extended)),
    alone("environment: [A=$SET, 'B=${SET}x', 'C=${UNSET:-d}', 'D=${EMPTY:-d}', 'E=${EMPTY-d}']"),
    alone("environment: ['A=${SET:+y}', 'B=${EMPTY:+y}', 'C=${EMPTY+y}', 'D=${SET:?no}']"),
    alone("environment: ['A=${X:-${Y:-${SET}}}', 'B=$$SET', 'C=${X:-{a}}', 'D=${X:-a:-b}']"),
    alone("environment: {A: true, B: 1.5, a.b: x}", "read_only: ${X:-true}"),
    alone("env_file: [one.env, {path: two.env}]", "environment: [F=own]"),
    alone("env_file: c.env", **{"c.env": "A: eu\nexport B='x y' # z\ngithubClientSecret=1\n"}),
    alone("volumes: ['${X:-./src}:/a:ro,z', 'one:/b/', {type: bind, source: ./src, target: /c}]"),
    alone("volumes: [{type: volume, source: one, target: /a, read_only: '${X:-true}'}]"),
    alone("tmpfs: ['/a:size=1m', '/b:ro']", "configs: [{source: conf, target: /etc/c}]"),
    alone("secrets: [{source: key, target: k}, {source: other, target: /etc/k}]"),
    alone("command: sh -c 'echo \"a  b\" $$HOME'", "pre_stop: [{command: stop now}]"),
    {
        "compose.yaml": "x-a: &a {A: 1, B: 1}\nx-b: &b {B: 2, C: 2}\n"
        + web("image: x", "environment: {<<: [*a, *b], C: 3}")
    },
    {
        "compose.yaml": web("extends: mid", "environment: [C=3]")
        + "  mid: {extends: {service: low}, environment: [B=2]}\n"
        + "  low: {image: x, environment: [A=$SET, B=1]}\n"
    },
    {
        "compose.yaml": web("extends: {file: lib/common.yaml, service: web}"),
        "lib/common.yaml": web("image: x", "environment: [A=$SET]"),
    },
    {"compose.yaml": "include: [lib/a.yaml]", "lib/a.yaml": BASE + RESOURCES},
    {
        "compose.yaml": "include: [{path: [lib/a.yaml, b.yaml]}]",
        "lib/a.yaml": BASE + RESOURCES,
        "b.yaml": web("environment: [A=$SET, B=$INNER]", "volumes: ['./other:/app']"),
    },
    {
        "compose.yaml": "include: [{path: lib/a.yaml, project_directory: ., env_file: one.env}]",
        "lib/a.yaml": web("build: ./src", "environment: [A=$F]"),
    },
    {
        "compose.yaml": "include: [lib/a.yaml]",
        "lib/a.yaml": "include: [../b.yaml]",
        "b.yaml": web("build: ./src", "environment: [A=1]"),
        "compose.override.yaml": web("environment: [B=2]"),
    },
    {"compose.base.yml": BASE + RESOURCES, "compose.prod.yml": web("environment: [A=2]")},
    {"compose.app.yml": BASE + RESOURCES, "lib/compose.prod.yml": web("volumes: ['./other:/o']")},
]
SURROUNDINGS = {
    ".env": "SET=outer\nEMPTY=\n",
    "lib/.env": "SET=inner\nINNER=inner\n",
    "one.env": "F=1\nG=1\n",
    "lib/one.env": "F=lib\n",
    "two.env": "G=2\n",
}


def by_compose(folder, files):
    command = ["docker-compose", *(f"--file={each}" for each in files), "config", "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": os.environ["PATH"]})
    assert done.returncode == 0, done.stderr
    service = json.loads(done.stdout.replace("$$", "$"))["services"]["web"]
    volumes, mounts = service.get("volumes", []), {}
    for each in volumes:
        mounts[each["target"].rstrip("/")] = not each.get("read_only")
    for each in service.get("tmpfs", []):
        mounts[each.partition(":")[0]] = not each.endswith(":ro")
    for key, start in (("secrets", "/run/secrets"), ("configs", "/")):
        mounts |= {join(start, e.get("target", e["source"])): False for e in service.get(key, [])}
    kind, *test = service.get("healthcheck", {}).get("test", [""])
    return {
        "variables": {name: v or None for name, v in service.get("environment", {}).items()},
        "mounts": mounts,
        "bound": {
            (os.path.relpath(each["source"], folder), each["target"])
            for each in volumes
            if each["type"] == "bind"
        },
        "context": "build" in service and os.path.relpath(service["build"]["context"], folder),
        "workdir": service.get("working_dir"),
        "read_only": service.get("read_only", False),
        "commands": [service.get("entrypoint"), service.get("command")],
        "checks": [["sh", "-c", *test] if kind == "CMD-SHELL" else test] if test else [],
        "hooks": [e["command"] for key in ("post_start", "pre_stop") for e in service.get(key, [])],
    }


def by_portlint(folder, names, files):
    def read(path):
        return (folder / path).read_bytes()

    def exists(path):
        return (folder / path).exists()

    layout = Layout(folder.as_posix(), 0, [], names, [], read, exists, lambda path: True)
    workspace = Workspace(layout)
    workloads = Compose(workspace, files).workloads()
    *_, workload = (each for each in workloads if each.service.name == "web")
    service = workload.service
    assert (workspace.unreadable, service.lists_environment) == ({}, True)
    return {
        "variables": {name: each.value for name, each in service.environment.items()},
        "mounts": {each.path: each.is_writable for each in service.mounts},
        "bound": set(workload.bound),
        "context": workload.build is not None and workload.build.context,
        "workdir": service.workdir and service.workdir.path,
        "read_only": service.read_only is not None,
        "commands": [c and list(c.words) for c in (workload.entrypoint, workload.arguments)],
        "checks": [list(each.words) for each in workload.healthchecks or ()],
        "hooks": [list(each.words) for each in workload.hooks],
    }


@pytest.mark.parametrize("case", CASES)
def test_both_give_the_same_service(scratch, case):
    for name, text in (SURROUNDINGS | case).items():
        scratch.write(name, text)
    files = [name for name in case if "compose." in name]
    assert by_portlint(scratch.folder, list(case), files) == by_compose(scratch.folder, files)
