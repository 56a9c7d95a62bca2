"""Renders reports. Each format is a module, imported only when it is asked for."""

from importlib import import_module
from typing import Literal

from portlint.model.results import Report

View = Literal["check", "scan", "why"]

CHECK_FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "markdown")
SCAN_FORMATS = ("text", "json")


def render(report: Report, format: str, view: View = "check") -> str:
    """The report as text with no colour. `scan` and `why` list findings, `check` diagnostics."""
    module = import_module(f"portlint.report.{format}")
    if format in SCAN_FORMATS:
        return str(module.render(report, view))
    return str(module.render(report))
