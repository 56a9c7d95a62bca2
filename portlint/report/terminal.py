"""Fits the text report to a terminal. Only colour needs rich, so only colour imports it."""

import os
import shutil
from collections.abc import Iterable
from typing import TextIO

from portlint.model.results import Report
from portlint.report import Detail, View, text
from portlint.report.layout import Line, plain


def render(report: Report, view: View, stream: TextIO | None, detail: Detail = "brief") -> str:
    """The text report as `stream` can show it: wrapped and in colour if it is a terminal."""
    is_terminal = stream is not None and stream.isatty()
    width = shutil.get_terminal_size().columns if is_terminal else None
    lines = text.lines(report, view, width, detail)
    return _paint(lines) if _wants_colour(is_terminal) else plain(lines)


def _wants_colour(is_terminal: bool) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return True
    return is_terminal and os.environ.get("TERM") != "dumb"


def _paint(lines: Iterable[Line]) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    # Styles are applied to finished spans, so rich never reads the project's text as markup.
    def painted(text: str, style: str) -> str:
        return Style.parse(style).render(text, color_system=ColorSystem.STANDARD)

    return plain([span._replace(text=painted(*span)) for span in line] for line in lines)
