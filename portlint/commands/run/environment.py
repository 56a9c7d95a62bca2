"""Picks the variables that a command may have."""

import os
from collections.abc import Collection, Iterable, Mapping

from portlint.contract import Contract
from portlint.contract.wildcards import matches
from portlint.model.errors import PortlintError

_SHELLS_OWN = ("_", "SHLVL", "OLDPWD", "COLUMNS", "LINES")


def choose_variables(
    contract: Contract, given: Mapping[str, str], source: str, families: Iterable[str] = ()
) -> dict[str, str]:
    """The declared variables and the OS basics. `given`, from `source`, wins over the shell.

    A library's family comes only from `given`: the shell's `AWS_PROFILE` is what a run must lack.
    """
    # portlint: allow env.whole -- the contract picks from it
    offered = {**os.environ, **given}
    chosen = {name: value for name, value in offered.items() if contract.allows_variable(name)}
    chosen |= {name: given[name] for each in families for name in given if matches(each, name)}
    missing = [
        f"`{entry.value}`"
        for entry in contract.env
        if entry.required and not any(matches(entry.value, n) and v for n, v in chosen.items())
    ]
    if missing:
        raise PortlintError(
            f"required by the contract, but unset or empty: {', '.join(dict.fromkeys(missing))}\n"
            f"Give a value in the shell or in {source}."
        )
    return chosen


def inherited(image: Collection[tuple[str, str | None]]) -> dict[str, str]:
    """The shell's variables that are as the image sets them, which no deployment lacks."""
    # portlint: allow env.whole -- the image picks from it
    return dict(pair for pair in os.environ.items() if pair in image)


def withheld(given: Iterable[str], chosen: Iterable[str]) -> frozenset[str]:
    """The variables that are set, in an env file or the shell, and that the command lacks."""
    # portlint: allow env.whole -- only the names are used
    return frozenset({*os.environ, *given} - {*chosen, *_SHELLS_OWN})
