"""What a summary must also say, so that a clean result hides nothing."""

from collections import Counter
from collections.abc import Iterator

from portlint.commands.check.targets import Target
from portlint.contract import GRAMMARS, Contract
from portlint.contract.usage import unread_files
from portlint.judge import Verdict
from portlint.model.records import Inventory
from portlint.model.spelling import counted, first_few
from portlint.project import ProjectFolder
from portlint.project.names import is_test_only_by_name
from portlint.project.settings_file import has_settings


def remarks(
    target: Target, inventory: Inventory, contract: Contract, verdict: Verdict
) -> Iterator[str]:
    project = target.project
    yield from left_out(project, inventory)
    yield from inventory.deployment.remarks if inventory.deployment else ()
    verbs = Counter(directive.verb for directive in verdict.directives)
    if verbs:
        tally = (counted(verbs[verb], f"`{verb}` comment") for verb in sorted(verbs))
        yield f"{' and '.join(tally)} in effect"
    if project.isolated:
        yield _ignored(project, inventory, contract)
    if target.only is not None:
        yield "the report is narrowed to the paths given"
        if unscanned := sorted(target.only - {project.contract} - _with_folders(inventory.files)):
            names = first_few((f"`{name}`" for name in unscanned), 1)
            yield f"not among the scanned files: {names}"


def left_out(project: ProjectFolder, inventory: Inventory) -> Iterator[str]:
    """What was not scanned, though its owners may expect it to be."""
    yield from project.files.remarks
    browser = {*project.files.browser} - {*inventory.files}
    if browser:
        yield (
            f"{counted(len(browser), 'JavaScript or TypeScript file')} left out as browser code; "
            'to scan them, set `languages = ["python", "javascript"]`'
        )
    unscanned = sorted({*project.files.reserve} - {*inventory.files} - browser)
    if files := [path for path in unscanned if is_test_only_by_name(path, project.text)]:
        yield (
            f"{first_few(f'`{path}`' for path in files)} named like a test and not scanned, though "
            f'no test was seen there; to scan one, set `extend-exclude = ["!{files[0]}"]`'
        )


def unknown_packages(inventory: Inventory) -> Iterator[str]:
    if names := sorted({each.package for each in inventory.packages}):
        listing = ", ".join(f"`{name}`" for name in names)
        yield f"nothing is known of {counted(len(names), 'imported package')}: {listing}"


def unused_withheld(inventory: Inventory) -> Iterator[str]:
    if inventory.unreadable:
        yield "unused entries were not looked for, since not every file could be read"
    elif files := unread_files(inventory):
        names = first_few(f"`{name}`" for name in files)
        yield f"unused entries were not looked for, since {names} could not be followed in full"


def _ignored(project: ProjectFolder, inventory: Inventory, contract: Contract) -> str:
    external = sum(entry.external for kind in GRAMMARS for entry in contract.entries(kind))
    tally = [
        counted(int(has_settings(project.tree, project.folder)), "settings file"),
        counted(len(inventory.comments), "directive"),
        counted(external, "`external` mark"),
        counted(len(project.files.nested), "nested contract"),
    ]
    return f"--isolated ignored {', '.join(tally)}, and all plug-ins"


def _with_folders(files: tuple[str, ...]) -> set[str]:
    paths = set()
    for path in files:
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return paths
