"""The cache replays each unit whose inputs are the same, and the result is that of a fresh run."""

import json

import pytest

from portlint.analysis.discover.examiner import Examiner
from portlint.testing import find

FILES = {
    "env.py": "import os\ndef setting(name): return os.getenv(name)\n",
    "names.py": "KEYS = ['A']\nclass Source:\n    name = 'BASE'\n",
    "web.py": "from env import setting\nfrom names import KEYS\nfor key in KEYS: setting(key)\n",
    "sources.py": "import os\nfrom names import Source\ndef f(s: Source): os.getenv(s.name)\n",
    "jobs.py": "import os, later\nos.getenv('JOBS')\nos.getenv(later.NAME)\n",
    "idle.py": "def idle(): pass\n",
    "app.js": "import { NAME } from '#names';\nprocess.env[NAME];\n",
    "one.js": "export const NAME = 'ONE';\n",
    "two.js": "export const NAME = 'TWO';\n",
    "package.json": json.dumps({"imports": {"#names": "./one.js"}}),
}
CHANGES = {
    "a function that nothing needs": ({"idle.py": "def idle(): return 1\n"}, set()),
    "a new read": ({"idle.py": "import os\nos.getenv('NEW')\n"}, {"idle.py"}),
    "a constant": ({"one.js": "export const NAME = 'NEW';\n"}, {"one.js", "app.js"}),
    "a wrapper": (
        {"env.py": FILES["env.py"].replace("(name)\n", "('X_' + name)\n")},
        {"env.py", "web.py"},
    ),
    "a new caller": ({"new.py": "from env import setting\nsetting('NEW')\n"}, {"new.py"}),
    "a new change to a list": (
        {"new.py": "from names import KEYS\nKEYS.append('NEW')\n"},
        {"web.py"},
    ),
    "a new subclass": (
        {"new.py": "from names import Source\nclass Heir(Source):\n    name = 'NEW'\n"},
        {"sources.py"},
    ),
    "a module that was missing": ({"later.py": "NAME = 'NEW'\n"}, {"jobs.py"}),
    "a deleted caller": ({"web.py": None}, set()),
    "a renamed file": ({"jobs.py": None, "tasks.py": FILES["jobs.py"]}, {"tasks.py"}),
    "an alias in package.json": (
        {"package.json": FILES["package.json"].replace("one", "two")},
        None,
    ),
}


@pytest.fixture
def examined(monkeypatch):
    """The files in which a unit has been examined, and not replayed."""
    paths, examine = set(), Examiner.examine_unit

    def noted(examiner, code):
        paths.add(code.file.path)
        examine(examiner, code)

    monkeypatch.setattr(Examiner, "examine_unit", noted)
    return paths


@pytest.mark.parametrize(("change", "expected"), CHANGES.values(), ids=CHANGES)
def test_only_what_a_change_concerns_is_examined_again(change, expected, examined, tmp_path):
    changed = {path: text for path, text in (FILES | change).items() if text is not None}
    before, fresh = find(FILES, cache_dir=tmp_path), find(changed)
    everything = set(examined)
    examined.clear()
    assert find(changed, cache_dir=tmp_path) == fresh
    assert examined == (everything if expected is None else expected)
    assert (fresh.findings == before.findings) == ("idle.py" in change and not expected)


def test_a_fact_that_arrives_in_a_later_round_restarts_its_readers(tmp_path):
    chain = {
        f"m{n}.py": f"from m{n + 1} import f{n + 1}\ndef f{n}(x): f{n + 1}(x)\n" for n in range(4)
    }
    files = chain | {
        "app.py": "import os\nfrom m0 import f0\ndef main():\n    os.getenv('A')\n    f0('B')\n",
        "m4.py": "def f4(x): pass\n",
    }
    for last in ("def f4(x): pass\n", "import os\ndef f4(x): os.getenv(x)\n", "def f4(x): x\n"):
        files["m4.py"] = last
        assert find(files, cache_dir=tmp_path) == find(files)


def test_a_damaged_cache_costs_only_time(tmp_path):
    find(FILES, cache_dir=tmp_path)
    for entry in tmp_path.iterdir():
        entry.write_bytes(entry.read_bytes()[:-3] + b"xyz")
    changed = FILES | {"idle.py": "import os\nos.getenv('NEW')\n"}
    assert find(changed, cache_dir=tmp_path) == find(changed)


def test_a_mention_in_a_file_that_is_not_source_is_seen_after_it_changes(scratch):
    scratch.write("main.py", "print()\n")
    scratch.write("scripts/job.py", "import os\nos.getenv('JOB')\n")
    for table, is_dev in (("", True), ("* * * * * python scripts/job.py\n", False), ("#\n", True)):
        scratch.write("cron.txt", table)
        (found,) = json.loads(scratch.run("scan", "--format", "json").out)["findings"]
        assert found.get("dev", False) is is_dev
