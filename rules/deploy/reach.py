"""Rules about when code runs."""

from collections.abc import Iterator

from portlint.api import Problem, Survey, project_rule, uses

from .names import is_read_by_others
from .wording import place


@project_rule("env.early", severity="warning")
def early(survey: Survey) -> Iterator[Problem]:
    """A variable is read on import, before the entry point has loaded the env file.

    Its value in `.env` is silently ignored, though it works wherever the variable is really set.
    Call `load_dotenv()` before the import, or read the variable inside a function. In JavaScript,
    every `import` runs before the file's own code: put `import "dotenv/config"` first. This is a
    note for a variable that the project's env sample does not list.
    """
    steps = dict(survey.reach.early)
    documented = {each.name for sample in survey.deployment.samples for each in sample.variables}
    for each in survey.findings if steps else ():
        name = each.value
        if each.rule != "env.static" or each.site not in steps:
            continue
        if name in documented or not (
            is_read_by_others(name) or survey.contract.ambient_env.covers(name)
        ):
            load = place(steps[each.site][-1].site)
            yield Problem(
                f"reads `{name}` before the env file is loaded at {load}",
                "load the file first, or read the variable inside a function that runs later",
                site=each.site,
                value=name,
                doubtful=bool(documented) and name not in documented,
                trace=steps[each.site],
            )


@project_rule("contract.dev", severity="warning")
def needed_by_service(survey: Survey) -> Iterator[Problem]:
    """The service needs an entry that is marked `"dev"`.

    Exports leave such an entry out, so the deployed service would be refused it. Remove the mark.
    If the service never runs that code, list its file under the `dev` setting.
    """
    for kind in ("env", "hosts", "writes"):
        entries, reported = survey.contract.entries(kind), set()
        for each in uses(survey.findings, kind) if any(entry.dev for entry in entries) else ():
            covering = entries.covering(each.value)
            is_unopened = (
                each.dev or each.contact == "link" or (each.site.file, each.value) in reported
            )
            if covering and all(entry.dev for entry in covering) and not is_unopened:
                reported.add((each.site.file, each.value))
                yield Problem(
                    f'the service needs `{each.value}`, which the contract marks "dev"',
                    f'remove "dev" from `{covering[0].label}`, '
                    "or list this file under `dev` in the settings",
                    site=each.site,
                    kind=kind,
                    value=each.value,
                    trace=each.trace,
                )
