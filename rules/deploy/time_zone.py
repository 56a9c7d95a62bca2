"""Results that depend on the machine's time zone."""

from collections.abc import Iterator

from portlint.api import Call, Contract, Finding, Found, Problem, on_call, on_method, rule

_ALWAYS = (
    *("datetime.datetime.today", "datetime.date.today", "datetime.date.fromtimestamp"),
    *("time.localtime", "time.mktime", "time.ctime"),
)
# Each with the argument that takes the machine's zone out of it.
_UNLESS_GIVEN = {
    "datetime.datetime.now": (0, "tz"),
    "datetime.datetime.fromtimestamp": (1, "tz"),
    "time.strftime": (1, "t"),
    "time.asctime": (0, "t"),
}
_PARTS = ("FullYear", "Month", "Date", "Day", "Hours")
_GETTERS = (*(f"get{part}" for part in _PARTS), "getTimezoneOffset", "toDateString", "toTimeString")
_SETTERS = tuple(f"set{part}" for part in _PARTS)
_FORMATS = tuple(f"toLocale{part}String" for part in ("", "Date", "Time"))


@rule("clock.local", severity="off")
def local_time(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A result depends on the machine's time zone.

    It differs between a laptop and a container, which usually runs in UTC. Name the zone, as in
    `datetime.now(timezone.utc)`, or declare `TZ` in the contract as `"external"` and set it
    wherever the service runs.
    """
    if not contract.env.covers("TZ"):
        yield Problem(
            f"`{finding.value}` depends on the machine's time zone",
            'name the zone, or add "TZ" to "env" as "external" and set it',
        )


@on_call(*_ALWAYS, *_UNLESS_GIVEN)
def in_local_time(call: Call) -> Iterator[Found]:
    zone = call.argument(*_UNLESS_GIVEN[call.name]) if call.name in _UNLESS_GIVEN else None
    if zone is None or zone.is_none:
        yield Found("clock", "clock.local", call.name)


# Methods are found by name. A hook on `now().astimezone` would have every timestamp followed.
@on_method("astimezone")
def to_local_time(call: Call) -> Iterator[Found]:
    zone = call.argument(0, "tz")
    if call.is_python and (zone is None or zone.is_none):
        yield Found("clock", "clock.local", "datetime.datetime.astimezone")


@on_method(*_GETTERS, *_SETTERS, *_FORMATS)
def of_a_date(call: Call) -> Iterator[Found]:
    method = call.spelling.rpartition(".")[2]
    if call.is_python or (method in _FORMATS and call.argument(1)):  # Options may name a zone.
        return
    # Numbers have `toLocaleString` too, and forms `setDate`. A date's getters take no argument.
    is_anyones = method in ("toLocaleString", "setDate") or (method in _GETTERS and call.positional)
    if not is_anyones or call.name.startswith("Date()."):
        yield Found("clock", "clock.local", f"Date().{method}")
