"""The samples in docs/gates.md do what the page says."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "gates.md"


def sample(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_card_passes(scratch):
    scratch.write("run-card.txt", sample("yaml"))
    assert scratch.run("gate", "envelope", "run-card.txt")[:2] == (0, "run-card.txt: passed\n")


def test_the_log_prints_what_is_shown(scratch):
    scratch.write("fixtures.jsonl", sample("jsonl"))
    command, shown = sample("console").split("\n", 1)
    assert scratch.run(*command.split()[2:])[:2] == (0, shown)
