"""platformdirs and appdirs, whose folders are spelled as they are on Linux."""

from collections.abc import Iterator

from portlint.api import Attribute, Call, Found, Text, attribute_of, on_call, result_of

from ..fs.spelling import parse
from ..fs.writes import write

_FOLDERS = {
    "user_cache": "~/.cache/{}",
    "user_config": "~/.config/{}",
    "user_data": "~/.local/share/{}",
    "user_state": "~/.local/state/{}",
    "user_log": "~/.local/state/{}/log",
    "user_runtime": "/run/user/*/{}",
    "site_cache": "/var/cache/{}",
    "site_config": "/etc/xdg/{}",
    "site_data": "/usr/local/share/{}",
    "site_runtime": "/run/{}",
    "user_desktop": "~/Desktop",
    "user_documents": "~/Documents",
    "user_downloads": "~/Downloads",
}
_APPDIRS_LOG = "~/.cache/{}/log"
_MEMBERS = [f"{folder}_{form}" for folder in _FOLDERS for form in ("dir", "path")]
_LIBRARIES = ("platformdirs", "appdirs")
_CLASSES = ("platformdirs.PlatformDirs", "platformdirs.AppDirs", "appdirs.AppDirs")


@result_of(*(f"{library}.{member}" for library in _LIBRARIES for member in _MEMBERS))
def folder(call: Call) -> list[Text]:
    return _paths(call.name, call)


@attribute_of(*(f"{cls}().{member}" for cls in _CLASSES for member in _MEMBERS))
def folder_of_application(attribute: Attribute) -> list[Text] | None:
    paths = [path for call in attribute.base.calls() for path in _paths(attribute.name, call)]
    return paths or None


@on_call(*(f"platformdirs.{member}" for member in _MEMBERS))
def ensured(call: Call) -> Iterator[Found]:
    ensure = call.argument(None, "ensure_exists", surely=True)
    if ensure and ensure.constants() != [False]:
        yield from write(_paths(call.name, call), "folder")


def _paths(name: str, call: Call) -> list[Text]:
    kind, _, form = name.rpartition(".")[2].rpartition("_")
    is_old_log = kind == "user_log" and name.startswith("appdirs")
    before, slot, after = (_APPDIRS_LOG if is_old_log else _FOLDERS[kind]).partition("/{}")
    paths = [parse(before)]
    for part in (call.argument(0, "appname"), call.argument(2, "version", surely=True)):
        if slot and part and not part.is_none:
            paths = [Text.join([path, "/", text]) for path in paths for text in part.texts()]
    return [Text.join([path, after], is_path=form == "path") for path in paths]
