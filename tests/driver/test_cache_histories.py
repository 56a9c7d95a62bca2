"""Whatever happens to a project between two runs, the cache does not show in the report."""

import json
import os
import random

import pytest

VALUES = ("ALPHA", "BRAVO", "DELTA")
"""What NAME stands for below. They have one length, so that an edit may keep a file's size."""
PYTHON_PATHS = ("app.py", "config.py", "helpers.py", "pkg/config.py", "tests/config.py")
PYTHON = (
    'KEY = "NAME"\n',
    'import os\nKEY = "NAME"\ndef read(name):\n    return os.getenv(name)\n',
    'import os\ndef read(name):\n    return open(name + "NAME", "w")\n',
    "import os\nfrom config import KEY\nos.environ[KEY]\n",
    "import os\nfrom tests.config import KEY\nos.environ[KEY]\n",
    "import os\nfrom pkg.config import *\nos.environ[KEY]\n",
    'from helpers import read\nread("NAME")\n',
    'import vault\nvault.secret("NAME")\n',
    "import os\nos.getenv(input())  # portlint: assume env NAME -- typed in\n",
    'URL = "https://NAME.acme.io/"\n',
    "def broken(:\n",
)
JAVASCRIPT_PATHS = ("main.ts", "a/keys.ts", "b/keys.ts")
JAVASCRIPT = (
    'export const KEY = "NAME";\n',
    'import { KEY } from "keys";\nprocess.env[KEY];\n',
)
PLUGIN = """\
from portlint.api import Found, on_call
@on_call("vault.secret")
def secrets(call):
    yield Found("env", "env.static", "NAME")
"""
LANGUAGES = 'languages = ["python", "javascript"]\n'
SETTINGS = (
    LANGUAGES,
    'languages = ["python"]\n',
    LANGUAGES + 'extend-exclude = ["/helpers.py"]\n',
    LANGUAGES + 'extend-exclude = ["!tests/"]\n',
    LANGUAGES + 'plugins = [".plugin.py"]\n',
    LANGUAGES + '[severity]\n"env.*" = "off"\n',
    LANGUAGES + '[[call]]\nname = "vault.secret"\nenv = { value = "NAME" }\n',
)
CHOICES = {
    **dict.fromkeys(PYTHON_PATHS, PYTHON),
    **dict.fromkeys(JAVASCRIPT_PATHS, JAVASCRIPT),
    ".plugin.py": (PLUGIN,),
    "portlint.toml": SETTINGS,
    "runtime.contract.json": ("{}", '{"env": ["NAME"]}'),
    "tsconfig.json": [json.dumps({"compilerOptions": {"baseUrl": each}}) for each in "ab"],
}


def write(scratch, chance, path):
    text = chance.choice(CHOICES[path]).replace("NAME", chance.choice(VALUES))
    written = scratch.write(path, "\n" * chance.randrange(2) + text)
    os.utime(written, (0, 0))  # A cache that trusted times would be caught.


def change(scratch, chance):
    family = chance.choice([PYTHON_PATHS, JAVASCRIPT_PATHS])
    source, target = (scratch.folder / name for name in chance.sample(family, 2))
    action = chance.choice(["write", "write", "settings", "rename", "delete"])
    if action == "settings":
        write(scratch, chance, "portlint.toml")
    elif action == "write" or not source.exists():
        write(scratch, chance, chance.choice(list(CHOICES)))
    elif action == "rename":
        source.replace(target)
    else:
        source.unlink()


@pytest.mark.parametrize("seed", range(6))
def test_a_cached_run_reports_what_an_uncached_one_does(scratch, seed):
    chance, reports = random.Random(seed), set()
    scratch.write("uses_vault.py", 'import vault\nvault.secret("KEY")\n')
    for path in CHOICES:
        write(scratch, chance, path)
    for step in range(30):
        change(scratch, chance)
        expected = scratch.run("check", "--format", "json", "--no-cache")
        assert expected.out, expected.err
        assert scratch.run("check", "--format", "json") == expected, f"step {step}"
        reports.add(expected.out)
    assert len(reports) > 5


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("tests/keys.py", "ALPHA", "BRAVO", "BRAVO"),
        ("tsconfig.json", '"a"', '"b"', "IN_B"),
        (".plugin.py", "DELTA", "GAMMA", "GAMMA"),
    ],
)
def test_an_edit_outside_the_listed_source_is_seen(scratch, path, old, new, expected):
    scratch.contract()
    scratch.code("import vault", "from tests.keys import KEY", "os.getenv(KEY)", "vault.secret()")
    scratch.write("tests/keys.py", 'KEY = "ALPHA"\n')
    scratch.write("main.ts", JAVASCRIPT[1])
    scratch.write("a/keys.ts", 'export const KEY = "IN_A";\n')
    scratch.write("b/keys.ts", 'export const KEY = "IN_B";\n')
    scratch.write("tsconfig.json", CHOICES["tsconfig.json"][0])
    scratch.write(".plugin.py", PLUGIN.replace("NAME", "DELTA"))
    scratch.write("portlint.toml", LANGUAGES + 'plugins = [".plugin.py"]\n')
    assert f"error env.static {expected}" not in scratch.check()[1]
    scratch.write(path, (scratch.folder / path).read_text().replace(old, new))
    assert f"error env.static {expected}" in scratch.check()[1]
