"""Plans a read-only file system: what stays writable, and which declared writes cannot."""

import re
from collections.abc import Iterable
from posixpath import dirname
from typing import NamedTuple

from portlint.commands.confine.layout import Layout
from portlint.commands.confine.lifetime import is_data
from portlint.commands.confine.needs import Needs, Write, is_replaced
from portlint.commands.confine.paths import Grant, grant_for, variable_of, writes_with
from portlint.model.deployment import Mount, is_within

_KERNEL_FOLDERS = ("/dev", "/proc", "/sys")
_IMAGE_FOLDER = re.compile(
    r"/(?:etc|home|opt|var|var/lib)|/(?:bin|lib|lib64|sbin|usr(?:/(?!src/.|local/var/.).*)?)"
    r"|/etc/(?:[^/]+\.d|alternatives|apache2|apt|ca-certificates|cron\.\w+|default|fonts|nginx|pki"
    r"|security|ssh|ssl|supervisor|systemd)(?:/.*)?"
)
_WINDOWS_ROOT = re.compile(r"[A-Z]:|\$\{(?:(?:LOCAL)?APPDATA|PROGRAMDATA|USERPROFILE)\}", re.I)


class Opening(NamedTuple):
    """An absolute path that stays writable."""

    path: str
    is_folder: bool = True
    is_lasting: bool = False
    source: str = ""
    """The volume that an earlier export put there."""


class Plan:
    """With `mounts`, each opening is replaced by an empty one, which hides what was there."""

    def __init__(
        self, needs: Needs, layout: Layout, shipped: Iterable[str], *, mounts: bool
    ) -> None:
        self.obstacles: dict[str, str] = {}
        """Why the root cannot be read-only, by the folder or variable that is the cause."""
        self.sealed: dict[str, str | Mount] = {}
        """The declared paths that stay read-only, each with the shipped file or the read-only
        mount that is in the way."""
        self.widened: dict[str, str] = {}
        self.unset: set[str] = set()
        """The variables whose paths are writable only while they keep their defaults."""
        self.foreign: list[str] = []
        """The paths that are on no Linux root."""
        self.fleeting: list[str] = []
        """Data that lies in the temporary folder, or on a kept mount that starts empty."""
        self.granted: list[tuple[str, Grant]] = []
        """Each declared write that got an opening, and where, before it is widened any further."""
        self.relied_on: set[Mount] = set()
        """The kept mounts that something is written on."""
        self._needs, self._layout, self._mounts = needs, layout, mounts
        self._shipped = {at: file for file in shipped for at in layout.copies_of(file)}
        self._openings: set[Opening] = set()
        # Libraries use the temporary folder unasked.
        for path in ("/tmp", "<tmp>"):
            self._add(Write(path, is_folder=True, has_database=False))
        self.sealed.clear()  # a project may lie there, and it is no declared write
        self.granted.clear()
        for write in writes_with(needs, layout.values):
            self._add(write)

    @property
    def openings(self) -> list[Opening]:
        """One lies inside another only if it must outlast that."""
        found: list[Opening] = []
        for each in sorted(self._openings, key=lambda o: (o.path, not o.source, not o.is_lasting)):
            above = (other for other in found if is_within(each.path, other.path))
            if not any(other.is_lasting >= each.is_lasting for other in above):
                found.append(each)
        return found

    def allows(self, path: str) -> bool:
        if mount := self._layout.kept_over(path):
            return mount.is_writable
        return any(is_within(path, each.path) for each in self._openings)

    def _add(self, write: Write) -> None:
        grant = grant_for(write, self._layout.values)
        places = self._layout.locate(grant, self._needs.project)
        if _WINDOWS_ROOT.fullmatch(grant.root):
            self.foreign.append(write.path)
        elif not places:
            self._unplaced(grant)
        in_the_way = [self._open(grant, path) for path in places]
        if not (places and all(in_the_way)):
            return
        if write.parts:  # `init` folds files that lie beside the code into `./`
            for part in write.parts:
                if not is_replaced(part, self._layout.values):
                    self._add(part)
        else:
            self.sealed[write.path] = in_the_way[0]

    def _open(self, grant: Grant, path: str) -> str | Mount:
        """Gives the shipped file or the read-only mount that prevents it, if one does."""
        write, folder = grant.write, path if grant.is_folder else dirname(path)
        if any(is_within(folder, each) for each in _KERNEL_FOLDERS):
            self.foreign.append(write.path)
        elif (mount := self._layout.kept_over(path)) and not _needs_own_volume(
            write, folder, mount
        ):
            if not mount.is_writable:
                return mount
            self.relied_on.add(mount)
            if not mount.is_lasting and is_data(write, folder):
                self.fleeting.append(write.path)
        elif not path.isprintable() or ":" in path:
            self.obstacles[folder] = f"`{write.path}` has a name that no mount can be given"
        elif volume := self._volume_over(folder, write):
            self._openings.add(Opening(volume.path, True, True, volume.source))
        elif file := self._shipped_under(folder):
            if grant.is_folder or path in self._shipped:
                return self._shipped.get(path, file)
            self._openings.add(Opening(path, False, is_data(write, path)))
            self.granted.append((path, grant))
        elif folder == "/" or (self._mounts and _IMAGE_FOLDER.fullmatch(folder)):
            self.obstacles[folder] = (
                f"a mount for `{write.path}` would hide the image's own files in `{folder}`. "
                "Write to a folder of its own"
            )
        else:
            self._openings.add(Opening(folder, True, self._must_last(write, folder)))
            self.granted.append((path, grant))
            if not write.is_folder or "*" in write.path:
                self.widened[write.path] = folder
        return ""

    def _must_last(self, write: Write, folder: str) -> bool:
        if write.persistent is None and is_within(folder, "/tmp"):
            self.fleeting += [write.path] * write.has_database
            return False
        holds_volume = any(is_within(each.path, folder) for each in self._layout.volumes)
        return is_data(write, folder) or (holds_volume and write.persistent is None)

    def _volume_over(self, folder: str, write: Write) -> Mount | None:
        """A new volume inside the service's own would hide the data that is there."""
        above = (each for each in self._layout.volumes if is_within(folder, each.path))
        volume = max(above, key=lambda each: (len(each.path), each.source), default=None)
        if volume is None or write.persistent is False:
            return None
        hidden = {file for at, file in self._shipped.items() if is_within(at, volume.path)}
        if volume.source:  # the service already runs with it
            hidden &= {*self._needs.project.files.paths}
        return None if hidden else volume

    def _shipped_under(self, folder: str) -> str | None:
        files = (file for at, file in self._shipped.items() if is_within(at, folder))
        return min(files, key=lambda file: (file.count("/"), file.startswith(".")), default=None)

    def _unplaced(self, grant: Grant) -> None:
        path, name, needs = grant.write.path, variable_of(grant.path), self._needs
        has_default = any(name in names for w in needs.writes for names in w.fallbacks) or any(
            each.name == name and each.defaults and "*" not in each.defaults
            for each in needs.variables
        )
        if name and has_default:
            self.unset.add(name)
        else:
            advice = f". Pass --set {name}=PATH" if name else ""
            self.obstacles.setdefault(name or path, f"the place of `{path}` is not known{advice}")


def _needs_own_volume(write: Write, folder: str, mount: Mount) -> bool:
    """A `persistent` folder inside a mount that starts empty gets a volume, which hides nothing."""
    starts_empty = mount.is_writable and not mount.is_lasting
    return bool(write.persistent) and starts_empty and is_within(dirname(folder), mount.path)
