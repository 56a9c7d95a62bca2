"""A service's workspace packages are its own code, where it imports them."""

import json
import subprocess
import sys

import pytest

CALL = "export const log = () => fetch(`https://logs.example.org/${process.env.LOG_TOKEN}`);\n"
FOUND = (1, ["error net.literal logs.example.org", "error env.static LOG_TOKEN"])
READ = "import os\nTOKEN = os.getenv('LOG_TOKEN')\n"
TOKEN = (1, ["error env.static LOG_TOKEN"])
NPM = {"package.json": {"workspaces": ["apps/*", "packages/*"]}}
PNPM = {"pnpm-workspace.yaml": "packages:\n  - apps/*\n  - 'packages/**'\n  - '!**/old'\n"}
UV = {"pyproject.toml": "[tool.uv.workspace]\nmembers = ['apps/*', 'libs/*']\n"}


def write(scratch, files):
    for name, content in files.items():
        scratch.write(name, content)
    scratch.contract("apps/chat")
    scratch.commit()


def node(version="workspace:*", module="@shop/log", key="@shop/log", **manifest):
    return {
        "apps/chat/package.json": {"dependencies": {key: version} if version else {}},
        "apps/chat/server.js": f'import {{ log }} from "{module}";\nlog();\n',
        "packages/log/package.json": {"name": "@shop/log", **manifest},
        "packages/log/unused.js": "process.env.UNUSED;\n",
    }


def python(name, text):
    return {
        f"apps/chat/{name}": text,
        "apps/chat/main.py": "import log\n",
        "libs/log/pyproject.toml": "[project]\nname = 'Shop.Log'\n",
        "libs/log/src/log/__init__.py": READ,
        "libs/log/src/log/unused.py": "import os\nos.getenv('UNUSED')\n",
    }


INDEX = {"packages/log/index.js": CALL}


@pytest.mark.parametrize(
    "files",
    [
        NPM | node(),
        NPM | node("^1.0.0"),
        NPM | node(None),
        PNPM | node("workspace:^") | {"packages/old/package.json": {"name": "@shop/log"}},
        PNPM | node("workspace:@shop/log@*", "log", "log"),
        {"package.json": {"workspaces": {"packages": ["{apps,packages}/*"]}}} | node("*"),
        node(),
        node("file:../../packages/log"),
        node("link:../../packages/log/", "log", "log"),
    ],
)
def test_each_way_to_depend_on_a_node_package(scratch, files):
    write(scratch, files | INDEX)
    assert scratch.check("apps/chat") == FOUND
    assert scratch.check("--tracked") == FOUND  # At the root, nothing is uncovered.


@pytest.mark.parametrize("version", ["npm:other@1", "github:a/b", "file:../../log-1.0.tgz"])
def test_a_dependency_from_elsewhere_is_not_the_member_of_that_name(scratch, version):
    write(scratch, NPM | node(version) | INDEX)
    assert scratch.check("apps/chat") == (0, [])


@pytest.mark.parametrize(
    ("inner", "manifest", "file"),
    [
        ("", {"main": "dist/main.cjs.js"}, "src/main.ts"),
        ("", {"exports": {"types": "./dist/a.d.ts", "import": "./dist/esm/a.mjs"}}, "src/a.ts"),
        ("", {"exports": {".": {"browser": "./unused.js", "node": "./a.js"}}}, "a.js"),
        ("/a", {"exports": {"./*": {"import": "./build/parts/*.js"}}}, "src/parts/a.tsx"),
        ("/a", {"exports": {"./a": "./dist/b/index.js"}}, "src/b/index.ts"),
        ("/dist/a", {}, "src/a.ts"),
    ],
)
def test_a_name_leads_to_the_source_of_what_is_not_built(scratch, inner, manifest, file):
    write(
        scratch, NPM | node(module=f"@shop/log{inner}", **manifest) | {f"packages/log/{file}": CALL}
    )
    assert scratch.check("apps/chat") == FOUND


def test_packages_are_followed_through_each_other_and_round_a_circle(scratch):
    more = {
        "packages/log/index.js": 'export * from "wire";',
        "packages/wire/package.json": {"name": "wire", "dependencies": {"@shop/log": "*"}},
        "packages/wire/index.js": CALL,
        "packages/wire/Dockerfile": "FROM node\nCOPY . .\nCMD touch /other",
        "packages/spare/package.json": {"name": "spare"},
        "packages/spare/index.js": "",
    }
    write(scratch, NPM | node(dependencies={"wire": "workspace:*"}) | more)
    assert scratch.check() == (1, [*FOUND[1], "warning source.uncovered packages/spare"])
    scratch.git("rm", "-r", "packages/spare")
    assert scratch.check() == FOUND


@pytest.mark.parametrize(
    "files",
    [
        UV | python("pyproject.toml", "[tool.uv.sources]\nshop-log = {workspace = true}"),
        UV | python("pyproject.toml", "[project]\ndependencies = ['shop_log>=1']"),
        python("pyproject.toml", "[tool.uv.sources]\nlog = [{path = '../../libs/log'}]"),
        python("pyproject.toml", "[tool.poetry.dependencies]\nlog = {path = '../../libs/log'}"),
        python("pyproject.toml", "[project]\ndependencies = ['a @ {root:uri}/../../libs/log']"),
        python("Pipfile", "[packages]\nlog = {path = '../../libs/log'}"),
        python("requirements.txt", "flask\n-e git+https://a.example/b\n-e ../../libs/log  # ours"),
        python("requirements.txt", "log[fast] @ file:../../libs/log\n"),
        python("requirements.txt", "--editable libs/log\n"),
        python("requirements/base.txt", "../../libs/log[fast]\n"),
        python("requirements.txt", "-r ../../all.txt") | {"all.txt": "-e ./libs/log"},
    ],
)
def test_each_way_to_depend_on_a_python_package(scratch, files):
    write(scratch, files)
    assert scratch.check() == TOKEN
    assert "not in the repository" not in scratch.run("check").out


def test_python_packages_share_a_namespace(scratch):
    files = {
        "apps/chat/requirements.txt": "-e ../../libs/a",
        "apps/chat/main.py": "from shop import a",
        "libs/a/requirements.txt": "-e ../b",
        "libs/a/shop/a.py": "from shop import b",
        "libs/b/shop/b.py": READ,
    }
    write(scratch, files)
    assert scratch.check() == TOKEN


def test_a_package_may_hold_the_service(scratch):
    files = {"apps/chat/requirements.txt": "-e ../..", "apps/chat/main.py": "import log"}
    write(scratch, files | {"log.py": READ, "setup.py": ""})
    assert scratch.check("apps/chat") == TOKEN


def test_a_start_command_means_the_services_own_file_first(scratch):
    files = {
        "apps/chat/Procfile": "web: node dist/index.js",
        "apps/chat/src/index.ts": "",
        "packages/log/index.js": "",
        "packages/log/src/index.js": "process.env.UNUSED;",
    }
    write(scratch, NPM | node(main="index.js") | files)
    assert scratch.check("apps/chat") == (0, [])


def test_a_revision_has_its_own_packages(scratch):
    write(scratch, NPM | node() | INDEX)
    assert scratch.check("apps/chat", "--since", "HEAD") == (0, [])
    scratch.write("packages/log/index.js", f"{CALL}process.env.NEW;\n")
    assert scratch.check("apps/chat", "--since", "HEAD") == (1, ["error env.static NEW"])
    review = scratch.run("diff", "HEAD").out
    assert "NEW" in review
    assert "LOG_TOKEN" not in review


def test_tracked_leaves_out_a_packages_new_files(scratch):
    write(scratch, NPM | node() | {"packages/log/index.js": 'import "./new.js";'})
    scratch.write("packages/log/new.js", "process.env.LOG_TOKEN;")
    assert scratch.check("apps/chat") == TOKEN
    assert scratch.check("apps/chat", "--tracked") == (0, [])


@pytest.mark.parametrize(
    ("files", "file"),
    [
        (NPM | node(key="@shop/gone"), "package.json"),
        (node("file:../gone"), "package.json"),
        (
            python("pyproject.toml", "[tool.uv.sources]\ngone = {workspace = true}"),
            "pyproject.toml",
        ),
        (python("requirements.txt", "-e ../gone"), "requirements.txt"),
        (python("pyproject.toml", "[tool.uv.sources\ngone = {path = '../a'}"), "pyproject.toml"),
        (NPM | node() | {"packages/log/package.json": "{"}, "../../packages/log/package.json"),
    ],
)
def test_a_package_that_is_not_found_leaves_the_check_incomplete(scratch, files, file):
    write(scratch, files)
    status, problems = scratch.check("apps/chat")
    assert (status, problems) == (2, [f"error source.unreadable {file}"])
    scratch.write("apps/chat/portlint.toml", f'extend-exclude = ["/{file}"]')
    assert scratch.check("apps/chat") == (0, [])


@pytest.mark.parametrize("version", ["workspace:*", "^1.0.0"])
def test_a_package_outside_the_sparse_checkout_is_unread(scratch, version):
    write(scratch, NPM | node(version) | INDEX)
    scratch.git("sparse-checkout", "set", "apps")
    assert scratch.check("apps/chat") == (2, ["error source.unreadable ../../packages/log"])


@pytest.mark.parametrize("path", ["../../../outside", "../../link"])
def test_the_repository_is_never_left(scratch, path):
    scratch.write("../outside/log.py", READ)
    (scratch.folder / "link").symlink_to("../outside")
    write(scratch, {"apps/chat/requirements.txt": f"-e {path}", "apps/chat/main.py": "import log"})
    report = json.loads(scratch.run("check", "apps/chat", "--format", "json").out)
    assert report["errors"] == []
    assert f"the package at `{path}` is not in the repository" in str(report)


def test_an_import_that_leads_to_no_source_is_named(scratch):
    write(scratch, NPM | node(module="@shop/log/a", exports={"./a": "./dist/a.js"}))
    assert "`@shop/log/a`" in scratch.run("check", "apps/chat").out


@pytest.mark.parametrize(
    "value", [1, None, "workspace", [[]], {"packages": {"a": 1}, "\0": "./\0"}]
)
def test_a_manifest_of_any_shape_is_survived(scratch, value):
    shapes = dict.fromkeys(("workspaces", "dependencies", "exports", "main"), value)
    write(scratch, node(**shapes) | {"package.json": shapes} | INDEX)
    assert scratch.check("apps/chat") == FOUND


def test_a_project_with_no_workspace_loads_no_parser(scratch):
    write(scratch, {"apps/chat/pyproject.toml": "[project]\nname = 'a'", "apps/chat/a.py": ""})
    code = (
        "import sys, pathlib, portlint.project as p\n"
        "folder = pathlib.Path('apps/chat').resolve()\n"
        "p.open_project(p.DiskTree(folder), folder)\n"
        "assert not {'tomli', 'yaml', 'pyjson5'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
