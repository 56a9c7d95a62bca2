"""The review for scripts. Keys may be added, but never changed."""

from portlint.commands.diff.records import Review
from portlint.model.secrecy import redact_urls
from portlint.project import relative
from portlint.report.safe import dump_json


def render(review: Review) -> str:
    size = {
        kind: {"before": before._asdict(), "after": after._asdict()}
        for kind, (before, after) in review.sizes.items()
    }
    changes = [
        {
            "kind": change.kind,
            "value": redact_urls(change.value),
            "verdict": change.verdict,
            "sites": [place._asdict() for place in change.places],
            "detail": redact_urls(change.detail),
            "project": relative(change.project, "."),
        }
        for change in review.changes
    ]
    return dump_json(
        {
            "version": 1,
            "complete": review.is_complete,
            "size": {**size, "lines": review.lines._asdict()},
            "changes": changes,
            "remarks": [redact_urls(remark) for remark in review.remarks],
        }
    )
