"""Compares two JSON results."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from portlint.contract.wildcards import matches

Pointer = tuple[str, ...]

ABSENT = object()

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}


class Difference(NamedTuple):
    pointer: Pointer
    first: object
    second: object
    cause: Literal["swapped", "may differ", "key", "length", "type", "value"]

    @property
    def is_fault(self) -> bool:
        return self.cause not in ("swapped", "may differ")


def parse_pointer(text: str) -> Pointer:
    """`items[*].id`, `items.*.id` and `$.items[].id` are the same."""
    dotted = re.sub(r"\[(\d*|\*)\]", lambda index: f".{index[1] or '*'}", text.strip())
    return tuple(filter(None, dotted.removeprefix("$").split(".")))


def type_name(value: object) -> str:
    return _TYPES.get(type(value), "number")


class Comparison:
    """What may differ between the results of runs with two sets of variables."""

    def __init__(
        self, first: Mapping[str, str], second: Mapping[str, str], may_differ: Sequence[Pointer]
    ) -> None:
        self._may_differ = may_differ
        self._swaps: dict[str, set[str]] = {}
        for name in first.keys() & second.keys():
            for old, new in zip(_forms(first[name]), _forms(second[name]), strict=False):
                if old != new:
                    self._swaps.setdefault(old, set()).add(new)

    def differences(self, first: object, second: object, at: Pointer = ()) -> Iterator[Difference]:
        if first is ABSENT or second is ABSENT:
            yield Difference(at, first, second, "key")
        elif type_name(first) != type_name(second):
            yield Difference(at, first, second, "type")
        elif isinstance(first, dict) and isinstance(second, dict):
            for key in first | second:
                one, other = first.get(key, ABSENT), second.get(key, ABSENT)
                yield from self.differences(one, other, (*at, key))
        elif isinstance(first, list) and isinstance(second, list):
            if len(first) != len(second):
                yield Difference(at, first, second, "may differ" if self._free(at) else "length")
            for index, (one, other) in enumerate(zip(first, second, strict=False)):
                yield from self.differences(one, other, (*at, str(index)))
        elif first != second and str(first) != str(second):  # NaN is not equal to itself
            if self._is_swap(str(first), str(second)):
                yield Difference(at, first, second, "swapped")
            else:
                yield Difference(at, first, second, "may differ" if self._free(at) else "value")

    def _free(self, at: Pointer) -> bool:
        parts = ".".join(at).split(".")  # a key may hold a dot
        return any(
            len(pattern) <= len(parts) and all(map(matches, pattern, parts))
            for pattern in self._may_differ
        )

    def _is_swap(self, first: str, second: str) -> bool:
        """Whether replacing some of the swapped values in `first` gives `second`."""
        if second in self._swaps.get(first, ()):
            return True
        olds = sorted(filter(None, self._swaps), key=len, reverse=True)
        if not olds:
            return False
        pieces = re.split(f"({'|'.join(map(_as_a_word, olds))})", first)
        ends = {0}
        for index, piece in enumerate(pieces):
            options = {piece, *self._swaps[piece]} if index % 2 else {piece}
            ends = {e + len(each) for e in ends for each in options if second.startswith(each, e)}
        return len(second) in ends


def _as_a_word(text: str) -> str:
    """A swapped `1` is not the `1` in `100`."""
    before, after = r"(?<![^\W_])" * text[0].isalnum(), r"(?![^\W_])" * text[-1].isalnum()
    return before + re.escape(text) + after


def _forms(value: str) -> list[str]:
    """A value, and the parts of it that a program may report instead."""
    forms = [value, value.rstrip("/")]
    with suppress(ValueError):
        url = urlsplit(value)
        if url.hostname:
            address = url.netloc.rpartition("@")[2]
            forms += [f"{url.scheme}://{address}", address, url.hostname, str(url.port or "")]
    return forms
