"""Variables that are set or documented, and that nothing reads."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache, partial

from portlint.api import Problem, Sample, Service, Site, Step, Survey, Variable, project_rule

from .names import Spellings, is_read_by_others, prefix
from .wording import place


@project_rule("deploy.unread", severity="warning")
def unread(survey: Survey) -> Iterator[Problem]:
    """A deployment sets a variable, or a sample documents one, that nothing reads.

    It is misspelt, was renamed in the code, or is left over, and whoever sets it is misled. What
    an interpreter, a server, a library or another image reads by itself does not count. Declare
    any other such variable in the contract as `"external"`. Unless the code reads a name that is
    almost the same, this is only a note where there may be a reader that cannot be seen: some
    name is wholly unknown, or a build step or another container is given the variable too.
    """
    deployment = survey.deployment
    if not (deployment.services or deployment.samples):
        return
    judge, judged = _Judge(survey), set[Site]()
    holders: list[Service | Sample] = [*deployment.services, *deployment.samples]
    # What a sample feeds to a deployment is judged where the deployment sets it.
    taken = {
        "sample": deployment.interpolated | deployment.passed_on,
        "env_file": deployment.interpolated,
    }
    for holder in holders:
        unset = cache(partial(judge.unset_in, holder))
        for each in holder.variables:
            is_taken = each.origin == "script" or each.name in taken.get(each.origin, ())
            if not is_taken and each.site not in judged:
                judged.add(each.site)
                yield from judge.problems(each, holder, unset)


class _Judge:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._deployment = deployment = survey.deployment
        findings = [each for each in survey.findings if each.kind == "env"]
        is_vague = survey.contract.env.is_vague
        self._reads = {f.value: f for f in reversed(findings) if "*" not in f.value}
        self._patterns = {f.value for f in findings if "*" in f.value and not is_vague(f.value)}
        unknown = (f for f in findings if f.rule == "env.dynamic" and is_vague(f.value))
        self._unknown = next((each for each in unknown if not each.dev), None)
        self._own_prefixes = {prefix(f.value) for f in findings if f.rule == "env.static"}
        self._libraries = {w for name in deployment.dependencies for w in re.split(r"\W|_", name)}
        self._images = {word for name in deployment.other_images for word in name.split("-")}

    def unset_in(self, holder: Service | Sample) -> Spellings:
        return Spellings(self._reads.keys() - {each.name for each in holder.variables})

    def problems(
        self, variable: Variable, holder: Service | Sample, unset: Callable[[], Spellings]
    ) -> Iterator[Problem]:
        name, contract = variable.name, self._survey.contract
        if (
            name in self._reads
            or name in self._deployment.expanded
            or contract.ambient_env.covers(name)
            or any(entry.external for entry in contract.env.covering(name))
        ):
            return
        is_others = is_read_by_others(name) or any(fnmatchcase(name, p) for p in self._patterns)
        if variable.may_serve_others or variable.origin == "sample":
            is_others |= variable.origin != "image" and prefix(name) in self._images
        meant = unset().near_miss(name, only_typos=is_others)
        if is_others and not meant:
            return
        verb, done = ("documents", "listed") if isinstance(holder, Sample) else ("sets", "set")
        why = f"{verb} `{name}`, which nothing reads"
        advice = 'remove it, or declare it in "env" as "external" if a dependency reads it'
        doubt = (None if meant else self._doubt(variable, holder)) or self._is_spelled(name, meant)
        trace: tuple[Step, ...] = ()
        if doubt:
            why += f", unless {doubt}"
        if meant:
            why += f"; did you mean `{meant}`, which is not {done} here?"
            advice = f"rename it to `{meant}`, here or in the code"
            trace = (Step(self._reads[meant].site, f"`{meant}` is read here"),)
        yield Problem(why, advice, None, variable.site, "env", name, bool(doubt), trace=trace)

    def _is_spelled(self, name: str, meant: str | None) -> str | None:
        if meant and meant.upper() == name.upper():
            return "its reader ignores case"
        is_quoted = self._deployment.is_quoted(name, not meant)
        return "code that spells its name does" if is_quoted else None

    def _doubt(self, variable: Variable, holder: Service | Sample) -> str | None:
        deployment, start = self._deployment, prefix(variable.name)
        is_own = start in self._own_prefixes
        if self._unknown:
            return f"it is the unknown name at {place(self._unknown.site)}"
        if self._survey.unreadable or not all(each.is_followed for each in deployment.services):
            return "a file that could not be read does"
        if holder.unscanned:
            return f"the code in `{holder.unscanned}` does, which is not scanned with this project"
        if variable.may_serve_others and variable.origin != "image":
            return "another container does"
        if variable.may_serve_others and not is_own:
            return "a build step does"
        if start in self._libraries and not is_own:
            return f"the dependency `{start}` does"
        if variable.name.endswith(("_HOME", "_CACHE", "_CACHE_DIR")) and not is_own:
            return "a library does"
        return None
