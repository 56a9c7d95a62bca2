"""Which findings are for development alone."""

import pytest

import portlint
from portlint.testing import check_case

READ = 'import os\nos.getenv("{}")\n'


def dev(scratch, files):
    """Each file also reads a variable that is named after it."""
    for path, text in files.items():
        read = f'process.env["{path}"];\n' if path.endswith("js") else READ.format(path)
        scratch.write(path, text + "\n" + read if path.endswith((".py", ".js")) else text)
    return sorted(each.value for each in portlint.scan().projects[0].findings if each.dev)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"main.py": "", "scripts/a.py": "", "setup.py": ""}, ["scripts/a.py", "setup.py"]),
        ({"main.py": "# see setup.py\n", "setup.py": "import setuptools\n"}, []),
        (
            {
                "main.py": "# see setup.py\n",
                "setup.py": "import setuptools\n",
                "Dockerfile": "FROM python:3.13\nCOPY main.py .\nCMD python main.py\n",
            },
            ["setup.py"],
        ),
        ({"lib.py": "", "scripts/bot.py": ""}, []),
        (
            {
                **dict.fromkeys(["main.py", "extras/a.py", "tools/b.py"], ""),
                "pyproject.toml": '[tool.ruff]\nsrc = ["extras"]\n[tool.jobs]\nfrom = "tools"\n',
            },
            ["extras/a.py"],
        ),
        ({"main.py": "def f():\n  from tools import a", "tools/a.py": ""}, []),
        ({"main.py": 'run(["python", "scripts/a.py"])', "scripts/a.py": ""}, []),
        ({"main.py": 'import_module(f"tools.{name}")', "tools/a.py": ""}, []),
        ({"main.py": 'APPS = ["extras"]', "extras/__init__.py": "", "extras/x/y.py": ""}, []),
        ({"main.py": "", "scripts/a.py": "", "Procfile": "release: python scripts/a.py"}, []),
        ({"main.py": "", "scripts/a.py": "", "fly.toml": 'cmd = "python scripts/a.py"'}, []),
        (
            {
                "main.py": "import shared",
                "scripts/a.py": "import shared, fixtures, models",
                **dict.fromkeys(["shared.py", "fixtures.py", "models.py", "orphan.py"], ""),
            },
            ["fixtures.py", "scripts/a.py"],
        ),
        (
            {"wsgi.py": 'S = "settings.dev"', "settings/dev.py": "", "settings/ci.py": ""},
            ["settings/ci.py"],
        ),
        (
            {
                "package.json": '{"scripts": {"start": "node out/go.js", "build": "node make.js"}}',
                **dict.fromkeys(
                    ["src/go.js", "make.js", "vite.config.js", "app/scripts/route.js"], ""
                ),
            },
            ["make.js", "vite.config.js"],
        ),
        (
            {"portlint.toml": 'dev = ["once.py", "!/scripts/"]', "once.py": "", "scripts/a.py": ""},
            ["once.py"],
        ),
    ],
)
def test_files(scratch, files, expected):
    assert dev(scratch, files) == expected


NODE = {"server.js": "", "scripts/job.js": ""}
PYTHON = {"main.py": "", "scripts/job.py": ""}
MENTIONS = {
    "health check": {"Dockerfile": 'FROM python\nHEALTHCHECK CMD ["python", "scripts/job.py"]'},
    "systemd": {"web.service": "[Service]\nExecStartPre=/usr/bin/python3 scripts/job.py"},
    "cron table": {"app.cron": "0 * * * * root python /app/scripts/job.py"},
    "cron table in a text file": {"deploy/crontab.txt": "@daily cd scripts && python -m job"},
    "written by the build": {"Dockerfile": "FROM a\nRUN echo '@daily python scripts/job.py' > /c"},
    "moved by the build": {"Dockerfile": "FROM a\nCOPY scripts/ /etc/periodic/daily/"},
    "make": {"Makefile": "start:\n\tpython scripts/job.py"},
    "module": {"Procfile": 'web: python -c "import scripts.job"'},
    "hidden folder": {".ebextensions/jobs.config": "command: python scripts/job.py"},
    "another platform": {"infra/ecs.tf": 'command = ["python", "-m", "scripts.job"]'},
    "UTF-16": {"start.ps1": "python scripts\\job.py".encode("utf-16")},
    "loop over the folder": {"boot.ksh": "for f in scripts/*.py; do python $f; done"},
    "computed name": {"boot.ksh": "python -m scripts.$JOB"},
    "command in a string": {"main.py": 'os.system("cd /app && nice python scripts/job.py --all")'},
    "joined path": {"main.py": 'run([python, Path("scripts") / f"{name}.py"])'},
}
SCRIPTS = {
    "run by start": {"start": "npm run generate:env", "generate:env": "node scripts/job.js"},
    "run by a pattern": {"start": "run-s gen:*", "gen:env": "node scripts/job.js"},
    "run before it": {"start": "yarn build", "build": "tsc", "prebuild": "node scripts/job.js"},
    "no known purpose": {"nightly": "node scripts/job"},
}


@pytest.mark.parametrize("files", MENTIONS.values(), ids=MENTIONS)
def test_a_script_that_a_file_of_any_type_names_is_the_services(scratch, files):
    assert dev(scratch, PYTHON) == ["scripts/job.py"]
    assert dev(scratch, PYTHON | files) == []


@pytest.mark.parametrize("scripts", SCRIPTS.values(), ids=SCRIPTS)
def test_what_a_package_script_runs_is_the_services_unless_it_only_builds(scratch, scripts):
    assert dev(scratch, NODE | {"package.json": {"scripts": scripts}}) == []


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "python scripts/job.py"},
        {".github/workflows/ci.yml": "run: python scripts/job.py"},
        {"tests/test_job.py": "import scripts.job"},
        {"Dockerfile": "FROM python\nCOPY scripts/ /app/scripts/", ".dockerignore": "scripts/"},
    ],
)
def test_docs_ci_and_tests_may_name_a_script(scratch, files):
    assert dev(scratch, PYTHON | files) == ["scripts/job.py"]


def test_a_module_that_an_option_names_is_the_services(scratch):
    files = PYTHON | {"scripts/job.py": "import billing", "billing.py": ""}
    assert dev(scratch, files) == ["billing.py", "scripts/job.py"]
    worker = {"Procfile": "worker: celery worker --include billing"}
    assert dev(scratch, files | worker) == ["scripts/job.py"]


def test_a_function_of_a_module_that_the_service_loads_is_the_services(scratch):
    files = {
        "main.py": "import actions\ngetattr(actions, 'do_' + name)()",
        "actions.py": "def do_sync(): os.getenv('SYNC')",
        "scripts/a.py": "import actions\nactions.do_sync()",
    }
    assert dev(scratch, files) == ["scripts/a.py"]


def test_the_service_may_not_need_a_dev_entry(scratch):
    scratch.write("scripts/a.py", READ.format("TOKEN"))
    scratch.code()
    scratch.contract(env=[{"value": "TOKEN", "dev": True}])
    assert scratch.check() == (0, [])
    scratch.code('os.getenv("TOKEN")')
    assert scratch.check() == (0, ["warning contract.dev TOKEN"])


def test_local_time_is_found():
    check_case("""
import time
from datetime import UTC, datetime
datetime.now()  # want: clock; clock.local datetime.datetime.now
datetime.now(UTC)  # want: clock
datetime.fromtimestamp(1)  # want: clock.local
datetime.fromtimestamp(1, tz=UTC)
time.localtime(1)  # want: clock.local
def shown(at): return at.astimezone()  # want: clock.local
def local(at): return at.astimezone(None)  # want: clock.local
def kept(at): return at.astimezone(UTC), at.astimezone(tz=UTC)
--- a.js
new Date(1).getHours(); // want: clock.local
new Date(1).setHours(0); // want: clock.local
new Date(1).toLocaleString("de"); // want: clock.local
new Date(1).toLocaleString("de", { timeZone: "UTC" });
export const day = (at) => at.getDay(); // want: clock.local
export const start = (at) => at.setHours(0); // want: clock.local
export const shown = (at) => at.toLocaleDateString(); // want: clock.local
export const other = (form, total) => form.setDate(total.toLocaleString());
new Date(1).getUTCHours();
""")


def test_local_time_is_off_until_asked_for_and_settled_by_tz(scratch):
    scratch.code("time.localtime(1)")
    scratch.contract()
    asked = ("--severity", "clock.local=warning")
    assert scratch.check() == (0, [])
    assert scratch.check(*asked) == (0, ["warning clock.local time.localtime"])
    scratch.contract(env=[{"value": "TZ", "external": True, "reason": "libc"}])
    assert scratch.check(*asked) == (0, [])
