"""The file that every watched process appends to: one Python literal a line."""

from __future__ import annotations

from errno import EDQUOT, EFBIG, ENOSPC
from os import O_APPEND, O_WRONLY, close, environ, fsdecode, unlink
from os import open as open_file  # bound now, before the program's tests can replace them
from os import write as write_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

NAME = "journal"

path = ""
_written: set[tuple[object, ...]] = set()
_variables: dict[bytes, bytes] = environ._data  # type: ignore[attr-defined]


def open_in(folder: str) -> None:
    global path
    path = f"{folder}/{NAME}"


def write(*record: object) -> None:
    """Append a record, once. Nothing is buffered, so a killed process loses nothing."""
    if record in _written:
        return
    _written.add(record)
    try:
        # Opened anew each time: a daemon closes every descriptor, and may reuse the number.
        descriptor = open_file(path, O_WRONLY | O_APPEND)
        try:
            write_bytes(descriptor, f"{record!a}\n".encode())
        finally:
            close(descriptor)
    except OSError as error:
        if error.errno in (ENOSPC, EDQUOT, EFBIG):
            # A journal with gaps would pass for a clean run, and removing it takes no room.
            guarded(unlink)(path)
        else:
            _written.discard(record)


def guarded(observe: Callable[..., object]) -> Callable[..., None]:
    """A fault in the probe goes to the journal, and never into the program."""

    def attempt(*arguments: object) -> None:
        try:
            observe(*arguments)
        except RecursionError:
            pass  # the program's own next call is about to raise it
        except Exception as error:
            write("fault", f"{type(error).__name__} in {observe.__name__}")

    return attempt


def environment() -> dict[str, str]:
    """The variables as they are now, without that counting as a read."""
    return {fsdecode(name): fsdecode(value) for name, value in _variables.copy().items()}
