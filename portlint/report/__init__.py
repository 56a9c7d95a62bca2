"""Renders reports. Each format is a module, imported only when it is asked for."""

from importlib import import_module
from typing import Literal

from portlint.model.results import Report

View = Literal["check", "scan", "why", "unresolved"]
Detail = Literal["quiet", "brief", "all"]
"""How much of a check the text report prints."""

CHECK_FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "markdown")
SCAN_FORMATS = ("text", "json")


def render(report: Report, format: str, view: View = "check", detail: Detail = "brief") -> str:
    """The report as text with no colour. `scan` and `why` list findings, `check` diagnostics."""
    module = import_module(f"portlint.report.{format}")
    options = {"text": (view, detail), "json": (view,), "github": (detail,)}.get(format, ())
    return str(module.render(report, *options))
