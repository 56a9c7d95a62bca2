"""The review for scripts. Keys may be added, but never changed."""

from portlint.commands.confine.needs import Variable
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
            "variable": change.variable and _variable(change.variable),
            "direct_calls": change.direct_calls
            and dict(zip(("before", "after"), change.direct_calls, strict=True)),
        }
        for change in review.changes
    ]
    return dump_json(
        {
            "version": 1,
            "complete": review.is_complete,
            "size": {**size, "lines": review.lines._asdict()},
            "changes": changes,
            "remarks": [redact_urls(remark.text) for remark in review.remarks],
            "deployment": [redact_urls(text) for text in review.deployment],
            "unread": review.unread,
        }
    )


def _variable(variable: Variable) -> dict[str, object]:
    return {
        "type": variable.type,
        "defaults": () if variable.secret else variable.defaults,
        "required": variable.required,
        "required_if": variable.required_if,
        "secret": variable.secret,
    }
