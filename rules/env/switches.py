"""Switches that cannot be turned off in the way that people try."""

from collections.abc import Iterator

from portlint.api import Finding, Problem, Step, Survey, is_off_word, project_rule

from ..deploy.names import is_read_by_others
from ..deploy.scope import may_run, served_reads
from ..deploy.wording import place


@project_rule("env.truthy", severity="warning")
def truthy(survey: Survey) -> Iterator[Problem]:
    """A switch is on for any text that is not empty, so `false` turns it on.

    A variable is always text, and `bool("false")` is true. This is reported where the code makes
    a boolean of the bare text, or only tests it while its default, the sample or a deployment gives
    `false`, `0`, `no` or `off`. Compare the text with `"true"`, or parse it.
    """
    for name, reads in served_reads(survey).items():
        tests = [each for each in reads if {"tested", "cast"} & {*each.traits}]
        # A test beside a read of the value only asks whether there is one.
        parsing = {each.site.file for each in reads if each not in tests}
        for read in (each for each in tests if each.site.file not in parsing):
            why, trace = f"`{name}` is true for any text", read.trace
            if "text-default" in read.traits and is_off_word(read.default or ""):
                why += ", so its own default turns it on"
            elif step := next(_attempts_to_turn_off(read, survey), None):
                why += f", so the value at {place(step.site)} turns it on"
                trace = (*trace, step)
            elif "cast" in read.traits and _is_own_switch(name, reads):
                why += ", even `false` or `0`"
            else:
                continue
            advice = 'compare its value with "true", in place of testing the text itself'
            yield Problem(why, advice, None, read.site, "env", name, trace=trace)


def _attempts_to_turn_off(read: Finding, survey: Survey) -> Iterator[Step]:
    services, samples = survey.deployment.services, survey.deployment.samples
    given = [s.environment.get(read.value) for s in services if may_run(s, read, survey)]
    given += (v for s in samples if s.covers(read.site.file) for v in s.variables)
    for each in given:
        if each and each.name == read.value and is_off_word(each.value or ""):
            yield Step(each.site, "this is meant to turn it off")


def _is_own_switch(name: str, reads: list[Finding]) -> bool:
    """It is fine to ask whether a platform's variable is set, or one that is text elsewhere."""
    is_text = any(each.type != "bool" and "tested" not in each.traits for each in reads)
    return not (is_text or is_read_by_others(name))
