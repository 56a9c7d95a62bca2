"""Reads each file once, and remembers which ones the analysis asked for."""

from hashlib import sha256

from portlint.driver.request import Sources

LARGEST_FILE = 20_000_000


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

    def digest(self, path: str) -> str:
        if path not in self.digests:
            data: bytes | OSError
            try:
                data = self.sources.read(path)
                if len(data) > LARGEST_FILE:
                    raise OSError(f"the file is larger than {LARGEST_FILE // 10**6} MB")
            except OSError as error:
                data = error
            self._data[path] = data
            self.digests[path] = (
                f"!{data}" if isinstance(data, OSError) else sha256(data).hexdigest()
            )
        return self.digests[path]
