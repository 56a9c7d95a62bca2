"""click and typer: `envvar=`, and the names that `auto_envvar_prefix` makes up."""

from collections.abc import Iterator

from portlint.api import Call, Definition, Found, Text, Value, on_call

from . import reads

_CLICKS = ("click", "rich_click", "asyncclick", "cloup")
_DEEPEST_GROUP = 6


@on_call(*(f"{c}.{n}" for c in _CLICKS for n in ("option", "argument", "Option", "Argument")))
def click_parameter(call: Call) -> Iterator[Found]:
    default = call.argument(None, "default", surely=True)
    yield from _named(call, default)
    allowed = call.argument(None, "allow_from_autoenv", surely=True)
    if not call.name.endswith(".option") or (allowed and allowed.constants() == [False]):
        return
    if command := call.decorated:
        declarations = [literal for value in call.positional for literal in value.literals()]
        yield from _automatic(command, _parameter_name(declarations), default)


@on_call("typer.Option", "typer.Argument", "cyclopts.Parameter")
def typer_parameter(call: Call) -> Iterator[Found]:
    as_default = [use for use in call.uses() if use.kind == "default"]
    default = call.argument(0 if as_default else None, "default", surely=True)
    yield from _named(call, None if default and "Ellipsis" in default.names() else default)
    if call.name == "typer.Option" and (parameter := call.described_parameter):
        yield from _automatic(*parameter, default)


def _named(call: Call, default: Value | None) -> Iterator[Found]:
    if variables := call.argument(None, "envvar", "env_var", surely=True):
        yield from reads.read(variables.flattened().texts(), default=default)


def _automatic(command: Definition, name: str, default: Value | None) -> Iterator[Found]:
    if name and any(command.project.keyed("auto_envvar_prefix")):
        names = (Text.join([p, "_", name]) for p in _prefixes(command, 0))
        yield from reads.read(
            (n.mapped(lambda s: s.upper().replace("-", "_")) for n in names), default=default
        )


def _parameter_name(declarations: list[str]) -> str:
    explicit = [each for each in declarations if each.isidentifier()]
    flags = sorted(declarations, key=lambda flag: not flag.startswith("--"))
    return next(iter(explicit or flags), "").partition("/")[0].strip("- ")


def _prefixes(command: Definition, depth: int) -> list[Text]:
    """A command's own prefix, or else its group's followed by its name."""
    for decorator in command.decorators() if depth < _DEEPEST_GROUP else ():
        if not decorator.spelling.endswith(("command", "group", "callback")):
            continue
        if own := _configured(decorator) or _given_when_run(command):
            return own
        inherited = [p for app in decorator.receiver.calls() for p in _configured(app)]
        if decorator.spelling.endswith("callback"):
            return inherited
        for group in decorator.receiver.definitions() or _groups_adding(command):
            inherited += _prefixes(group, depth + 1)
        named = decorator.argument(0, "name", surely=True)
        names = (named.literals() if named else []) or [command.name]
        if decorator.receiver.calls() and _is_only_command(decorator):
            return inherited
        return [Text.join([prefix, "_", name]) for prefix in inherited for name in names]
    return []


def _configured(call: Call) -> list[Text]:
    settings = call.argument(None, "context_settings", surely=True)
    prefix = settings.get("auto_envvar_prefix") if settings else None
    return prefix.texts() if prefix else []


def _given_when_run(command: Definition) -> list[Text]:
    given = command.project.keyed("auto_envvar_prefix")
    runs = (command.name, f"{command.name}.main")
    return [text for each in given if each.holder in runs for text in each.value.texts()]


def _groups_adding(command: Definition) -> list[Definition]:
    return [
        group
        for call in command.project.method_calls("add_command")
        if (added := call.argument(0, "cmd")) and command in added.definitions()
        for group in call.receiver.definitions()
    ]


def _is_only_command(decorator: Call) -> bool:
    """A typer application with one command, and no callback, is that command."""
    application = decorator.spelling.rpartition(".")[0]
    siblings = [
        call
        for method in ("command", "callback", "add_typer")
        for call in decorator.project.method_calls(method)
        if call.spelling == f"{application}.{method}"
    ]
    return len(siblings) == 1
