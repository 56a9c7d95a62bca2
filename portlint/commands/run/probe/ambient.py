"""Records the project's own calls for the time and for randomness, on Python 3.12 and later.

Monitoring switches itself off for each function and each call site once it has seen it.
"""

from __future__ import annotations

import sys
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType

from . import journal, stack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_APIS = {
    ("clock", "time"): "time time_ns localtime gmtime ctime asctime strftime"
    " clock_gettime clock_gettime_ns",
    ("clock", "datetime"): "datetime.now datetime.utcnow datetime.today date.today",
    ("random", "random"): (
        "random randint randrange choice choices sample shuffle uniform getrandbits randbytes "
        "gauss triangular betavariate binomialvariate expovariate gammavariate lognormvariate "
        "normalvariate vonmisesvariate paretovariate weibullvariate Random SystemRandom"
    ),
    ("random", "os"): "urandom getrandom",
    ("random", "uuid"): "uuid1 uuid4 uuid6 uuid7",
    ("random", "secrets"): "token_bytes token_hex token_urlsafe choice randbelow randbits",
}
# With more arguments than this, the caller has supplied the time or the seed.
_MOST_ARGUMENTS = {
    **dict.fromkeys(("time.localtime", "time.gmtime", "time.ctime", "time.asctime"), 0),
    "time.strftime": 1,
    "random.Random": 0,
}
_PLAIN_CALLABLES = (BuiltinFunctionType, FunctionType, MethodType, type)
_FREE_TOOLS = (4, 3)  # the other ids are reserved for debuggers, coverage and profilers

_known: dict[object, tuple[str, str]] = {}


def watch() -> bool:
    """Whether monitoring could be switched on."""
    monitoring: Any = vars(sys)["monitoring"]
    tool = next((each for each in _FREE_TOOLS if monitoring.get_tool(each) is None), None)
    if tool is None:
        return False
    events, note_call = monitoring.events, journal.guarded(_called)

    def entered(code: CodeType, offset: int) -> object:
        role = stack.classify(code.co_filename)[0]
        if role in (stack.PROJECT, stack.GENERATED):
            monitoring.set_local_events(tool, code, events.CALL)
        return monitoring.DISABLE

    def calling(code: CodeType, offset: int, callee: object, first: object) -> object:
        if type(callee) in _PLAIN_CALLABLES:  # hashing anything else could run the program's code
            note_call(code, offset, callee, first)
        return monitoring.DISABLE

    monitoring.use_tool_id(tool, "portlint")
    monitoring.register_callback(tool, events.PY_START, entered)
    monitoring.register_callback(tool, events.CALL, calling)
    monitoring.set_events(tool, events.PY_START)
    return True


def _called(code: CodeType, offset: int, callee: object, first: object) -> None:
    _learn_loaded_modules()
    if type(callee) is MethodType and type(callee.__func__) is not FunctionType:
        return
    if callee in _known:
        kind, api = _known[callee]
        if "clock_gettime" in api and first != sys.modules["time"].CLOCK_REALTIME:
            return
        origin, (arguments, handed_in) = stack.origin(stack.caller()), _call_site(code, offset)
        if arguments <= _MOST_ARGUMENTS.get(api, arguments) and not origin[2]:
            journal.write(kind, origin, api, handed_in)


def _learn_loaded_modules() -> None:
    for kind, name in list(_APIS):
        module = sys.modules.get(name)
        if module is None or getattr(module.__spec__, "_initializing", False):
            continue
        for api in _APIS.pop((kind, name), "").split():
            member: object = module
            for part in api.split("."):
                member = getattr(member, part, None)
            if type(member) in _PLAIN_CALLABLES:
                _known[member] = kind, f"{name}.{api}"


def _call_site(code: CodeType, offset: int) -> tuple[int, bool]:
    """How many arguments are passed, and whether the callee came from a parameter or `self`."""
    import dis

    instructions = list(dis.get_instructions(code))
    call = next(each for each in instructions if each.offset == offset)

    def start(instruction: Any) -> tuple[int, int]:
        return instruction.positions.lineno, instruction.positions.col_offset

    looked_up = any(
        each.opname in ("LOAD_GLOBAL", "LOAD_NAME") and start(each) == start(call)
        for each in instructions
    )
    return sys.maxsize if call.opname == "CALL_FUNCTION_EX" else call.arg or 0, not looked_up
