"""Replays a repository's commits in a copy, and times the hook after each."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from subprocess import PIPE, run
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from measuring import Command, Cost, measure
from packages import PORTLINT

from portlint.model.suffixes import JAVASCRIPT_SUFFIXES

_LINK, _SUBMODULE, _GONE = "120000", "160000", "000000"


def _git(folder: Path, *arguments: str, stdin: str = "", out: IO[bytes] | int = PIPE) -> bytes:
    # A partial clone would fetch what it lacks, and a hook's variables name another repository.
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env = own | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    command = ["git", "-C", str(folder), *arguments]
    done = run(command, input=stdin.encode(), env=env, stdout=out, stderr=PIPE)
    if done.returncode:
        sys.exit(f"git {arguments[0]} in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


class Copy:
    """A work tree with an index of its own, so that the repository is only ever read."""

    def __init__(self, repository: Path, folder: str, root: Path) -> None:
        self._repository, self._root = repository, root
        self._at = _git(repository, "hash-object", "-t", "tree", "--stdin").decode().strip()
        self.folder = root / folder
        self.folder.mkdir(parents=True)
        _git(root, "init")

    def move_to(self, commit: str) -> None:
        """Writes only what differs, as a checkout does."""
        listing = _git(self._repository, "diff-tree", "-r", "-z", self._at, commit)
        fields, wanted = os.fsdecode(listing).split("\0"), []
        for change, name in zip(fields[:-1:2], fields[1::2], strict=True):
            _, mode, _, blob, _ = change.split()
            path = self._root / name
            if path.is_symlink() or path.is_file():
                path.unlink()
                while (path := path.parent) != self._root and not any(path.iterdir()):
                    path.rmdir()
            if mode not in (_GONE, _SUBMODULE):
                wanted.append((self._root / name, mode, blob))
        contents = self._blobs([blob for _, _, blob in wanted])
        for (path, mode, _), content in zip(wanted, contents, strict=True):
            self._write(path, mode, content)
        self._at = commit
        _git(self._root, "add", "--all", "--force")

    def _blobs(self, names: Sequence[str]) -> Iterator[bytes | None]:
        # Through a file, since a child's peak memory starts from that of this process.
        with TemporaryFile() as batch:
            _git(self._repository, "cat-file", "--batch", stdin="\n".join(names), out=batch)
            batch.seek(0)
            for head in batch:
                size = head.split()[-1]
                yield None if size == b"missing" else batch.read(int(size) + 1)[:-1]

    def _write(self, path: Path, mode: str, content: bytes | None) -> None:
        if content is None:
            if path.suffix in (".py", *JAVASCRIPT_SUFFIXES) and path.is_relative_to(self.folder):
                sys.exit(f"the repository lacks the content of {path.relative_to(self._root)}")
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK:
            path.symlink_to(os.fsdecode(content))
        else:
            path.write_bytes(content)
            path.chmod(int(mode[-3:], 8))


class Hook:
    """One portlint, with a copy and a cache of its own, since versions may share neither."""

    def __init__(self, program: Sequence[str], copy: Copy, cache: Path, jobs: int) -> None:
        self._program, self.copy = program, copy
        # A file that cannot be parsed is part of many a history, and must not end the replay.
        self._options = ["--jobs", str(jobs), "--severity", "source.unreadable=warning"]
        self._options += ["--cache-dir", str(cache)]
        self._report = cache.with_suffix(".json")

    def start(self, commit: str) -> None:
        self.copy.move_to(commit)
        if not (self.copy.folder / "runtime.contract.json").exists():
            measure(Command([*self._program, "init", *self._options], self.copy.folder))
        self.after(commit)

    def after(self, commit: str) -> Cost:
        self.copy.move_to(commit)
        return self._check()

    def equals_a_fresh_run(self) -> bool:
        warm = self._report.read_bytes()
        self._check("--no-cache")
        return warm == self._report.read_bytes()

    def _check(self, *more: str) -> Cost:
        check = [*self._program, "check", "--tracked", *self._options, *more]
        check += ["--format", "json", "--output", str(self._report)]
        # The contract stays as it was, so a commit that needs a new entry exits 1.
        return measure(Command(check, self.copy.folder, worst_status=1))


def replay(
    source: str,
    count: int,
    peer: Path | Callable[[Path], Command],
    jobs: int,
    verify: bool,
) -> tuple[list[Cost], list[Cost]]:
    """Each commit's cost for this portlint, and for another one or a command for the folder."""
    path, _, folder = source.partition(":")
    top, prefix = os.fsdecode(
        _git(Path(path), "rev-parse", "--show-toplevel", "--show-prefix")
    ).splitlines()
    repository, folder = Path(top), os.path.normpath(prefix + folder)
    newest = ("--first-parent", f"--max-count={count + 1}", "HEAD", "--", folder)
    commits = _git(repository, "rev-list", *newest).decode().split()[::-1]
    if len(commits) <= count:
        sys.exit(f"{source} has {len(commits)} commits; the replay needs {count}, and one before")
    with TemporaryDirectory(prefix="portlint-") as scratch:
        hooks = []
        for program in [PORTLINT, [str(peer.absolute())]] if isinstance(peer, Path) else [PORTLINT]:
            home = Path(scratch, str(len(hooks)))
            copy = Copy(repository, folder, home / repository.name)
            hooks.append(Hook(program, copy, home / ".cache", jobs))
            hooks[-1].start(commits[0])
        own, others = [], []
        for commit in commits[1:]:
            own.append(hooks[0].after(commit))
            others.append(
                hooks[1].after(commit) if hooks[1:] else measure(peer(hooks[0].copy.folder))
            )
            print(
                f"{commit[:9]}: {own[-1].cpu:.2f} s against {others[-1].cpu:.2f} s", file=sys.stderr
            )
            if verify and not hooks[0].equals_a_fresh_run():
                sys.exit(f"after {commit}, the cached report differs from that of --no-cache")
    return own, others
