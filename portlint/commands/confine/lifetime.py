"""Tells the writes that may be lost at a restart from those that must last."""

import re

from portlint.commands.confine.needs import Write
from portlint.model.deployment import is_within

_DISPOSABLE_FOLDERS = ("/tmp", "/var/tmp", "/run", "/var/run", "/var/cache", "/var/log")
_DISPOSABLE_NAME = re.compile(
    r"<tmp>|__pycache__|[._]?(?:te?mp|caches?|logs?)|[\w.-]+[._-]cache"
    r"|\.gunicorn|\.npm"  # a control socket, and a cache
    r"|\$\{(?:\w+_)?(?:TE?MP|CACHE|LOGS?)_?(?:DIR|DIRECTORY|FOLDER|PATH|FILE|HOME)\}",
    re.IGNORECASE,
)
_DISPOSABLE_FILE = re.compile(r".*\.(?:log(?:\.[\d*]+)?|pid|sock|socket|lock|tmp)")


def is_data(write: Write, place: str) -> bool:
    """Everything is, unless its entry or its name says that it is temporary, a cache or a log.

    `place` is where the write lands. Only the names in the entry are evidence: a project may be
    installed in `/srv/cache`.
    """
    if write.persistent is not None:
        return write.persistent
    if write.has_database:
        return True
    names = write.path.split("/")
    return not (
        any(is_within(place, folder) for folder in _DISPOSABLE_FOLDERS)
        or any(map(_DISPOSABLE_NAME.fullmatch, names))
        or (not write.is_folder and _DISPOSABLE_FILE.fullmatch(names[-1]))
    )
