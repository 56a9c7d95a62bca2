"""A service with one need of every awkward sort."""

import pytest
import yaml

SOURCE = """\
import os, sqlite3, tempfile, urllib.request
os.environ["PORT"]
os.getenv("GREETING", "hello there")
os.getenv("API_TOKEN", "hunter2")
os.getenv("APP_MODE", "fast")
urllib.request.urlopen("https://api.shop.invalid/v1")
sqlite3.connect("data/app.db")
open("my logs/100%.log", "a")
open("out/report.txt", "w")
tempfile.mkdtemp()
"""
CONTRACT = {
    "env": [{"value": "PORT", "reason": "where | to\nlisten"}, "GREETING", "API_TOKEN", "APP_*"],
    "hosts": ["api.shop.invalid", "*.cdn.invalid", "10.1.2.3", "localhost", "cache"],
    "writes": ["./data/app.db", "./my logs/*.log", "./out/", "<tmp>/"],
}


@pytest.fixture
def service(scratch):
    scratch.write("app.py", SOURCE)
    scratch.contract(**CONTRACT)
    return scratch


@pytest.fixture
def export(scratch):
    def export(*args):
        outcome = scratch.run("export", *args)
        assert outcome.status == 0, outcome.err
        return outcome.out

    return export


@pytest.fixture
def locked(scratch, export):
    """The exported service after `init`, with its comments under `notes`."""

    def run(*args):
        if not (scratch.folder / "runtime.contract.json").exists():
            assert scratch.run("init").status == 0
        text = export("compose", *args)
        (service,) = yaml.safe_load(text)["services"].values()
        service["tmpfs"] = [each.removesuffix(":mode=1777") for each in service["tmpfs"]]
        notes = " ".join(line.lstrip("# ") for line in text.splitlines() if line.startswith("#"))
        return {"volumes": [], "notes": notes, **service}

    return run
