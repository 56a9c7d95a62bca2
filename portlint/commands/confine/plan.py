"""Plans a read-only file system: what stays writable, and which declared writes cannot."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from posixpath import commonpath, dirname
from typing import NamedTuple

from portlint.commands.confine.layout import Layout
from portlint.commands.confine.lifetime import is_data
from portlint.commands.confine.needs import Needs, Write, is_replaced
from portlint.commands.confine.paths import (
    Grant,
    grant_for,
    shape_by_name,
    variable_of,
    writes_with,
)
from portlint.contract.propose import is_everyones_folder, is_shared_folder, is_temporary_folder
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
    is_seeded: bool = False
    """It must start with what the image's build put there."""


class Plan:
    """With `mounts`, each opening is replaced by an empty one, which hides what was there."""

    def __init__(
        self, needs: Needs, layout: Layout, shipped: Iterable[str], *, mounts: bool
    ) -> None:
        self.obstacles: dict[str, str] = {}
        """Why the root cannot be read-only, by the folder or variable that is the cause."""
        self.sealed: dict[str, tuple[Write, str | Mount]] = {}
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
        self.mount_points: set[str] = set()
        """The folders that the repository must have, since a read-only mount of it lies above."""
        self.fixed_files: dict[str, str] = {}
        """The files that are opened alone though the program renames them, and where it does."""
        self.crossings: dict[str, list[str]] = {}
        """For each place that renames a file from one mount to another, those mounts."""
        self._needs, self._layout, self._mounts = needs, layout, mounts
        self._shipped = {at: file for file in shipped for at in layout.copies_of(file)}
        self._openings: set[Opening] = set()
        # Libraries use the temporary folder unasked.
        for path in ("/tmp", "<tmp>"):
            self._add(Write(path, is_folder=True, has_database=False))
        self.sealed.clear()  # a project may lie there, and it is no declared write
        self.granted.clear()
        writes = list(writes_with(needs, layout.values))
        for write in writes:
            self._add(write)
        self._join_renames(part for write in writes for part in write.parts)

    @property
    def openings(self) -> list[Opening]:
        return [each._replace(is_seeded=self._is_seeded(each)) for each in self._outermost()]

    def _is_seeded(self, opening: Opening) -> bool:
        if not opening.is_folder:
            return False
        if any(each.is_seeded and is_within(each.path, opening.path) for each in self._openings):
            return True
        image = self._layout.image
        return bool(image and not is_shared_folder(opening.path) and image.filling(opening.path))

    def _outermost(self) -> list[Opening]:
        """One lies inside another only if it must outlast that."""
        found: list[Opening] = []
        for each in sorted(self._openings, key=lambda o: (o.path, not o.source, not o.is_lasting)):
            above = (other for other in found if is_within(each.path, other.path))
            if not any(other.is_lasting >= each.is_lasting for other in above):
                found.append(each)
        return found

    def close(self, files: Collection[str]) -> None:
        """Takes back the openings of these single files."""
        self._openings = {o for o in self._openings if o.is_folder or o.path not in files}

    def allows(self, path: str) -> bool:
        mount = self._layout.kept_over(path)
        return bool(mount and mount.is_writable) or self._opening_over(path) is not None

    def _opening_over(self, path: str) -> str | None:
        """The deepest one, unless a kept mount lies deeper still."""
        mount = self._layout.kept_over(path)
        above = (each.path for each in self._outermost() if is_within(path, each.path))
        return max(
            (p for p in above if not mount or len(p) > len(mount.path)), key=len, default=None
        )

    def _join_renames(self, parts: Iterable[Write]) -> None:
        """A file cannot be renamed from one mount to another, so both ends get one if they can."""
        ends: defaultdict[str, set[str]] = defaultdict(set)
        for part in parts:
            if part.moved_at and not is_replaced(part, self._layout.values):
                grant = grant_for(part, self._layout.values)
                for place in part.moved_at:
                    ends[place].update(self._layout.locate(grant, self._needs.project)[:1])
        for place, paths in ends.items():
            kept = {
                m.path
                for p in paths
                if (m := self._layout.kept_over(p)) and not self._opening_over(p)
            }
            opened = set(filter(None, map(self._opening_over, paths)))
            if len(kept | opened) < 2:
                continue
            common = commonpath([*kept, *opened])
            is_taken = is_shared_folder(common) or _IMAGE_FOLDER.fullmatch(common)
            if kept or is_taken or self._shipped_under(common):
                self.crossings[place] = sorted(kept | opened)
            else:
                inner = [each for each in self._openings if is_within(each.path, common)]
                self._openings.add(Opening(common, True, any(each.is_lasting for each in inner)))
                self.widened |= {each: common for each in opened if each != common}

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
            self.sealed[write.path] = write, in_the_way[0]

    def _open(self, grant: Grant, path: str) -> str | Mount:
        """Gives the shipped file or the read-only mount that prevents it, if one does."""
        if not grant.is_folder and self._is_a_folder(path):  # as in `shutil.move(file, folder)`
            grant = grant._replace(is_folder=True)
        write, folder = grant.write, path if grant.is_folder else dirname(path)
        if any(is_within(folder, each) for each in _KERNEL_FOLDERS):
            self.foreign.append(write.path)
        elif (mount := self._layout.kept_over(path)) and not self._needs_own(write, folder, mount):
            if not mount.is_writable:
                return mount
            self.relied_on.add(mount)
            if not mount.is_lasting and is_data(write, folder):
                self.fleeting.append(write.path)
        elif not path.isprintable() or ":" in path:
            self.obstacles[folder] = f"`{write.path}` has a name that no mount can be given"
        elif volume := self._volume_over(folder, write):
            self._grant(Opening(volume.path, True, True, volume.source), path, grant)
        elif file := self._shipped_under(folder):
            if grant.is_folder or path in self._shipped:
                return self._shipped.get(path, file)
            self._grant(Opening(path, False, is_data(write, path)), path, grant)
            if write.renamed_at:
                self.fixed_files[write.path] = write.renamed_at[0]
        elif folder == "/" or (self._mounts and _IMAGE_FOLDER.fullmatch(folder)):
            self.obstacles[folder] = (
                f"a mount for `{write.path}` would hide the image's own files in `{folder}`. "
                "Write to a folder of its own"
            )
        else:
            lasts = self._must_last(write, folder)
            self._grant(Opening(folder, True, lasts, is_seeded=write.is_prefilled), path, grant)
            if mount and not mount.is_writable:
                self.mount_points.add(self._layout.in_mounted_code(folder) or folder)
        return ""

    def _grant(self, opening: Opening, path: str, grant: Grant) -> None:
        self._openings.add(opening)
        self.granted.append((path, grant))
        if opening.is_folder and (not grant.write.is_folder or "*" in grant.write.path):
            self.widened[grant.write.path] = opening.path

    def _is_a_folder(self, path: str) -> bool:
        if path in self._shipped:
            return False
        image = self._layout.image
        # `/home/notes.txt` has the form of a home folder.
        is_systems = is_everyones_folder(path) and shape_by_name(path) == "folder"
        is_known = is_systems or is_temporary_folder(path) or bool(self._shipped_under(path))
        return is_known or bool(image and image.has_folder(path, copied=False))

    def _needs_own(self, write: Write, folder: str, mount: Mount) -> bool:
        """Whether a folder inside a kept mount gets one of its own, which then hides nothing."""
        if not mount.is_writable:
            # Source is mounted read-only to guard the code, and not to stop a declared write.
            return bool(self._layout.in_mounted_code(folder)) and not self._shipped_under(folder)
        is_inside = is_within(dirname(folder), mount.path)
        return bool(write.persistent) and not mount.is_lasting and is_inside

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
