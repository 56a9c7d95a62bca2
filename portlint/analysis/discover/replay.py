"""Answers for a call that reveals nothing, from what the wrapper gave for any caller."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.discover.ledger import Summary
from portlint.analysis.discover.stack import Activation
from portlint.analysis.evaluate import conditions
from portlint.analysis.evaluate.sharing import is_blank
from portlint.analysis.values.atoms import (
    Function,
    Instance,
    Values,
    is_none,
    still_open,
    via_of,
)
from portlint.analysis.values.frames import Frame
from portlint.analysis.values.text import union
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.discover.examiner import Examiner
    from portlint.analysis.values.frames import Via


def replay(examiner: Examiner, function: Function, activation: Activation, site: NodeId) -> bool:
    """If the call reveals nothing that the site depends on, its summaries are its answers."""
    frame, evaluator = activation.root, examiner.evaluator
    account = examiner.ledger.accounts.get((frame.code, site))
    summaries = [s for s in account.summaries if s.wrapper == function.place] if account else []
    if not account or not summaries:
        return False
    if not is_blank(function.receiver) and any(summary.others for summary in summaries):
        return False
    passed = {}
    for parameter in sorted({d.parameter for each in summaries for d in each.dependences}):
        passed[parameter] = evaluator.evaluate(parameter, frame)
        if frame.given.get(parameter) and not all(map(is_blank, passed[parameter])):
            return False
    guard = getattr(frame.code.nodes[site], "guard", None)
    if not conditions.may_hold(evaluator, guard, activation.frame_of(site)):
        return True
    activation.node = site
    examiner.stack.append(activation)
    for summary in summaries:
        if ways := _ways_in(summary, function, frame, passed):
            examiner.recorder.replay(summary, account.summaries[summary], *ways)
    examiner.stack.pop()
    return True


def _ways_in(
    summary: Summary, function: Function, frame: Frame, passed: dict[NodeId, Values]
) -> tuple[Via, Via] | None:
    """How this call gives the summary's value, and its anchor; None if it does not arise."""
    via: Via = ()
    anchor: Via = ()
    for parameter, is_default, is_part, is_anchor in summary.dependences:
        is_given = frame.given.get(parameter) is not None
        atoms = [a for a in passed[parameter] if (is_none(a) or not is_given) == is_default]
        # The fallback in `given or fallback` bears both marks, and arises either way.
        others = (each[:2] for each in summary.dependences)
        if not atoms and (parameter, not is_default) not in others:
            return None
        came_by = still_open(via_of(atoms)) if is_part else via_of(atoms)
        via, anchor = union(via, came_by), union(anchor, came_by if is_anchor else ())
    if isinstance(function.receiver, Instance) and summary.others:
        via = union(via, still_open(function.receiver.via))
    return via, anchor
