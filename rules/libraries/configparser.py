"""A configparser that reads a shipped file, or looks each option up in the environment."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, Value, on_call, result_of

from ..data_files import ini_option
from ..env import reads

_PARSERS = ("configparser.ConfigParser()", "configparser.RawConfigParser()")
_GETTERS = ("get", "getint", "getfloat", "getboolean")
_OF_A_PARSER = [f"{parser}.{getter}" for parser in _PARSERS for getter in _GETTERS]
_OF_A_SECTION = [
    f"{parser}.__getitem__().{getter}"
    for parser in _PARSERS
    for getter in (*_GETTERS, "__getitem__")
]


@result_of(*_OF_A_PARSER, *_OF_A_SECTION)
def option(call: Call) -> list[Value] | None:
    parser, name = call.receiver, call.argument(call.name in _OF_A_PARSER, "option")
    section = call.argument(0, "section")
    if call.name in _OF_A_SECTION:
        section = next((each.argument(0) for each in parser.calls()), None)
        parser = next((each.receiver for each in parser.calls()), parser)
    given = (each.argument(None, "interpolation", surely=True) for each in parser.calls())
    hooks = [each.attribute("before_get") for each in given if each and each.is_first_party]
    if not (name and hooks):
        return ini_option(parser, section, name) if name and section else None
    names = [t if parser.assigned("optionxform") else t.mapped(str.lower) for t in name.texts()]
    other = Text.unknown()
    return [hook.called(other, other, each, other, other) for hook in hooks for each in names]


@on_call(*_OF_A_PARSER, *_OF_A_SECTION)
def overridden_option(call: Call) -> Iterator[Found]:
    pieces = (p for value in option.function(call) or () for t in value.texts() for p in t.pieces)
    yield from reads.read(Text.of(p.text, None, p.via) for p in pieces if p.kind == "env")
