"""Reads each file once, and remembers which ones the analysis asked for."""

import errno
import os
import re
from collections.abc import Callable
from functools import cached_property
from hashlib import sha256

from portlint.driver.request import Sources

LARGEST_FILE = 20_000_000

MATCHING = "/"
"""With a pattern after it, this names the list of the unscanned files that match.

The list is kept as if it were a file, so that a change to it is noticed.
"""
_NOT_A_SCRIPT = (None, errno.EFBIG, errno.EINVAL, errno.ENOENT)
"""A file is too large, is a socket or the like, or is a link to nothing."""


class Contents:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._data: dict[str, bytes | OSError] = {}
        self.digests: dict[str, str] = {}
        """Of every file asked for; for one that could not be read, of the reason."""

    def read(self, path: str) -> bytes:
        """Raises OSError."""
        self.digest(path)
        data = self._data[path]
        if isinstance(data, OSError):
            raise data
        return data

    def unscanned(self) -> dict[str, bytes]:
        """The files that are not source. Raises OSError if one that could be a script is unread."""
        paths, texts = matching(self.read, "(?s).*"), {}
        self.sources.preload(paths)
        for path in paths:
            try:
                texts[path] = self.read(path)
            except OSError as error:
                if error.errno not in _NOT_A_SCRIPT:
                    raise
        return texts

    @cached_property
    def _listing(self) -> list[str]:
        return list(self.sources.unscanned())

    def are_still(self, sources: Sources) -> bool:
        """Whether every file that was asked for reads the same now."""
        loaded = Contents(sources)._loaded
        return all(
            data == loaded(path) if type(data) is bytes else str(data) == str(loaded(path))
            for path, data in self._data.items()
        )

    def _loaded(self, path: str) -> bytes | OSError:
        if path.startswith(MATCHING):
            pattern = re.compile(path.removeprefix(MATCHING))
            return os.fsencode("\0".join(filter(pattern.fullmatch, self._listing)))
        try:
            data = self.sources.read(path)
        except OSError as error:
            return error
        if len(data) > LARGEST_FILE:
            return OSError(f"the file is larger than {LARGEST_FILE // 10**6} MB")
        return data

    def digest(self, path: str) -> str:
        if path not in self.digests:
            data = self._data[path] = self._loaded(path)
            if isinstance(data, OSError):
                # Without the error's absolute path, so that the cache serves any checkout.
                self.digests[path] = f"!{data.strerror or data}"
            else:
                self.digests[path] = sha256(data).hexdigest()
        return self.digests[path]


def matching(read: Callable[[str], bytes], pattern: str) -> list[str]:
    """The files that are not source, and whose paths match a regular expression."""
    return list(filter(None, os.fsdecode(read(MATCHING + pattern)).split("\0")))
