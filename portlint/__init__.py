"""Hold a service's assumptions about its machine against its runtime contract."""

# This module imports nothing, not even `typing`: under `python -m portlint` it runs while the
# project's own files can still shadow the standard library. Names are loaded on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from portlint.commands.check.entry import check, scan
    from portlint.model.errors import PortlintError
    from portlint.model.records import Finding
    from portlint.model.results import Diagnostic, ProjectReport, Report

__all__ = ["Diagnostic", "Finding", "PortlintError", "ProjectReport", "Report", "check", "scan"]

_HOMES = {
    "Diagnostic": "model.results",
    "Finding": "model.records",
    "PortlintError": "model.errors",
    "ProjectReport": "model.results",
    "Report": "model.results",
    "check": "commands.check.entry",
    "scan": "commands.check.entry",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'portlint' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"portlint.{_HOMES[name]}"), name)
