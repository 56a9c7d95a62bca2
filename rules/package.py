"""Rules about third-party packages, whose source a check never reads."""

from collections.abc import Iterator

from portlint.api import Problem, Survey, accepting, project_rule

_WORTH_ANOTHER_TRY = ("not inspected", "not installed", "--timeout sets")
_LEARN = "learn its needs with `portlint run` and `portlint update --from`"


@project_rule("package.unknown", severity="error")
def unknown(survey: Survey) -> Iterator[Problem]:
    """The service uses a package that portlint knows nothing about.

    Its hosts, variables and paths may be missing from the contract, and so from every export. Run
    `portlint inspect` to read them from its installed source, or describe it in a catalogue row.

    It is a note by default if `"packages"` under `"unresolved"` lists it, or if the contract has no
    `"unresolved"` at all. A package that only `dev` code or a browser uses does not count.
    """
    accepted = survey.contract.unresolved
    for name, use in {each.package: each for each in reversed(survey.packages)}.items():
        why = f"uses the package `{name}`, whose hosts, variables and paths are not known"
        is_stuck = use.reason and not use.reason.endswith(_WORTH_ANOTHER_TRY)
        advice = _LEARN if is_stuck else f"run `portlint inspect {name}`"
        problem = Problem(
            f"{why}: {use.reason}" if use.reason else why, advice, None, use.site, "packages", name
        )
        if accepted is None or ("packages", name) in accepted:
            yield problem._replace(severity="note", accepted=accepted is not None)
        else:
            advice += ", or accept it with `portlint update`"
            yield problem._replace(help=advice, change=accepting("packages", name, 1))


@project_rule("package.outdated", severity="note")
def outdated(survey: Survey) -> Iterator[Problem]:
    """A package was inspected at another version than the project now pins.

    What `portlint.packages.toml` says of it still counts, and may no longer be true.
    """
    for site, note in survey.outdated:
        yield Problem(note, "install that version, and run `portlint inspect`", site=site)
