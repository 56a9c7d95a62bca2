"""Rules about code that was not checked."""

from collections.abc import Iterator

from portlint.api import Problem, Site, Survey, project_rule

_REMEDIES = {
    "sparse checkout": "check it out with `git sparse-checkout add`",
    "submodule": "fetch it with `git submodule update --init --recursive`",
    "analysis passed": "report this to portlint's maintainers",
}


@project_rule("source.unreadable", severity="error")
def unreadable(survey: Survey) -> Iterator[Problem]:
    """A file or folder could not be read or parsed.

    Whatever it assumes went unchecked, so while this rule is an error the exit status is 2. The
    other files are still checked. Repair the file, or list it under `extend-exclude`. Source that
    a sparse checkout leaves out counts as unread, and so does a submodule that is not checked out.
    A folder that git refuses to look at gets a note, or a warning if .gitignore left anything out.
    """
    for each in survey.unreadable:
        remedies = (remedy for cause, remedy in _REMEDIES.items() if f"the {cause}" in each.reason)
        yield Problem(
            f"not checked: {each.reason}",
            f"{next(remedies, 'repair it')}, or list it under `extend-exclude` in the settings",
            site=each.site,
            value=each.site.file,
        )


@project_rule("source.uncovered", severity="warning")
def uncovered(survey: Survey) -> Iterator[Problem]:
    """In a monorepo, a folder of source belongs to no contract.

    Nothing checks it. Give it a contract with `portlint init`, name it in the `roots` of the
    services that share it, or list it under `extend-exclude` at the repository's root.
    """
    for folder, files in survey.uncovered:
        where = "the files at the top level" if folder == "." else f"`{folder}`"
        yield Problem(
            f"no contract covers {where}",
            f"run `portlint init {folder}`, name it in a service's `roots`, or exclude it",
            site=Site(files[0], 1, 1, 1, 1),
            value=folder,
        )
