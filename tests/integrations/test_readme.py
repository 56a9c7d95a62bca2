"""The README shows real output, and leads to every page."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL)[1]


def test_the_sample_is_what_check_prints(scratch, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    shutil.copytree(ROOT / "docs" / "example", scratch.folder, dirs_exist_ok=True)
    scratch.write("notes/config.py", block("python"))
    status, out, _ = scratch.run("check")
    assert (status, out[: len(block("text"))]) == (1, block("text"))


def test_the_table_lists_every_page():
    listed = set(re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", README, re.MULTILINE))
    assert {page.name for page in (ROOT / "docs").glob("*.md")} - listed == set()
