"""The cache folder. Anything wrong with it costs time and nothing else."""

import os
import sys
import time
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from portlint.driver.request import Options

LARGEST = 512_000_000
"""Bytes. Past this, the entries unused for longest are dropped."""
_SUFFIX = ".portlint"
_DAY = 86_400


def key_of(*parts: object) -> str:
    """A key that also changes with portlint's own code, its parsers and the interpreter."""
    return sha256(ascii((_installation(), parts)).encode()).hexdigest()[:40]


@cache
def _installation() -> str:
    """By content and not by file times, so that the cache outlives a fresh install in CI."""
    digest = sha256(sys.version.encode())
    for folder in [Path(__file__).parents[1], *map(Path, import_module("portlint.rules").__path__)]:
        for parent, children, names in os.walk(folder):
            children[:] = sorted(child for child in children if child != "__pycache__")
            for name in sorted(names):
                with suppress(OSError), open(os.path.join(parent, name), "rb", 0) as file:
                    digest.update(ascii((name, zlib.crc32(file.read()))).encode())
    for parser in ("libcst", "tree_sitter", "tree_sitter_javascript", "tree_sitter_typescript"):
        if (spec := find_spec(parser)) and spec.origin:
            digest.update(ascii(_version(parser, Path(spec.origin))).encode())
    return digest.hexdigest()


def _version(package: str, module: Path) -> object:
    """Its metadata folder's name, such as `libcst-1.9.0.dist-info`, or else its file's time."""
    with suppress(OSError):
        names = [name for name in os.listdir(module.parents[1]) if name.startswith(f"{package}-")]
        return sorted(names) or module.stat().st_mtime_ns
    return None


class Store:
    """One file an entry, replaced atomically and checksummed, so that runs need no lock."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._written = 0

    @staticmethod
    def open(options: Options) -> "Store":
        if not options.cache:
            return Store(None)
        if options.cache_dir:
            return Store(os.path.abspath(options.cache_dir))
        from platformdirs import user_cache_dir

        with suppress(RuntimeError, OSError):
            # With no home folder the path is relative, and would land in the analysed tree.
            if os.path.isabs(folder := user_cache_dir("portlint")):
                return Store(folder)
        return Store(None)

    @property
    def is_enabled(self) -> bool:
        return self._folder is not None

    def get(self, key: str) -> bytes | None:
        if self._folder is None:
            return None
        path = os.path.join(self._folder, key + _SUFFIX)
        try:
            with open(path, "rb", buffering=0) as file:
                checksum, data = file.read(4), file.read()
                is_stale = os.fstat(file.fileno()).st_mtime < time.time() - _DAY
        except OSError:
            return None
        if is_stale:
            with suppress(OSError):
                os.utime(path)
        return data if checksum == _checksum(key, data) else None

    def put(self, key: str, data: bytes) -> None:
        if self._folder is None:
            return
        path = os.path.join(self._folder, key + _SUFFIX)
        draft = os.path.join(self._folder, f"{key}-{os.getpid()}{_SUFFIX}")
        try:
            if not self._written:
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._written += 1
            with open(draft, "wb") as file:
                file.write(_checksum(key, data) + data)
            os.replace(draft, path)
        except OSError:
            with suppress(OSError):
                os.unlink(draft)

    def trim(self, largest: int = LARGEST) -> None:
        if self._folder is None or not self._written:
            return
        entries = []
        with suppress(OSError), os.scandir(self._folder) as listing:
            for entry in listing:
                if entry.name.endswith(_SUFFIX):
                    with suppress(OSError):
                        status = entry.stat()
                        entries.append((status.st_mtime, max(status.st_size, 4096), entry.path))
        excess = sum(size for _, size, _ in entries) - largest
        for _, size, path in sorted(entries) if excess > 0 else ():
            with suppress(OSError):
                os.unlink(path)
            if (excess := excess - size) < -largest // 4:
                break


def _checksum(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)
