"""Django: what its settings hold."""

from collections.abc import Iterator
from posixpath import basename, dirname

from portlint.api import Attribute, Project, Value, attribute_of


@attribute_of("django.conf.settings.*")
def django_setting(attribute: Attribute) -> list[Value] | None:
    project, name = attribute.project, attribute.name.rpartition(".")[2]
    if not name.isupper():
        return None
    paths = [path for path in project.files_binding(name) if _holds_settings(project, path)]
    found = [value for path in paths if (value := project.module_value(path, name))]
    return found or list(_in_settings_classes(project, name)) or None


def _holds_settings(project: Project, path: str) -> bool:
    is_named_so = "settings" in basename(path) or "settings" in basename(dirname(path))
    return is_named_so or project.module_value(path, "INSTALLED_APPS") is not None


def _in_settings_classes(project: Project, name: str) -> Iterator[Value]:
    for cls in project.classes_with(name):
        if "configurations.Configuration" in cls.outside_ancestors():
            yield from filter(None, [cls.member(name)])
