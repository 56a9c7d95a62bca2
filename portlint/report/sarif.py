"""SARIF 2.1.0, one run a project, shaped for GitHub code scanning and the VS Code viewer.

It quotes no source, and leaves `primaryLocationLineHash` to GitHub's upload action.
"""

import os
import re
from collections.abc import Iterator
from urllib.parse import quote

from portlint.model.records import Site
from portlint.model.results import Diagnostic, Fix, ProjectReport, Report, RuleInfo
from portlint.model.secrecy import redact_urls
from portlint.report.fingerprints import fingerprinted
from portlint.report.paths import from_repository
from portlint.report.safe import dump_json, printable
from portlint.report.sources import Sources
from portlint.report.wording import CAUSES
from portlint.version import VERSION

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# A placeholder until the project has a public address: SARIF validators ask for one.
_HOME = "https://git.example.invalid/portlint"  # portlint: allow net.literal -- a link for readers
_LONGEST_DESCRIPTION = 1024
_MOST_RUNS, _MOST_RESULTS, _MOST_SHOWN = 20, 25_000, 5_000

_Object = dict[str, object]


def render(report: Report) -> str:
    runs = [_Run(report, project).build() for project in report.projects]
    return dump_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": runs})


def over_limits(report: Report) -> Iterator[str]:
    """What GitHub code scanning would reject, or leave out."""
    if len(report.projects) > _MOST_RUNS:
        yield f"GitHub rejects SARIF with over {_MOST_RUNS} projects; check them in several jobs"
    most = max((len(project.diagnostics) for project in report.projects), default=0)
    if most > _MOST_SHOWN:
        fate = "rejects SARIF with over" if most > _MOST_RESULTS else "shows only"
        limit = _MOST_RESULTS if most > _MOST_RESULTS else _MOST_SHOWN
        yield f"GitHub {fate} {limit:,} results for a project, and one has {most:,}; try --since"


class _Run:
    def __init__(self, report: Report, project: ProjectReport) -> None:
        self._report = report
        self._project = project
        self._sources = Sources(project)
        self._rules = sorted({*report.rules, *(item.rule for item in project.diagnostics)})

    def build(self) -> _Object:
        folder = from_repository(self._report, self._project)
        rules = [
            _rule(self._report.rules.get(id) or RuleInfo(id, "warning", id, id))
            for id in self._rules
        ]
        driver = {"name": "portlint", "semanticVersion": VERSION, "informationUri": _HOME}
        return {
            "tool": {"driver": {**driver, "rules": rules}},
            # GitHub keeps one upload for each category: the id up to its last slash.
            "automationDetails": {
                "id": "portlint/" if folder == "." else f"portlint/{printable(folder)}/"
            },
            "columnKind": "utf16CodeUnits",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "invocations": [self._invocation()],
            "results": [self._result(*pair) for pair in fingerprinted(self._report, self._project)],
        }

    def _invocation(self) -> _Object:
        failures = [
            {"level": "error", "message": _message(item.why), "locations": [self._at(item.site)]}
            for item in self._project.diagnostics
            if item.rule == "source.unreadable" and item.severity == "error"
        ]
        remarks = [{"level": "note", "message": _message(text)} for text in self._project.remarks]
        return {
            "executionSuccessful": not failures,
            "toolExecutionNotifications": failures + remarks,
        }

    def _result(self, item: Diagnostic, fingerprint: str) -> _Object:
        properties: _Object = {"kind": item.kind, "value": redact_urls(item.value)}
        result: _Object = {
            "ruleId": item.rule,
            "ruleIndex": self._rules.index(item.rule),
            "level": item.severity,
            "message": _message(f"{item.why}. Help: {item.help}" if item.help else item.why),
            "locations": [self._at(item.site)],
            "partialFingerprints": {"portlint/v1": fingerprint},
            "properties": properties,
        }
        if cause := item.cause:
            file = from_repository(self._report, self._project, cause.site.file)
            properties["cause"] = {"kind": cause.kind, "file": file, "line": cause.site.line}
            related = self._at(cause.site) | {"id": 1, "message": _message(CAUSES[cause.kind])}
            result["relatedLocations"] = [related]
        if item.accepted and item.severity == "note":
            reason = 'accepted under "unresolved" in the contract'
            result["suppressions"] = [{"kind": "external", "justification": reason}]
        if item.trace:
            stops = [
                {"location": self._at(site) | {"message": _message(note)}}
                for site, note in ((item.site, item.why), *item.trace)
            ]
            result["codeFlows"] = [{"threadFlows": [{"locations": stops}]}]
        # A masked fix would damage the contract, so one that repeats a password is left out.
        if item.fix and all(redact_urls(text) == text for _, text in item.fix.edits):
            result["fixes"] = [self._fix(item.fix)]
        return result

    def _fix(self, fix: Fix) -> _Object:
        by_file: dict[str, list[_Object]] = {}
        # SARIF applies replacements in turn: last first, so that none shifts the next.
        for site, text in sorted(fix.edits, reverse=True):
            by_file.setdefault(site.file, []).append(
                {"deletedRegion": self._region(site), "insertedContent": {"text": text}}
            )
        return {
            "description": _message(fix.title),
            "artifactChanges": [
                {"artifactLocation": self._artifact(file), "replacements": replacements}
                for file, replacements in by_file.items()
            ],
        }

    def _at(self, site: Site) -> _Object:
        place = {"artifactLocation": self._artifact(site.file), "region": self._region(site)}
        return {"physicalLocation": place}

    def _artifact(self, file: str) -> _Object:
        return {"uri": quote(os.fsencode(from_repository(self._report, self._project, file)))}

    def _region(self, site: Site) -> _Object:
        return {
            "startLine": site.line,
            "startColumn": self._utf16_column(site.file, site.line, site.column),
            "endLine": site.end_line,
            "endColumn": self._utf16_column(site.file, site.end_line, site.end_column),
        }

    def _utf16_column(self, file: str, line: int, column: int) -> int:
        before = self._sources.raw(file, line)[: column - 1]
        return column if before.isascii() else column + sum(char > "\uffff" for char in before)


def _rule(rule: RuleInfo) -> _Object:
    explanation = rule.explanation.strip() or rule.summary
    opening = " ".join(explanation.split("\n\n")[0].split())
    return {
        "id": rule.id,
        "name": "".join(word.capitalize() for word in re.split(r"[\W_]", rule.id)),
        "shortDescription": {"text": _plain(rule.summary)[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": _plain(opening)[:_LONGEST_DESCRIPTION]},
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": (
            {"enabled": False} if rule.severity == "off" else {"level": rule.severity}
        ),
        "properties": {"tags": ["portability"]},
    }


def _message(text: str) -> _Object:
    # `[text](target)` is a link in a SARIF message, unless its brackets are escaped.
    sentence = _plain(text)
    if "](" in sentence:
        sentence = re.sub(r"[\\\[\]]", r"\\\g<0>", sentence)
    return {"text": sentence if sentence.endswith((".", "?")) else f"{sentence}."}


def _plain(text: str) -> str:
    """Viewers drop backticks and disagree about doubled braces, so do without both if possible."""
    text = re.sub(r"\$\{(\w+)\}(?!\w)", r"$\1", printable(text)).replace("`", "'")
    return text.replace("{", "{{").replace("}", "}}")
