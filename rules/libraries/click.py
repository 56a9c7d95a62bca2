"""click and typer: `envvar=`, the names that `auto_envvar_prefix` makes up, and file options."""

import re
from collections.abc import Iterator

from portlint.api import Call, Definition, Found, Site, Text, Value, inputs, on_call, result_of

from ..env import reads
from ..env.declared import UNTOLD, Declared, of_type, text_of, type_named
from ..fs.writes import may_write, paths_in, write

_CLICKS = ("click", "rich_click", "asyncclick", "cloup")
_PARAMETERS = ("option", "argument", "Option", "Argument", "password_option", "confirmation_option")
_DROPPED_SUFFIX = re.compile(r"_(?:command|cmd|group|grp)$")
"""click leaves it out of the name that it gives a command."""
_DEEPEST_GROUP = 6

typer_parameters = inputs("typer.Option", "typer.Argument")


@on_call(*(f"{library}.{name}" for library in _CLICKS for name in _PARAMETERS))
def click_parameter(call: Call) -> Iterator[Found]:
    default = call.argument(None, "default", surely=True)
    required = call.argument(None, "required", surely=True)
    yield from _named(call, default, required=bool(required and required.constants() == [True]))
    allowed = call.argument(None, "allow_from_autoenv", surely=True)
    if not call.name.endswith(".option") or (allowed and allowed.constants() == [False]):
        return
    if command := call.decorated:
        declarations = [literal for value in call.positional for literal in value.literals()]
        yield from _automatic(command, _parameter_name(declarations), default)


@on_call("typer.Option", "typer.Argument", "cyclopts.Parameter")
def typer_parameter(call: Call) -> Iterator[Found]:
    parameter = call.described_parameter
    if any(use.kind == "default" for use in call.uses()):
        default = call.argument(0, "default", surely=True)
    else:  # Inside `Annotated`, the parameter keeps its own default.
        default = parameter[0].default_of(parameter[1]) if parameter else None
    default = None if default and "Ellipsis" in default.names() else default
    yield from _named(call, default)
    if call.name == "typer.Option" and parameter:
        yield from _automatic(*parameter, default)


def _named(call: Call, default: Value | None, required: bool = False) -> Iterator[Found]:
    if variables := call.argument(None, "envvar", "env_var", surely=True):
        names = variables.flattened().texts()
        is_required, declared = required and len(names) == 1, _declared(call, default)
        yield from reads.read(names, default=default, required=is_required, declared=declared)


def _declared(call: Call, default: Value | None) -> Declared:
    """An empty variable counts as unset. Without `type=`, the default's type is taken."""
    given, flag, many = (
        call.argument(None, k, surely=True) for k in ("type", "is_flag", "multiple")
    )
    kinds = {type(each).__name__ for each in default.constants()} if default else set()
    if flag or many:
        declared = Declared("bool" if flag else "list")
    elif given:
        declared = of_type(given)
    else:
        declared = Declared(type_named(kinds.pop()) if len(kinds) == 1 else None)
    declared = declared.strict(takes_empty=True) if declared.type else UNTOLD
    if not (given or default or flag or many) and call.name.startswith(("click", "rich_click")):
        declared = Declared()
    return declared._replace(description=text_of(call.argument(None, "help", surely=True)))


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
        named = decorator.argument(0, "name", surely=True)
        names = named.literals() if named else []
        if applications := decorator.receiver.calls():
            inherited = [p for app in applications for p in _application_prefixes(app, depth)]
            if decorator.spelling.endswith("callback") or _is_only_command(applications[0]):
                return inherited
            return _extended(inherited, names or [command.name])
        names = names or [_DROPPED_SUFFIX.sub("", command.name)]
        parents = [(group, names) for group in decorator.receiver.definitions()]
        return [
            prefix
            for group, given in parents or _groups_adding(command)
            for prefix in _extended(_prefixes(group, depth + 1), given or names)
        ]
    return []


def _extended(prefixes: list[Text], names: list[str]) -> list[Text]:
    return [Text.join([prefix, "_", name]) for prefix in prefixes for name in names]


def _application_prefixes(application: Call, depth: int) -> list[Text]:
    """A typer application's own prefix, or else that of each one that it is added to."""
    if (own := _configured(application)) or depth >= _DEEPEST_GROUP:
        return own
    found = []
    for adding in _additions(application):
        outer = [p for a in adding.receiver.calls() for p in _application_prefixes(a, depth + 1)]
        named = adding.argument(None, "name") or application.argument(None, "name")
        found += _extended(outer, named.literals()) if named else outer
    return found


def _configured(call: Call) -> list[Text]:
    settings = call.argument(None, "context_settings", surely=True)
    prefix = settings.get("auto_envvar_prefix") if settings else None
    return prefix.texts() if prefix else []


def _given_when_run(command: Definition) -> list[Text]:
    given = command.project.keyed("auto_envvar_prefix")
    runs = (command.name, f"{command.name}.main")
    return [text for each in given if each.holder in runs for text in each.value.texts()]


def _groups_adding(command: Definition) -> Iterator[tuple[Definition, list[str]]]:
    """Each group that adds the command, with any name that it adds it under."""
    for call in command.project.method_calls("add_command"):
        if (added := call.argument(0, "cmd")) and command in added.definitions():
            named = call.argument(1, "name", surely=True)
            for group in call.receiver.definitions():
                yield group, named.literals() if named else []


def _additions(application: Call) -> list[Call]:
    return [
        call
        for call in application.project.method_calls("add_typer")
        if application.site in _made_at(call.argument(0, "typer_instance"))
    ]


def _is_only_command(application: Call) -> bool:
    """A typer application with one command, and no callback, is that command."""
    members = [
        call
        for method in ("command", "callback", "add_typer")
        for call in application.project.method_calls(method)
        if application.site in _made_at(call.receiver)
    ]
    return len(members) == 1 and not _additions(application)


def _made_at(value: Value | None) -> list[Site]:
    return [call.site for call in value.calls()] if value else []


@result_of("typer.Option", "typer.Argument")
def typer_default(call: Call) -> list[Value] | None:
    """The parameter holds the default when the user gives nothing."""
    default = call.argument(0, "default", surely=True)
    return [default] if default and default.is_text else None


@on_call("argparse.FileType", "click.File", "click.types.File")
def file_option(call: Call) -> Iterator[Found]:
    """The user names the file, or else the option's default does."""
    mode = call.argument(0, "mode", surely=True)
    if mode is None or not may_write(mode):
        return
    options = (use.call for use in call.uses() if use.kind == "argument" and use.call)
    defaults = filter(None, (each.argument(None, "default", surely=True) for each in options))
    yield from write([Text.unknown(), *(p for each in defaults for p in paths_in(each))], mode=mode)
