"""Code that a server runs is scanned, whatever its name or its neighbours suggest."""

import pytest

FRONT_END = {"dependencies": {"react-dom": "19"}, "devDependencies": {"vite": "7"}}
CALL = 'fetch("https://a.example.org");\n'
WITH_PYTHON = "RUN ln -s python3 /usr/bin/python"
FOUND = (1, ["error net.literal a.example.org"])


@pytest.mark.parametrize(
    ("name", "code", "is_scanned"),
    [
        ("worker.js", "", True),
        ("client/billing.js", "", True),
        ("static/job.js", 'const fs = require("fs");', True),
        ("web/src/job.js", 'import {\n  Worker,\n} from "bullmq";', True),
        ("web/src/job.js", 'require("dotenv").config();', True),
        ("web/src/job.js", "\ufeffimport 'node:fs';\r\n", True),
        ("web/src/job.js", "const [, , name] = process.argv;", True),
        ("web/src/job.js", "#!/usr/bin/env node", True),
        ("web/src/routes/+page.server.js", "", True),
        ("web/src/page.js", "process.env.REACT_APP_NAME;", False),
        ("web/vite.config.js", 'import fs from "node:fs";', False),
        ("static/page.js", 'if (isNode) {\n  var fs = require("fs");\n}', False),
        ("ui/page.js", 'document.querySelector("p");', False),
        ("ui/page.js", 'import "./menu.js"; window.location.reload();', False),
        ("theme/page.js", 'import "bootstrap"; document.querySelector("p");', False),
        ("scrape.js", 'require("any-driver").visit(() => document.querySelector("p"));', True),
        ("limit.js", "const end = (window, document) => window.start + document.body;", True),
    ],
)
def test_javascript_beside_python_is_left_out_only_on_evidence(scratch, name, code, is_scanned):
    scratch.contract()
    scratch.code()
    scratch.write("web/package.json", FRONT_END)
    scratch.write("theme/package.json", {"devDependencies": {"webpack": "5"}})
    scratch.write(name, f"{code}\n{CALL}")
    assert scratch.check() == (FOUND if is_scanned else (0, []))


def test_browser_code_that_a_server_imports_is_scanned(scratch):
    scratch.contract()
    scratch.code()
    scratch.write("worker.js", 'require("./static/shared.js");')
    scratch.write("static/shared.js", CALL)
    assert scratch.check() == FOUND
    assert "browser code" not in scratch.run("check").out


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("static/poll.js", "node static/poll.js"),
        ("assets/poll.ts", "npm run poll"),
        ("dist/poll.js", "node /app/dist/poll"),
        ("poll.bundle.js", "node poll.bundle.js"),
        ("vendor/poll/__main__.py", "python -m vendor.poll"),
        ("examples/poll.py", "sh -c 'cd examples && python poll.py'"),
        ("speed_test.py", "gunicorn speed_test:app"),
        (".jobs/poll.py", "python ./.jobs/poll.py"),
    ],
)
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("Dockerfile", f"FROM node\n{WITH_PYTHON}\nWORKDIR /app\nCOPY . .\nCMD {{}}\n"),
        ("Procfile", "job: {}\n"),
    ],
    ids=["Dockerfile", "Procfile"],
)
def test_what_a_start_command_runs_is_scanned(scratch, file, text, name, command):
    scratch.contract()
    scratch.code()
    scratch.write("package.json", {"scripts": {"poll": "tsx assets/poll.ts"}})
    if name.endswith(".py"):
        scratch.code('urllib.request.urlopen("https://a.example.org")', name=name)
    else:
        scratch.write(name, CALL)
    assert scratch.check() == (0, [])
    scratch.write(file, text.format(command))
    scratch.commit()
    assert scratch.check() == FOUND


def test_a_build_s_output_is_not_scanned_beside_its_source(scratch):
    scratch.write("src/main.ts", CALL)
    scratch.write("dist/main.js", CALL)
    scratch.write("Procfile", "web: node dist/main.js\n")
    assert scratch.run("scan", "--files").out.split() == ["src/main.ts"]


def test_a_python_helper_does_not_take_a_node_service_out_of_the_scan(scratch):
    scratch.write("worker.js", f"process.env.QUEUE_KEY;\n{CALL}")
    scratch.write("package.json", {"name": "worker", "dependencies": {"bullmq": "5"}})
    scratch.write("Dockerfile", 'FROM node:20\nCOPY . .\nCMD ["node", "worker.js"]\n')
    scratch.run("init")
    scratch.code(name="scripts/release.py")
    assert scratch.run("update", "--prune", "--dry-run")[:2] == (0, "")
    scratch.write("worker.js", f"process.env.QUEUE_KEY;\n{CALL}process.env.NEW;")
    assert scratch.check() == (1, ["error env.static NEW"])


def test_a_linked_folder_of_the_repository_is_scanned(scratch):
    scratch.contract("api")
    scratch.code("import shared.keys", name="api/app.py")
    scratch.code('os.environ["KEY"]', name="shared/keys.py")
    (scratch.folder / "api/shared").symlink_to("../shared")
    (scratch.folder / "api/top").symlink_to("..")
    scratch.commit()
    assert scratch.check() == scratch.check("--tracked") == (1, ["error env.static KEY"])
    assert scratch.check("api", "--since", "HEAD") == (0, [])


@pytest.mark.parametrize("settings", ["", "exclude = []"])
def test_a_hidden_folder_is_scanned_where_it_is_imported(scratch, settings):
    scratch.contract()
    scratch.write("portlint.toml", settings)
    scratch.write("index.js", 'require("./.config/db.js");')
    scratch.write(".config/db.js", CALL)
    scratch.write(".config/lint.js", "process.env.CI_ONLY;")
    scratch.commit()
    assert scratch.check() == scratch.check("--tracked") == FOUND
    assert scratch.check("--since", "HEAD") == (0, [])


@pytest.mark.parametrize(("folder", "is_scanned"), [(".deploy", True), (".github", False)])
def test_a_hidden_folder_for_deployment_is_scanned(scratch, folder, is_scanned):
    scratch.contract()
    scratch.code()
    scratch.write(f"{folder}/poll.js", CALL)
    assert scratch.check() == (FOUND if is_scanned else (0, []))
