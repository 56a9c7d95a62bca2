"""Django: its settings module, what its settings hold, and files saved with no `MEDIA_ROOT`."""

from collections.abc import Iterator
from posixpath import basename, dirname

from portlint.api import Attribute, Call, Found, Project, Text, Value, attribute_of, on_call

from ..env import families, reads
from ..fs.writes import paths_in, write

_MODULE = "DJANGO_SETTINGS_MODULE"
_STORAGE_SETTINGS = ("MEDIA_ROOT", "STORAGES", "DEFAULT_FILE_STORAGE")


@attribute_of("django.conf.settings.*")
def django_setting(attribute: Attribute) -> list[Value] | None:
    name = attribute.name.rpartition(".")[2]
    return _setting(attribute.project, name) or None if name.isupper() else None


def _setting(project: Project, name: str) -> list[Value]:
    paths = [path for path in project.files_binding(name) if _holds_settings(project, path)]
    found = [value for path in paths if (value := project.module_value(path, name))]
    return found or list(_in_settings_classes(project, name))


def _holds_settings(project: Project, path: str) -> bool:
    is_named_so = "settings" in basename(path) or "settings" in basename(dirname(path))
    return is_named_so or project.module_value(path, "INSTALLED_APPS") is not None


def _in_settings_classes(project: Project, name: str) -> Iterator[Value]:
    for cls in project.classes_with(name):
        if "configurations.Configuration" in cls.outside_ancestors():
            yield from filter(None, [cls.member(name)])


@on_call(
    "django.setup",
    "django.core.wsgi.get_wsgi_application",
    "django.core.asgi.get_asgi_application",
    "django.core.management.execute_from_command_line",
)
def started(call: Call) -> Iterator[Found]:
    yield from families.looked_at(_MODULE, "DJANGO_COLORS", "DJANGO_SUPERUSER_*")
    if not _chooses_its_settings(call):
        yield from reads.read([Text.of(_MODULE)])


def _chooses_its_settings(call: Call) -> bool:
    project, file = call.project, call.site.file
    if file in project.files_using("django.conf.settings.configure") or any(project.keyed(_MODULE)):
        return True
    has_defaults = file in project.files_using("os.environ.setdefault")
    defaults = project.method_calls("setdefault") if has_defaults else ()
    keys = (each.argument(0, "key") for each in defaults if each.site.file == file)
    return any(key and _MODULE in key.literals() for key in keys)


@on_call("django.core.files.storage.default_storage.save")
def saved(call: Call) -> Iterator[Found]:
    """With no storage set up, files land in the working directory. Otherwise its setting tells."""
    name = call.argument(0, "name")
    if name and not any(_setting(call.project, each) for each in _STORAGE_SETTINGS):
        yield from write(Text.join([Text.root("."), "/", path]) for path in paths_in(name))


@attribute_of("django.utils.autoreload.DJANGO_AUTORELOAD_ENV")
def reloader_variable(attribute: Attribute) -> list[Text]:
    return [Text.of("RUN_MAIN")]
