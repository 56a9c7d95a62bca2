"""What a reviewer must know besides the verdicts, such as a changed file that was not read."""

from collections.abc import Collection, Iterator

from portlint.commands.check.checker import unread_in
from portlint.commands.check.remarks import left_out
from portlint.commands.diff.entries import pruned_entries
from portlint.commands.diff.records import Remark
from portlint.commands.diff.version import Version
from portlint.contract.usage import unread_files
from portlint.project import ProjectFolder
from portlint.project.names import is_test_only_by_name


def remarks(before: Version, after: Version, unread: Collection[str]) -> Iterator[Remark]:
    """`unread` are the files that were not read in full, and may have changed."""
    both = before, after
    # A file that makes the exit status 2 is always named, since nothing else would explain that.
    named = {*unread, *(each.site.file for each in unread_in(after.verdict))}
    for version, name in zip(both, ("the base", "the working tree"), strict=True):
        if version.project.contract is None:
            text = f"{name} has no contract, which counts as an empty one"
            yield Remark(text, not any(each.project.contract for each in both))
        if not version.inventory.files:
            text = f"{name} has no source to scan"
            yield Remark(text, not any(each.inventory.files for each in both))
        for site, reason in version.inventory.unreadable:
            text = f"`{site.file}` could not be read in {name}, so its uses are unknown: {reason}"
            yield Remark(text, site.file not in (named if version is after else unread))
    if pruned := list(pruned_entries(before, after)):
        names = ", ".join(f"`{name}`" for name in pruned)
        yield Remark(f"dropped from the contract, and unused before: {names}")
    old_plugins, new_plugins = ({p.name for p in v.project.settings.plugins} for v in both)
    for name in sorted(old_plugins - new_plugins):
        yield Remark(f"the plug-in `{name}` was dropped: what it found is missing from both sides")
    if after.project.isolated:
        ignored = "settings, plug-ins, directives and `external` marks"
        yield Remark(f"--isolated ignored {ignored} on both sides", is_standing=True)
    old = set(left_out(before.project, before.inventory))
    yield from (Remark(text, text in old) for text in left_out(after.project, after.inventory))


def not_read(version: Version) -> set[str]:
    """The files that may be the service's code or its deployment, and were not read in full."""
    project, files = version.project, version.project.files
    unscanned = {*files.reserve, *files.skipped} - {*version.inventory.files}
    doubtful = {*files.browser, *files.skipped}
    return {*unread_files(version.inventory)} | {
        path for path in unscanned if path in doubtful or is_test_only_by_name(path, project.text)
    }


def differing(before: ProjectFolder, after: ProjectFolder, files: Collection[str]) -> list[str]:
    """The files that are not known to be the same on both sides."""

    def is_same(file: str) -> bool:
        try:
            return before.read(file).splitlines() == after.read(file).splitlines()
        except OSError:
            return False

    before.preload(files)
    return sorted(file for file in files if not is_same(file))
