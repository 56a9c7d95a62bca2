"""Reads of one variable that disagree about its default."""

import re
from collections.abc import Iterator
from itertools import combinations
from posixpath import split

from portlint.api import Finding, Problem, Step, Survey, is_off_word, is_switch_word, project_rule

from ..deploy.scope import served_reads
from ..deploy.wording import place

_MOST_READS = 50
_SAME_SCREEN = 10
"""Whoever wrote two defaults so few lines apart saw both."""
_OF_EACH_PROGRAM = ("PORT", "HOST")
_NO_REAL_DEFAULT = re.compile(r"(?i)\*|^[(<].*[)>]$|^(?:not[ _]set|unset|unknown|none|n/a)$")
"""One that is not known, or that is only there to be shown."""
_VARIANT = re.compile(r"(?:^|[._-])(?:dev|development|prod|production|local|staging|test|docker)\b")


@project_rule("env.conflict", severity="warning")
def conflict(survey: Survey) -> Iterator[Problem]:
    """One variable has different defaults, on paths that one process can both take.

    Where it is not set, the parts of the service disagree about its value. Read it in one place.
    Settings files that stand in for each other may differ, and so may separate programs, and two
    reads in one file that stand close together, or each under a condition. So may two classes.
    """
    for name, reads in served_reads(survey).items():
        known = [each for each in reads if not _NO_REAL_DEFAULT.search(each.default or "*")]
        if not all(is_switch_word(each.default or "") for each in known):
            # Beside a real default, `False` only asks whether the variable is set.
            known = [each for each in known if _meaning(each) != "0" or each.default == "0"]
        pairs = combinations(known[:_MOST_READS], 2)
        for first, other in pairs if not name.endswith("SETTINGS_MODULE") else ():
            if _meaning(first) != _meaning(other) and _may_both_run(first, other, survey):
                yield Problem(
                    f"`{name}` has another default at {place(first.site)}, "
                    "so the two reads disagree when it is not set",
                    "read it in one place, or give both the same default",
                    site=other.site,
                    kind="env",
                    value=name,
                    trace=(*other.trace, Step(first.site, "the other read")),
                )
                break


def _meaning(read: Finding) -> str:
    """`True`, `"true"` and `"1"` say the same, as do `5` and `"5.0"`."""
    text = (read.default or "").lower().rstrip("/")
    if is_switch_word(text):
        return "0" if is_off_word(text) or text in ("n", "f", "disabled") else "1"
    return re.sub(r"^(\d+)\.0*$", r"\1", text)


def _may_both_run(first: Finding, other: Finding, survey: Survey) -> bool:
    files = {first.site.file, other.site.file}
    if "member" in first.traits and "member" in other.traits:
        return False
    if len(files) == 1:
        is_in_sight = abs(first.site.line - other.site.line) < _SAME_SCREEN
        return not is_in_sight and not ("branch" in first.traits and "branch" in other.traits)
    folders, names = zip(*map(split, files), strict=True)
    is_settings = folders[0].endswith("settings") or any(map(_VARIANT.search, names))
    if folders[0] == folders[1] and is_settings:
        return False
    loaded = [files & {*each} for each in survey.reach.loads.values()]
    are_apart = set().union(*loaded) == files or first.value in _OF_EACH_PROGRAM
    return files in loaded or not are_apart
