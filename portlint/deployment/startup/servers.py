"""The configuration files of supervisord, uWSGI, gunicorn and cron."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from portlint.deployment.document import Document
from portlint.deployment.startup import cron
from portlint.deployment.startup.events import Enter, Event, Export, Leave, Read
from portlint.deployment.startup.locate import Locator
from portlint.deployment.startup.programs import operands, option
from portlint.deployment.syntax import ini
from portlint.deployment.syntax.ini import Setting
from portlint.deployment.syntax.words import split
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Command
from portlint.model.records import Site

_SUPERVISOR_VARIABLE = re.compile(r"%\(ENV_(\w+)\)[sd]")
_UWSGI_VARIABLE = re.compile(r"\$\((\w+)\)")
_PAIR = re.compile(r"(\w+)=(\"[^\"]*\"|'[^']*'|[^,]*)")


class Configuration(NamedTuple):
    settings: Sequence[Setting] = ()
    events: Iterable[Event] = ()
    includes: Sequence[str] = ()
    """Globs of further files."""
    files: Sequence[str] = ()
    """Those that were read."""
    is_whole: bool = True


class Server(NamedTuple):
    files: Callable[[Sequence[str]], list[str]]
    """The files that its arguments name."""
    usual: tuple[str, ...]
    """The files that it looks for otherwise."""
    read: Callable[[Document], Configuration]
    needs_file: bool = False
    sets: tuple[str, ...] = ()
    """The options that take `NAME=value`."""
    packaged: tuple[str, ...] = ()
    """Globs of what it reads if it has no file of its own, through a distribution's."""
    options_variable: str = ""
    """The variable that gives it further options."""


def configuration(
    server: Server, arguments: Sequence[str], workspace: Workspace, locator: Locator, folder: str
) -> Configuration:
    """Of the server's file, and all that this includes."""
    named = server.files(arguments)
    found = (locator.find(each, folder) for each in named or server.usual)
    files = list(filter(None, found))[: len(named) or 1]
    is_whole = len(files) >= max(len(named), server.needs_file)
    if not files and server.packaged:
        files = list(dict.fromkeys(p for each in server.packaged for p in locator.matching(each)))
        is_whole &= bool(files)
    settings, events = list[Setting](), list[Event]()
    for path in files:  # It grows by what each file includes.
        with workspace.reporting(path):
            own = server.read(workspace.open(path))
            settings += own.settings
            events += own.events
            for pattern in own.includes:
                included = locator.matching(pattern, path)
                is_whole &= bool(included)
                files += [each for each in included if each not in files]
    is_whole &= workspace.unreadable.keys().isdisjoint(files)
    return Configuration(settings, events, files=files, is_whole=is_whole)


def _supervisord(document: Document) -> Configuration:
    settings: list[Setting] = []
    events: list[Event] = []
    includes: list[str] = []
    for each in ini.parse(document, indents_continue=True):
        each = each._replace(key=each.key.lower())
        if (each.section, each.key) == ("include", "files"):
            includes += re.sub(r"%\(\w+\)s", "*", each.value.replace("%(here)s", ".")).split()
        events += _reads(document, each, _SUPERVISOR_VARIABLE, required=True)
        value = re.sub(r"%\(\w+\)\d*[sd]", "*", _SUPERVISOR_VARIABLE.sub(r"${\1}", each.value))
        settings.append(each._replace(value=value))
        if each.key == "environment":
            for name, given in _PAIR.findall(value):
                events.append(Export(name, document.find(name, each.site), given.strip("\"'")))
    for each in (each for each in settings if each.key == "command"):
        folders = [s.value for s in settings if (s.section, s.key) == (each.section, "directory")]
        events += [Enter(*folders[-1:]), Command(split(each.value), each.site), Leave()]
    return Configuration(settings, events, includes)


def _uwsgi(document: Document) -> Configuration:
    settings: list[Setting] = []
    events: list[Event] = []
    for each in ini.parse(document):
        events += _reads(document, each, _UWSGI_VARIABLE, required=False)
        value = re.sub(r"%\(.*?\)|%\w", "*", _UWSGI_VARIABLE.sub(r"${\1}", each.value))
        settings.append(each._replace(value=value))
        if each.key in ("if-env", "if-not-env"):
            name = value.partition("=")[0]
            events.append(Read(name, document.find(name, each.site)))
        elif each.key == "env":
            name, _, given = value.partition("=")
            events.append(
                Export(name.strip(), document.find(name.strip(), each.site), given.strip())
            )
        elif each.key in ("module", "wsgi", "wsgi-file", "file"):
            events.append(Command(("python", "-m", value), each.site))
        elif each.key.startswith(("attach-daemon", "exec-")):
            events.append(Command(("sh", "-c", value), each.site))
        elif each.key in ("cron", "unique-cron"):  # Five fields of time come first.
            events.append(Command(("sh", "-c", value.split(maxsplit=5)[-1]), each.site))
    includes = [each.value.partition(":")[0] for each in settings if each.key in ("ini", "include")]
    return Configuration(settings, events, includes)


def _crontab(document: Document) -> Configuration:
    return Configuration(events=cron.table(document))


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


_GUNICORN = Server(
    lambda words: option(words, "-c", "--config"),
    ("gunicorn.conf.py",),
    _gunicorn,
    sets=("-e", "--env"),
    options_variable="GUNICORN_CMD_ARGS",
)
_CRON = Server(
    lambda words: [],
    (),
    _crontab,
    # The last two are names for a table that the image's build installs with `crontab`.
    packaged=("/etc/crontab*", "/etc/cron.d/*", "/var/spool/cron/*", "*crontab", "*.cron"),
)
_CRON_WITH_FILE = Server(lambda words: operands(words, ("-u",))[-1:], (), _crontab)
SERVERS = {
    "supervisord": Server(
        lambda words: option(words, "-c", "--configuration"),
        ("supervisord.conf",),
        _supervisord,
        needs_file=True,
        packaged=("/etc/supervisor/conf.d/*.conf", "/etc/supervisor.d/*.ini"),
    ),
    "uwsgi": Server(
        lambda words: [w.removeprefix("--ini=") for w in words if w.endswith(".ini")],
        (),
        _uwsgi,
        sets=("--env",),
    ),
    "gunicorn": _GUNICORN,
    "gunicorn.app.wsgiapp": _GUNICORN,
    **dict.fromkeys(("cron", "crond"), _CRON),
    **dict.fromkeys(("crontab", "supercronic"), _CRON_WITH_FILE),
    "yacron": Server(lambda words: option(words, "-c", "--config"), (), _crontab),
}
