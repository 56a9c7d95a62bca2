"""Tells whether a provider's function can stand in for a call, and which one to add if none can."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import tomli

from portlint.languages.editing import UNKNOWN, CallSite, Wrapper

_SIGNATURE = re.compile(r"(\w+)\((.*?)\)(?= ->|:|$)")
_PARAMETER = re.compile(r"(\w+)(\??):.*?(?: = (.*))?")


class Template(NamedTuple):
    """A row of functions.toml."""

    signature: str
    wrapper: Wrapper
    """The function that the row would add."""


class Replacement(NamedTuple):
    function: str
    keeps_arguments: bool
    """False if the function supplies them itself, as `utcnow()` may for `now(timezone.utc)`.

    Also for `new Date`, which has no brackets to keep.
    """


def template_for(language: str, call: CallSite) -> Template | None:
    signature = _signatures()[language].get(call.name, "")
    if not (parsed := _SIGNATURE.match(signature)):
        return None
    listed = parsed[2].split(", ")
    parameters = [found for each in listed if (found := _PARAMETER.fullmatch(each))]
    defaults = {each[1]: "undefined" if each[2] else each[3] for each in parameters}
    positional = [*defaults][: [*listed, "*"].index("*")]
    arguments = tuple((None if each in positional else each, f"${each}") for each in defaults)
    inner = call._replace(arguments=arguments)
    return Template(signature, Wrapper(parsed[1], positional, defaults, inner))


def replacement(wrapper: Wrapper, call: CallSite, template: Template | None) -> Replacement | None:
    """How to call `wrapper` so that the library gets the same arguments as from `call`.

    For `datetime.now(tz=UTC)`, `def now(zone=UTC): return datetime.now(zone)` cannot be given the
    same arguments, since it has no `tz`. Called with none, it passes `tz=UTC`, and so it serves.
    """
    library = template.wrapper if template else Wrapper("", (), {}, call)
    # Numbered, so that one unknown argument never counts as the same as another.
    arguments = [(k, f"?{n}" if v == UNKNOWN else v) for n, (k, v) in enumerate(call.arguments)]
    wanted = {**library.defaults, **_by_name(arguments, library.positional)}
    for given in (arguments, []) if wrapper.call.name == call.name else ():
        values = {**wrapper.defaults, **_by_name(given, wrapper.positional)}
        inner = _by_name(wrapper.call.arguments, library.positional)
        passed = {k: values[v[1:]] if v.startswith("$") else v for k, v in inner.items()}
        is_valid = values.keys() == wrapper.defaults.keys() and None not in values.values()
        if is_valid and {**library.defaults, **passed} == wanted:
            return Replacement(wrapper.name, given is arguments and call.callee != call.site)
    return None


def _by_name(
    arguments: Iterable[tuple[str | None, str]], positional: Sequence[str]
) -> dict[str, str]:
    names = dict(enumerate(positional))
    return {key or names.get(n, str(n)): value for n, (key, value) in enumerate(arguments)}


@cache
def _signatures() -> Mapping[str, Mapping[str, str]]:
    return tomli.loads(files(__package__).joinpath("functions.toml").read_text("utf-8"))
