"""Parses with libcst, which spends a third of its time on validating the nodes that it builds."""

import threading

import libcst as cst


class _State(threading.local):
    is_trusted = False


_state = _State()


def _validate_unless_trusted(node: cst.CSTNode) -> None:
    if not _state.is_trusted:
        node._validate()


# To any other user of libcst in this process, it behaves as before.
cst.CSTNode.__post_init__ = _validate_unless_trusted  # type: ignore[method-assign, assignment]


def parse(lines: list[str], is_trusted: bool) -> cst.Module:
    """Code is trusted once `ast` has accepted it."""
    _state.is_trusted = is_trusted
    try:
        return cst.parse_module("\n".join(lines) + "\n")
    finally:
        _state.is_trusted = False
