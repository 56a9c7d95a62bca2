"""What a caller asks of a check or a scan."""

from pathlib import Path
from typing import NamedTuple

from portlint.engine.request import Options
from portlint.project import Override
from portlint.results import Severity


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
