"""What `check --fix` does to Python, and what it leaves."""

import subprocess
import sys
import tomllib
from importlib.resources import files
from importlib.util import find_spec

import pytest

PACKAGE = {"app/__init__.py": ""}
STAMP = "import time\n\nx = time.time()\n"
MOVED = "from app import clock\n\nx = clock.timestamp()\n"


def python(*args):
    done = subprocess.run([sys.executable, "-B", *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_provider_is_created_and_the_check_then_passes(scratch, project, fixed):
    project(PACKAGE | {"app/jobs.py": STAMP})
    assert fixed() == (
        {
            "app/jobs.py": MOVED,
            "app/clock.py": '"""The one place that reads the clock."""\n\nimport time\n\n\n'
            "def timestamp() -> float:\n    return time.time()\n",
        },
        "portlint: moved 1 call, changing 2 files; left 0\n",
    )
    assert scratch.check() == (0, [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (  # The import stays while it has another use.
            "import time\n\ntime.sleep(time.time())  # why\n",
            "import time\n\nfrom app import clock\n\ntime.sleep(clock.timestamp())  # why\n",
        ),
        (  # An import inside a block goes too, unless the block would be left empty.
            "def f(x):\n    if x:\n        import time\n        return time.time()\n",
            "from app import clock\n\n\ndef f(x):\n    if x:\n        return clock.timestamp()\n",
        ),
        (
            "import os\n\nif os:\n    import time\nx = time.time()\n",
            "import os\n\nfrom app import clock\n\n"
            "if os:\n    import time\nx = clock.timestamp()\n",
        ),
        (
            "import time\n\n__all__ = ['x'] + [\n    'time',\n]\nx = time.time()\n",
            "import time\n\nfrom app import clock\n\n"
            "__all__ = ['x'] + [\n    'time',\n]\nx = clock.timestamp()\n",
        ),
        (  # Only `__all__` itself exports a name.
            "import time\n\n__all__ = ['x']\nx = {'time': time.time()}\n",
            "from app import clock\n\n__all__ = ['x']\nx = {'time': clock.timestamp()}\n",
        ),
        (
            "import os, time, sys\nimport yaml\n\nx = time.time()\n",
            "import os, sys\nimport yaml\n\nfrom app import clock\n\nx = clock.timestamp()\n",
        ),
        (
            "from datetime import UTC, datetime\n\nfrom app import a, z\n\n"
            "x = datetime.now(tz=UTC)\n",
            "from datetime import UTC\n\nfrom app import a, clock, z\n\nx = clock.now(tz=UTC)\n",
        ),
        (
            "import time\n\nfrom app import (\n    a,  # first\n    z,\n)\n\nx = time.time()\n",
            "from app import (\n    a,  # first\n    clock,\n    z,\n)\n\nx = clock.timestamp()\n",
        ),
        (
            "import time\n\nfrom .a import b\nfrom .z import y\n\nx = time.time()\n",
            "from . import clock\nfrom .a import b\nfrom .z import y\n\nx = clock.timestamp()\n",
        ),
        (
            '#!/bin/x\n"""Doc."""\ndef f():\n    import time\n\n    return time.time()\n',
            None,
        ),
        (
            '"""Doc."""\n\n\ndef f():\n    import time\n\n    return time.time()\n',
            '"""Doc."""\n\nfrom app import clock\n\n\ndef f():\n    return clock.timestamp()\n',
        ),
        (
            "from time import time as t\n\n\ndef f(clock):\n    return f'{t()!r:>9}'",
            "from app import clock as clock_provider\n\n\n"
            "def f(clock):\n    return f'{clock_provider.timestamp()!r:>9}'",
        ),
        (  # A reference that is no call is an injection point.
            "import time\n\n\ndef f(now=time.time):\n    return time.time()\n",
            "import time\n\nfrom app import clock\n\n\n"
            "def f(now=time.time):\n    return clock.timestamp()\n",
        ),
        (
            'from datetime import date\n\nx: "date" = date.today()\n',
            'from datetime import date\n\nfrom app import clock\n\nx: "date" = clock.today()\n',
        ),
        (
            'import time\n\n__all__ = ["time"]\nx = time.time()\n',
            'import time\n\nfrom app import clock\n\n__all__ = ["time"]\nx = clock.timestamp()\n',
        ),
        (
            "import time  # noqa: F401\n\nx = time.time()\n",
            f"import time  # noqa: F401\n\n{MOVED}",
        ),
        (
            "from datetime import date\n\n\nclass A:\n    b = date.today()\n    date = 1\n",
            "from app import clock\n\n\nclass A:\n    b = clock.today()\n    date = 1\n",
        ),
        (
            "import time\n\n\n@print(time.time())\ndef f(): ...\n",
            "from app import clock\n\n\n@print(clock.timestamp())\ndef f(): ...\n",
        ),
    ],
)
def test_imports_are_left_tidy(project, fixed, before, after):
    project(PACKAGE | {"app/a.py": "", "app/z.py": "", "app/jobs.py": before})
    assert fixed()[0].get("app/jobs.py") == after


def test_isort_settings_are_followed(project, fixed):
    settings = (
        '[tool.isort]\nforce_grid_wrap = 2\nimport_heading_stdlib = "Standard"\n'
        'import_heading_firstparty = "Ours"\n'
    )
    source = "# Standard\nimport time\n\n# Ours\nfrom app import a\n\nx = time.time()\n"
    project(PACKAGE | {"pyproject.toml": settings, "app/a.py": "", "app/jobs.py": source})
    assert fixed()[0]["app/jobs.py"] == (
        "# Ours\nfrom app import (\n    a,\n    clock,\n)\n\nx = clock.timestamp()\n"
    )


@pytest.mark.parametrize(
    "user",
    ["from app.jobs import time\n", "from .jobs import *\n", "from app import jobs\njobs.time\n"],
)
def test_an_import_that_another_file_takes_stays(project, fixed, user):
    project(PACKAGE | {"app/jobs.py": STAMP, "app/other.py": user})
    assert fixed()[0]["app/jobs.py"] == f"import time\n\n{MOVED}"


def test_an_attribute_of_a_namesake_does_not_keep_an_import(project, fixed):
    project(PACKAGE | {"app/jobs.py": STAMP, "app/other.py": "def f(jobs):\n    jobs.time\n"})
    assert fixed()[0]["app/jobs.py"] == MOVED


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("datetime.now(timezone.utc)", "clock.utc()"),
        ("datetime.now(tz=UTC)", "clock.utc()"),
        ("datetime.now(zone)", "clock.at(zone)"),
        ("datetime.now(tz=zone)", "clock.now_(tz=zone)"),
        ("datetime.now()", "clock.now_()"),
        ("datetime.now(\n    UTC,  # always\n)", "clock.at(\n    UTC,  # always\n)"),
    ],
)
def test_a_function_that_is_there_is_used_only_for_the_same_call(project, fixed, call, expected):
    provider = (
        "from datetime import UTC, datetime\n\n\n"
        'def utc():\n    """Now."""\n    return datetime.now(UTC)\n\n\n'
        "def at(where=UTC):\n    return datetime.now(where)\n\n\n"
        "def now():\n    return datetime.now().date()\n"
    )
    source = f"from datetime import UTC, datetime, timezone\n\nzone = eval('None')\nx = {call}\n"
    project(PACKAGE | {"app/clock.py": provider, "app/jobs.py": source})
    show = ("-c", "from app.jobs import x; print(type(x), x.tzinfo)")
    before = python(*show)
    assert fixed()[0]["app/jobs.py"].endswith(f"x = {expected}\n")
    assert python(*show) == before


def test_a_function_that_is_already_imported_is_called_by_that_name(project, fixed):
    provider = "import time\n\n\ndef now():\n    return time.time()\n"
    source = "import time\n\nfrom app.clock import now\n\nx = now() - time.time()\n"
    project(PACKAGE | {"app/clock.py": provider, "app/jobs.py": source})
    assert fixed()[0] == {"app/jobs.py": "from app.clock import now\n\nx = now() - now()\n"}


@pytest.mark.parametrize(
    ("setting", "signature"),
    [(">=3.12", "def choice[T](seq: Sequence[T]) -> T:"), (">=3.9", "def choice(seq: Sequence[_T")],
)
def test_a_generic_function_is_written_for_the_oldest_python(project, fixed, setting, signature):
    source = "import random\n\nx = random.choice('ab') + random.choice('cd')\n"
    settings = f'[project]\nrequires-python = "{setting}"\n'
    project(PACKAGE | {"app/jobs.py": source, "pyproject.toml": settings}, random="app/rand.py")
    changed, summary = fixed()
    assert "".join(changed.values()).count(signature) == 1 and "left 0" in summary


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"app/jobs.py": "import time\nx = f'{time.time()=}'\n"}, "prints the call's own text"),
        (
            {"app/jobs.py": "import time\nnow = time.time\nnow()\n"},
            "the name that an import gave it",
        ),
        (
            {"app/jobs.py": "try:\n    import time\nexcept E:\n    time = None\ntime.time()\n"},
            "the name that an import gave it",
        ),
        (
            {"app/jobs.py": "from datetime import *\ndate.today()\n"},
            "the name that an import gave it",
        ),
        ({"app/jobs.py": "import datetime\ndatetime.datetime.now(*a)\n"}, "unpacked"),
        ({"app/jobs.py": "import time\ntime.ctime()\n"}, "no function is known"),
        ({"app/jobs.py": "def f():\n    import arrow\n    arrow.utcnow()\n"}, "inside a function"),
        ({"app/jobs.py": "import time\ndef f(t=time.time()): ...\n"}, "frozen default"),
        ({"app/jobs.py": f"# @generated\n{STAMP}"}, "is generated"),
        ({"app/jobs.py": STAMP, "app/clock.py": "from app import jobs\n"}, "circular"),
        (
            {
                "app/jobs.py": STAMP,
                "app/clock.py": "from . import a\n",
                "app/a.py": "import app.jobs\n",
            },
            "circular",
        ),
        ({"app/jobs.py": STAMP, "tests/test_a.py": 'patch("app.jobs.time")\n'}, "patches `time`"),
        ({"app/jobs.py": STAMP, "tests/test_a.py": 'm.setattr(jobs, "time", 1)\n'}, "patches"),
        (
            {"app/jobs.py": STAMP, "ruff.toml": 'line-length = 20\nlint.select = ["E"]\n'},
            "too long",
        ),
        (
            {"app/seed.py": "import arrow\narrow.utcnow()\n", "portlint.toml": 'dev = ["seed.py"]'},
            "may lack the package",
        ),
        ({"scripts/once.py": STAMP}, "unable to import"),
        ({"app/once.py": f"{STAMP}if __name__ == '__main__': ...\n"}, "unable to import"),
        ({"app/jobs.py": f"from .a import *\n{STAMP}", "app/a.py": "clock = 1\n"}, "star import"),
        (
            {"main.py": STAMP, "Dockerfile": "FROM python\nCOPY main.py .\nCMD python main.py\n"},
            "an image has the file",
        ),
    ],
)
def test_what_is_left(project, fixed, files, reason):
    project(PACKAGE | files)
    changed, summary = fixed()
    assert (changed, "left 1\n" in summary, reason in summary) == ({}, True, True), summary


def test_an_image_that_copies_the_folder_will_have_the_new_provider(project, fixed):
    dockerfile = "FROM python\nCOPY app app\nCMD python -m app.jobs\n"
    project(PACKAGE | {"app/jobs.py": STAMP, "Dockerfile": dockerfile})
    assert fixed()[0]["app/jobs.py"] == MOVED


def test_a_script_uses_the_provider_that_it_can_import(project, fixed):
    script = f"{STAMP}if __name__ == '__main__':\n    print(type(x))\n"
    project(PACKAGE | {"app/jobs.py": STAMP, "tools/a.py": script}, "app/clock.py tools/clock.py")
    changed, _ = fixed()
    assert (changed["app/jobs.py"], changed["tools/a.py"][:13]) == (MOVED, "import clock\n")
    assert python("tools/a.py") == "<class 'float'>\n"


def test_a_script_that_is_also_imported_by_its_folder_is_left(project, fixed):
    script = f"{STAMP}if __name__ == '__main__': ...\n"
    project({"tools/a.py": script, "main.py": "from tools import a\n"}, "tools/clock.py")
    assert fixed()[0] == {}


def test_the_import_follows_the_code_that_prepares_for_it(project, fixed):
    head = 'import sys\nimport time\n\nsys.path.insert(0, ".")\n\n'
    script = f"{head}from app.a import b  # noqa: E402\n\ntime.sleep(0 * time.time())\n"
    project(PACKAGE | {"app/a.py": "b = 1\n", "tools/a.py": script})
    assert fixed()[0]["tools/a.py"].startswith(f"{head}from app import clock  # noqa: E402\n")
    python("tools/a.py")


def test_a_package_with_no_init_is_named_as_its_importers_name_it(project, fixed):
    project({"src/app/jobs.py": STAMP, "src/main.py": "import app.jobs\n"}, "src/app/clock.py")
    assert fixed()[0]["src/app/jobs.py"] == MOVED


def test_a_package_may_import_the_file_that_needs_its_provider(project, fixed):
    project({"app/__init__.py": "from app import jobs\n", "app/jobs.py": STAMP})
    assert fixed()[0]["app/jobs.py"] == MOVED
    python("-c", "import app.clock")


def test_two_providers_do_not_come_to_import_each_other(project, fixed):
    both = "import random\nimport time\n\nx = random.random(), time.time()\n"
    project(
        PACKAGE | {"app/a.py": both, "app/clock.py": both, "app/dice.py": both},
        random="app/dice.py",
    )
    assert "moved 3 calls, changing 3 files; left 1\n" in fixed()[1]
    python("-c", "import app.dice, app.clock, app.a")


def test_every_function_that_can_be_added_is_typed_tidy_and_gives_the_same(scratch, project, fixed):
    rows = tomllib.loads(files("portlint.commands.fix").joinpath("functions.toml").read_text())
    names = [n for n in rows["python"] if n.partition(".")[0] in sys.stdlib_module_names]
    given = {
        "strftime": "'%Y'", "urandom": "4", "uniform": "1, 2", "randint": "1, b=9",
        "randrange": "5", "getrandbits": "8", "choice": "[7]", "choices": "[1, 2], k=3",
        "sample": "'abc', 2", "shuffle": "[1, 2]", "randbelow": "1", "token_hex": "4",
    }  # fmt: skip
    calls = [f"{name}({given.get(name.rpartition('.')[2], '')})" for name in names]
    modules = "".join(f"import {m}\n" for m in sorted({n.partition(".")[0] for n in names}))
    lines = [f"print(type({call}))" for call in calls if "shuffle" not in call]
    lines += ["random.seed(1)", "random.shuffle([1, 2])"]
    lines += [
        f"print({c})" for c in calls if c.startswith("random.") and "sh" not in c and "Sys" not in c
    ]
    project(
        PACKAGE | {"app/jobs.py": modules + "\n" + "\n".join(lines) + "\n"}, random="app/dice.py"
    )
    before = python("-m", "app.jobs")
    assert "left 0\n" in fixed()[1]
    assert (scratch.check(), python("-m", "app.jobs")) == ((0, []), before)
    if find_spec("mypy") and find_spec("ruff"):
        python("-m", "mypy", "--strict", "app")
        python("-m", "ruff", "check", "--select", "E,F,I,UP,B", "app")
        python("-m", "ruff", "format", "--diff", "app/clock.py", "app/dice.py")


@pytest.mark.parametrize("has_script", [True, False])
def test_a_new_provider_hides_no_standard_module_from_a_script(project, fixed, has_script):
    files = PACKAGE | {"app/jobs.py": "import random\n\nrandom.random()\n"}
    files["app/manage.py"] = "#!/usr/bin/env python\n" * has_script
    project(files, random="app/random.py")
    changed, summary = fixed()
    assert (not changed, "would hide Python's `random`" in summary) == (has_script, has_script)
