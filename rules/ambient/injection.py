"""Tells a direct use of the clock or of randomness from an injection point."""

from collections.abc import Iterable

from portlint.api import Call, Reference, Use

_HANDED_OVER = (
    "argument",
    "default",
    "entry",
    "member",
    "bound",
    "returned",
    "supplied",
    "fallback",
)
_DEEPEST = 5


def is_handed_over(reference: Reference) -> bool:
    """`now=time.time`. One that came in as a parameter was reported where it was passed."""
    return not reference.value.handed_in and any(map(_hands_over, reference.uses()))


def _hands_over(use: Use) -> bool:
    if use.kind == "argument" and use.call and use.call.spelling in ("isinstance", "issubclass"):
        return False
    return use.kind in _HANDED_OVER


def is_injection_point(call: Call) -> bool:
    """`now = now or time.time()`, `default_factory=lambda: datetime.now(UTC)`, `rng.random()`."""
    return call.receiver.handed_in or _stands_in(call.uses(), 0)


def _stands_in(uses: Iterable[Use], depth: int) -> bool:
    for use in uses:
        if use.kind == "fallback":
            return True
        if use.kind == "supplied":
            return any(
                later.kind in ("argument", "default", "entry", "fallback") for later in use.then()
            )
        converts = use.kind in ("receiver", "called", "text", "operand", "bound") or (
            use.kind == "argument"
            and use.call
            and use.call.spelling in ("int", "str", "float", "round")
        )
        later = use.then(here=True) if converts and depth < _DEEPEST else ()
        if use.kind == "bound":
            later = (each for each in later if each.kind == "fallback")
        if _stands_in(later, depth + 1):
            return True
    return False
