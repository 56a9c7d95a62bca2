"""Hold a service's assumptions about its machine against its runtime contract."""

# This module imports nothing, not even `typing`: under `python -m portlint` it runs while the
# project's own files can still shadow the standard library. Names are loaded on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from portlint.errors import PortlintError
    from portlint.library.entry import check, scan
    from portlint.records import Finding
    from portlint.results import Diagnostic, ProjectReport, Report

__all__ = ["Diagnostic", "Finding", "PortlintError", "ProjectReport", "Report", "check", "scan"]

_HOMES = {
    "Diagnostic": "results",
    "Finding": "records",
    "PortlintError": "errors",
    "ProjectReport": "results",
    "Report": "results",
    "check": "library.entry",
    "scan": "library.entry",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'portlint' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"portlint.{_HOMES[name]}"), name)
