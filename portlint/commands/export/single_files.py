"""Decides which files beside the code may be made empty before the program starts.

A file that is mounted alone has to exist first. A program that looks for its key or its state
before it writes one would take an empty file for its own.
"""

import re
from collections.abc import Iterator
from posixpath import basename

from portlint.commands.confine.needs import Needs, Write
from portlint.commands.confine.plan import Plan
from portlint.commands.export.caveats import Alarm

_BLIND_WRITE = re.compile(
    r"""\bopen\(.*\0\)*, *(?:mode=)?["'][wa][bt]?["']"""
    r"""|\0\)*\.(?:write_text\(|write_bytes\(|open\(["'][wa][bt]?["'])"""
    r"""|\b(?:write|append)File(?:Sync)?\([^;]*\0(?!.*\bflag\b)"""
)
"""Calls that do the same whether or not the file is there. `\\0` marks the end of its name."""


def files_to_supply(plan: Plan, needs: Needs) -> list[str]:
    """The files that are mounted alone and that the operator must bring."""
    alone = {each.path for each in plan.openings if not each.is_folder}
    writes = ((path, grant.write) for path, grant in plan.granted if path in alone)
    return sorted({path for path, write in writes if not _may_start_empty(path, write, needs)})


def close_alternatives(plan: Plan, needs: Needs) -> list[Alarm]:
    """Mounts no file that the operator must bring if the same line may write it elsewhere.

    The container would not start without a file that the service is unlikely ever to have.
    """
    supplied, alarms = files_to_supply(plan, needs), []
    elsewhere = {
        (place, basename(part.path)): part.path
        for part in (part for write in needs.writes for part in write.parts if supplied)
        if any(plan.allows(each) and each not in supplied for each in plan.places_of(part))
        for place in part.places
    }
    for path in supplied:
        writes = [grant.write for at, grant in plan.granted if at == path]
        uses = [(place, basename(path)) for each in writes for place in each.places]
        is_vouched_for = any(each.reason or each.persistent or not each.places for each in writes)
        if not is_vouched_for and all(map(elsewhere.get, uses)):
            plan.close(path)
            why = f"`{path}`, since `{uses[0][0]}` may write `{elsewhere[uses[0]]}` instead"
            alarms.append(Alarm("NOT WRITABLE", f"{why}. To mount it, give its entry a `reason`."))
    return alarms


def _may_start_empty(path: str, write: Write, needs: Needs) -> bool:
    """A log may. So may a file that the code names only where it blindly writes to it."""
    name = basename(path)
    if name.endswith(".log"):
        return True
    mentions = dict(_lines_with(name, needs))
    if not mentions:  # a server's own file
        return name.endswith(".pid")
    marked = (re.sub(rf"{re.escape(name)}[\"'`]?", "\0", line) for line in mentions.values())
    is_blind = all(line.count("\0") == 1 and _BLIND_WRITE.search(line) for line in marked)
    return is_blind and mentions.keys() == {*write.places}


def _lines_with(name: str, needs: Needs) -> Iterator[tuple[str, str]]:
    for file in needs.project.files.paths:
        for number, line in enumerate(re.split(r"\r\n?|\n", needs.project.text(file) or ""), 1):
            if name in line:
                yield f"{file}:{number}", line
