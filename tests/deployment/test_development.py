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
        ({"lib.py": "", "scripts/bot.py": ""}, []),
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


def test_a_function_that_only_a_script_calls(scratch):
    library = """
import os
def inner(): return os.getenv("INNER")
def dump(): return inner(), os.getenv("DUMP")
def both(): return os.getenv("BOTH")
@register
def hooked(): return os.getenv("HOOKED")
"""
    files = {"main.py": "import lib\nlib.both()", "lib.py": library}
    files["scripts/a.py"] = "from lib import both, dump, hooked\nboth(), dump(), hooked()"
    assert dev(scratch, files) == ["DUMP", "INNER", "scripts/a.py"]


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
--- a.js
new Date(1).getHours(); // want: clock.local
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
