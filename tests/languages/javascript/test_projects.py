"""JavaScript projects on disk, through the command line."""

import json
import subprocess
import sys

import pytest


@pytest.fixture
def portlint(tmp_path):
    def run(files, *arguments, python=()):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        command = [sys.executable, *python, "-m", "portlint", *arguments, "--no-cache"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_one_contract_and_its_directives_serve_both_languages(portlint):
    files = {
        "package.json": '{"main": "server.js"}',
        "runtime.contract.json": '{"env": ["FROM_PYTHON", "NORTH_KEY"]}',
        "job.py": 'import os\nos.getenv("FROM_PYTHON")\n',
        "server.js": "process.env[name]; // portlint: assume env NORTH_KEY -- one provider\n",
    }
    assert portlint(files, "check", "--fail-on", "warning").returncode == 0


def test_minified_and_bundled_files_are_left_out_and_counted(portlint):
    files = {
        "app.js": f'const image = "{"a;" * 2000}";\nprocess.env.OWN;\n',
        "public/a.min.js": "process.env.NAMED;",
        "public/b.js": "process.env.DENSE;" * 200,
        "public/c.js": "/******/ (() => {\nprocess.env.BUNDLED;\n})();",
    }
    report = portlint(files, "scan", "--format", "json").stdout
    assert [finding["value"] for finding in json.loads(report)["findings"]] == ["OWN"]
    assert "3 minified or bundled files" in report


def test_a_file_left_out_by_name_is_scanned_when_required(portlint):
    files = {"app.js": 'require("./dist");', "dist/index.js": "process.env.REQUIRED;"}
    assert "REQUIRED" in portlint(files, "scan").stdout


def test_a_script_is_known_by_its_shebang(portlint):
    files = {"bin/www": "#!/usr/bin/env node\nconst port = process.env.FROM_SCRIPT;\n"}
    assert "FROM_SCRIPT" in portlint(files, "scan").stdout


def test_python_alone_does_not_load_tree_sitter(portlint):
    done = portlint({"app.py": "import os\nos.getenv('A')\n"}, "scan", python=["-X", "importtime"])
    assert "libcst" in done.stderr
    assert "tree_sitter" not in done.stderr
    assert "portlint.javascript" not in done.stderr


@pytest.mark.parametrize(
    ("manifest", "is_scanned"),
    [
        ({"scripts": {"start": "node server.js"}}, True),
        ({"main": "server.js"}, True),
        ({"dependencies": {"express": "5"}, "devDependencies": {"esbuild": "0"}}, True),
        ({"devDependencies": {"nuxt": "4", "vite": "7"}}, True),
        ({"dependencies": {"@solidjs/start": "1", "solid-js": "1", "vite": "7"}}, True),
        ({"scripts": {"start": "react-scripts start"}, "dependencies": {"react-dom": "19"}}, False),
        ({"main": "index.js", "devDependencies": {"webpack": "5", "vue": "3"}}, False),
        ({"devDependencies": {"esbuild": "0"}}, True),
        ({}, True),
    ],
    ids=str,
)
def test_a_node_service_beside_python(portlint, manifest, is_scanned):
    files = {
        "tool.py": "X = 1\n",
        "static/page.js": "process.env.IN_A_PAGE;\n",
        "web/package.json": json.dumps(manifest),
        "web/src/main.js": "process.env.NODE_ENV;\n",
    }
    report = portlint(files, "scan", "--format", "json").stdout
    assert [each["value"] for each in json.loads(report)["findings"]] == ["NODE_ENV"] * is_scanned
    assert "left out as browser code" in report


def test_a_node_service_with_no_contract_is_uncovered_beside_python(portlint):
    files = {
        "tool.py": "X = 1\n",
        "api/runtime.contract.json": "{}",
        "api/app.py": "X = 1\n",
        "web/package.json": '{"scripts": {"start": "node server.js"}}',
        "web/server.js": "process.env.PORT;\n",
    }
    assert "no contract covers `web`" in portlint(files, "check", "--format", "concise").stdout
