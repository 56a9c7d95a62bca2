"""JavaScript's `Date`, which is the clock when called with nothing and otherwise a type."""

from collections.abc import Iterator

from portlint.api import Call, Found, on_call

from .injection import is_injection_point


@on_call("Date")
def current_date(call: Call) -> Iterator[Found]:
    if call.argument(0) is None:
        yield Found("clock", "clock.now", "new Date", injected=is_injection_point(call))
