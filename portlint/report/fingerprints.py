"""Identifies a diagnostic across commits, so that a moved line is not a new alert."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from portlint.model.results import Diagnostic, ProjectReport, Report
from portlint.model.secrecy import redact_urls
from portlint.report.paths import from_repository


def fingerprinted(report: Report, project: ProjectReport) -> Iterator[tuple[Diagnostic, str]]:
    """Each diagnostic with a hash of its project, file, rule, value and occurrence number."""
    folder = from_repository(report, project)
    seen: Counter[tuple[str, ...]] = Counter()
    for item in project.diagnostics:
        key = (folder, item.site.file, item.rule, item.kind, redact_urls(item.value))
        seen[key] += 1
        yield item, hashlib.sha256(ascii((*key, seen[key])).encode()).hexdigest()[:32]
