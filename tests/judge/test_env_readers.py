"""The `env-readers` setting, and the rule `env.scattered`."""

import pytest

READ = 'import os\nos.getenv("A")\n'
HELPER = "import os\ndef get(name): return os.getenv(name)\n"
SETTINGS = "from pydantic_settings import BaseSettings\nclass S(BaseSettings):\n    a: str\n"


def scattered(scratch, files, readers='["config.*"]'):
    for name, text in files.items():
        scratch.write(name, text)
    scratch.contract()
    scratch.write("portlint.toml", f"env-readers = {readers}\n" if readers else "")
    return [each for each in scratch.check()[1] if "env.scattered" in each]


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": READ},
        {"app.js": "console.log(process.env.A)\n"},
        {"app.js": "const { A } = process.env\n"},
        {"app.py": "import os, config\nos.environ[config.KEY]\n", "config.py": 'KEY = "A"\n'},
        {"app.py": 'import util\nutil.get("A")\n', "util.py": HELPER},
        {"app.py": SETTINGS},
    ],
)
def test_a_read_elsewhere_is_an_error(scratch, files):
    assert scattered(scratch, files) == ["error env.scattered A"]


@pytest.mark.parametrize(
    "files",
    [
        {"config.py": READ},
        {"wsgi.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "config")\n'},
        {"app.py": SETTINGS, "config.py": "import app\napp.S()\n"},
        {"app.py": 'import config\nconfig.get("A")\n', "config.py": HELPER},
        {"config.py": 'import util\nutil.get("A")\n', "util.py": HELPER},
        {"config.py": SETTINGS, "app.py": "import config\nconfig.S().a\n"},
        {"app.py": "import openai\nopenai.OpenAI()\n"},
        {"app.py": 'import os\nos.environ["HOME"]\n'},
        {"app.py": "import os, subprocess\nsubprocess.run(['ls'], env={**os.environ})\n"},
        {
            "app.py": "",
            "start.sh": "#!/bin/sh\necho ${A:?}\npython app.py\n",
            "Dockerfile": 'FROM python\nCOPY . .\nCMD ["./start.sh"]\n',
        },
    ],
)
def test_what_is_fine(scratch, files):
    assert scattered(scratch, files) == []


def test_dev_code_is_left_out(scratch):
    assert scattered(scratch, {"seed.py": READ}, '[]\ndev = ["seed.py"]') == []


def test_it_needs_the_setting_and_an_empty_list_allows_no_file(scratch):
    assert scattered(scratch, {"config.py": READ}, None) == []
    assert scattered(scratch, {"config.py": READ}, "[]") == ["error env.scattered A"]
