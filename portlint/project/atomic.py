"""Replaces a file all at once, so that an interruption or a full disk leaves it whole."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from portlint.model.errors import PortlintError
from portlint.project import relative


def write_atomically(path: Path, content: bytes) -> None:
    """Keeps an existing file's permissions, and writes through a link."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        with open(scratch, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        os.replace(scratch, target)
    except OSError as error:
        raise PortlintError(f"cannot write {relative(path, '.')}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            scratch.unlink()
