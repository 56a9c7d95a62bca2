"""Results that depend on the machine's time zone."""

from collections.abc import Iterator

from portlint.api import Call, Contract, Finding, Found, Problem, on_call, rule

_ALWAYS = (
    *("datetime.datetime.today", "datetime.date.today", "datetime.date.fromtimestamp"),
    *("time.localtime", "time.mktime", "time.ctime"),
)
# Each with the argument that takes the machine's zone out of it.
_UNLESS_GIVEN = {
    "datetime.datetime.now": (0, "tz"),
    "datetime.datetime.fromtimestamp": (1, "tz"),
    "datetime.datetime.now().astimezone": (0, "tz"),
    "time.strftime": (1, "t"),
    "time.asctime": (0, "t"),
}
_PARTS = ("FullYear", "Month", "Date", "Day", "Hours")
_OF_A_DATE = (
    *(f"Date().{verb}{part}" for verb in ("get", "set") for part in _PARTS),
    *("Date().getTimezoneOffset", "Date().toDateString", "Date().toTimeString"),
)
_FORMATS = tuple(f"Date().toLocale{part}String" for part in ("", "Date", "Time"))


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


@on_call(*_ALWAYS, *_UNLESS_GIVEN, *_OF_A_DATE, *_FORMATS)
def in_local_time(call: Call) -> Iterator[Found]:
    if call.name in _UNLESS_GIVEN:
        zone = call.argument(*_UNLESS_GIVEN[call.name])
        if zone is not None and not zone.is_none:
            return
    if call.name not in _FORMATS or call.argument(1) is None:  # Its options may name a zone.
        yield Found("clock", "clock.local", call.name)
