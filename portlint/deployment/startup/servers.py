"""The configuration files of supervisord, uWSGI and gunicorn."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from portlint.deployment.document import Document
from portlint.deployment.startup.programs import option
from portlint.deployment.startup.shell import Enter, Event, Export, Leave, Read
from portlint.deployment.syntax import ini
from portlint.deployment.syntax.ini import Setting
from portlint.deployment.syntax.words import split
from portlint.model.deployment import Command
from portlint.model.records import Site

_SUPERVISOR_VARIABLE = re.compile(r"%\(ENV_(\w+)\)[sd]")
_UWSGI_VARIABLE = re.compile(r"\$\((\w+)\)")
_PAIR = re.compile(r"(\w+)=(\"[^\"]*\"|'[^']*'|[^,]*)")


class Configuration(NamedTuple):
    settings: Sequence[Setting] = ()
    events: Sequence[Event] = ()


class Server(NamedTuple):
    files: Callable[[Sequence[str]], list[str]]
    """The files that its arguments name."""
    usual: tuple[str, ...]
    """The files that it looks for otherwise."""
    read: Callable[[Document], Configuration]
    needs_file: bool = False


def _supervisord(document: Document) -> Configuration:
    settings: list[Setting] = []
    events: list[Event] = []
    for each in ini.parse(document, indents_continue=True):
        events += _reads(document, each, _SUPERVISOR_VARIABLE, required=True)
        value = re.sub(r"%\(\w+\)\d*[sd]", "*", _SUPERVISOR_VARIABLE.sub(r"${\1}", each.value))
        settings.append(each._replace(value=value))
        if each.key == "environment":
            for name, given in _PAIR.findall(value):
                events.append(Export(name, document.find(name, each.site), given.strip("\"'")))
    for each in (each for each in settings if each.key == "command"):
        folders = [s.value for s in settings if (s.section, s.key) == (each.section, "directory")]
        events += [Enter(*folders[-1:]), Command(split(each.value), each.site), Leave()]
    return Configuration(settings, events)


def _uwsgi(document: Document) -> Configuration:
    settings: list[Setting] = []
    events: list[Event] = []
    for each in ini.parse(document):
        events += _reads(document, each, _UWSGI_VARIABLE, required=False)
        value = re.sub(r"%\(.*?\)|%\w", "*", _UWSGI_VARIABLE.sub(r"${\1}", each.value))
        settings.append(each._replace(value=value))
        if each.key in ("if-env", "if-not-env"):
            events.append(Read(value, document.find(value, each.site)))
        elif each.key == "env":
            name, _, given = value.partition("=")
            events.append(
                Export(name.strip(), document.find(name.strip(), each.site), given.strip())
            )
        elif each.key in ("module", "wsgi", "wsgi-file", "file"):
            events.append(Command(("python", "-m", value), each.site))
        elif each.key.startswith(("attach-daemon", "exec-")):
            events.append(Command(("sh", "-c", value), each.site))
    return Configuration(settings, events)


def _reads(
    document: Document, setting: Setting, variable: re.Pattern[str], required: bool
) -> Iterator[Read]:
    for match in variable.finditer(document.text, *document.offsets(setting.site)):
        yield Read(match[1], document.site(*match.span(1)), required)


def _gunicorn(document: Document) -> Configuration:
    """The file is Python, so the analysis finds its reads and reports its syntax errors."""
    try:
        module = ast.parse(document.text)
    except (SyntaxError, ValueError):
        return Configuration()
    settings: list[Setting] = []
    events: list[Event] = []
    for node in ast.walk(module):
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            column = target.col_offset + 1
            site = Site(document.path, node.lineno, column, node.lineno, column + len(target.id))
            for item in getattr(node.value, "elts", [node.value]):
                value = str(item.value) if isinstance(item, ast.Constant) else "*"
                settings.append(Setting("", target.id, value, site))
                name, equals, given = value.partition("=")
                if target.id == "raw_env":
                    events.append(Export(name, site, given if equals else "*"))
                elif target.id == "wsgi_app":
                    events.append(Command(("python", "-m", value), site))
    return Configuration(settings, events)


_GUNICORN = Server(lambda words: option(words, "-c", "--config"), ("gunicorn.conf.py",), _gunicorn)
SERVERS = {
    "supervisord": Server(
        lambda words: option(words, "-c", "--configuration"),
        ("supervisord.conf",),
        _supervisord,
        needs_file=True,
    ),
    "uwsgi": Server(
        lambda words: [w.removeprefix("--ini=") for w in words if w.endswith(".ini")], (), _uwsgi
    ),
    "gunicorn": _GUNICORN,
    "gunicorn.app.wsgiapp": _GUNICORN,
}
