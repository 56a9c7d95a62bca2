"""argparse: a parsed option is whatever the user gave, or its default."""

from collections.abc import Iterable, Iterator

from portlint.api import Attribute, Call, Text, Use, Value, attribute_of

_GIVE_A_PARSER = {
    "add_subparsers",
    "add_parser",
    "add_argument_group",
    "add_mutually_exclusive_group",
}
_DEEPEST = 8


@attribute_of("argparse.ArgumentParser().parse_args().*")
def parsed_option(attribute: Attribute) -> list[Text | Value] | None:
    name = attribute.name.rpartition(".")[2]
    parsers = (parser for parsing in attribute.base.calls() for parser in parsing.receiver.calls())
    defaults: list[Text | Value] = []
    for option in (each for parser in parsers for each in _options(parser.uses(), 0)):
        if "default" not in option.keywords or _destination(option) != name:
            continue
        kind = option.argument(None, "type", surely=True)
        if kind and "argparse.FileType()" in kind.names():
            return [attribute.outside("open()")]
        default = option.argument(None, "default")
        defaults += [each for each in default.options() if each.is_text] if default else []
    return [Text.unknown(), *defaults] if defaults else None


def _options(uses: Iterable[Use], depth: int) -> Iterator[Call]:
    for use in uses if depth < _DEEPEST else ():
        if use.kind == "receiver" and use.name == "add_argument":
            yield from filter(None, [use.call])
        elif use.kind in ("bound", "called") or use.name in _GIVE_A_PARSER:
            yield from _options(use.then(), depth + 1)


def _destination(option: Call) -> str:
    given = option.argument(None, "dest", surely=True)
    flags = [
        flag for value in ([given] if given else option.positional) for flag in value.literals()
    ]
    flags.sort(key=lambda flag: not flag.startswith("--"))
    return next(iter(flags), "").lstrip("-").replace("-", "_")
