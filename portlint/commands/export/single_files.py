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
from portlint.model.spelling import first_few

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


def close_unconfirmed(plan: Plan, needs: Needs) -> list[Alarm]:
    """Mounts a file that the operator must bring only if its entry says that it is needed.

    No container starts without it, and the write may lie in a command or branch that never runs.
    """
    confirmed = {
        path
        for path, grant in plan.granted
        if grant.write.reason or grant.write.persistent or not grant.write.places
    }
    places = {path: grant.write.places for path, grant in plan.granted}
    if closed := [each for each in files_to_supply(plan, needs) if each not in confirmed]:
        plan.close(closed)
        listed = first_few((f"`{path}` ({places[path][0]})" for path in closed), 6)
        advice = "If the service writes one, give it a folder of its own, or mark it `persistent`."
        return [Alarm("NOT WRITABLE", f"{listed}, beside the code. {advice}")]
    return []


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
