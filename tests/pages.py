"""Reads the README and the pages under docs/, for the tests that keep them true."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [
    "README.md",
    *(path.relative_to(ROOT).as_posix() for path in sorted((ROOT / "docs").rglob("*.md"))),
]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def snippets(page, language):
    """The page's fenced blocks in one language, in order."""
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def named_files(page):
    """The blocks whose first line is a comment that names a file, by that name."""
    return dict(re.findall(r"^```\w+\n# (\S+)\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL))
