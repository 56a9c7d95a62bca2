"""Where the project lies on the machine that runs it."""

from collections.abc import Iterator, Mapping
from posixpath import join, normpath, relpath
from typing import NamedTuple

from portlint.commands.confine.paths import Grant
from portlint.model.deployment import Image, Mount, Place, is_within
from portlint.project import ProjectFolder


class Layout(NamedTuple):
    workdir: str
    copies: tuple[Place, ...]
    values: Mapping[str, str]
    """What variables hold, for the paths that come from them."""
    volumes: tuple[Mount, ...] = ()
    """Volumes that the service has somewhere else, which the export must write out."""
    kept: tuple[Mount, ...] = ()
    """The mounts of the service that the export builds on. They stay exactly as they are."""
    image: Image | None = None
    code_mounts: tuple[Place, ...] = ()
    """The folders of source that the service mounts from the repository."""
    homes: tuple[str, ...] = ()
    """Where `~` may be, if no value says."""

    def kept_over(self, path: str) -> Mount | None:
        """The deepest of the kept mounts that hold a path. Of two at one path, the later wins."""
        above = (each for each in reversed(self.kept) if is_within(path, each.path))
        return max(above, key=lambda each: len(each.path), default=None)

    def in_mounted_code(self, path: str) -> str | None:
        """Where the repository has a path that lies inside such a folder."""
        mount = self.kept_over(path)
        for source, target in self.code_mounts:
            if mount and mount.path == target != path:
                return normpath(join(source, relpath(path, target)))
        return None

    def copies_of(self, path: str) -> Iterator[str]:
        """Where a file of the project lies."""
        for copy in self.copies:
            yield from _through(copy, path)

    def locate(self, grant: Grant, project: ProjectFolder) -> list[str]:
        """Where a grant may be. `./` and `~` can each mean several places."""
        if not grant.root.startswith("."):
            starts = {"": ["/"], "<tmp>": ["/tmp"], "~": self.homes}.get(grant.root, ())
            return [join(start, *grant.names) for start in starts]
        path = normpath(grant.path)
        from_workdir = normpath(join(self.workdir, path))
        if grant.write.is_from_workdir:
            return [from_workdir]
        # A path that leads into a folder of code was built from `__file__`.
        top = path.partition("/")[0]
        is_among_code = any(file.startswith(f"{top}/") for file in project.files.paths)
        copies = [each for each in self.copies if is_among_code or each.is_whole_project]
        found = [place for copy in copies for place in _through(copy, path)]
        return sorted({*found} if found and is_among_code else {*found, from_workdir})


def _through(copy: Place, path: str) -> Iterator[str]:
    if copy.target and "*" not in copy.target and is_within(path, copy.source):
        yield normpath(join(copy.target, relpath(path, copy.source)))
