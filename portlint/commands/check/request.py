"""What a caller asks of a check or a scan."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from portlint.driver.request import Options
from portlint.model.results import Severity
from portlint.project import Override


class Request(NamedTuple):
    """The command line's options. Relative paths start at the working directory."""

    paths: tuple[Path, ...] = ()
    contract: Path | None = None
    fail_on: Severity | None = None
    severity: tuple[Override, ...] = ()
    since: str | None = None
    tracked: bool = False
    isolated: bool = False
    options: Options = Options()
    warn: Callable[[str], None] | None = None
    """Shows a line to someone who is waiting for the result."""
