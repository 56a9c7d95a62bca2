"""Where web frameworks keep settings, so that a path or host read from them can be followed."""

from collections.abc import Iterator
from posixpath import basename, dirname

from portlint.api import Attribute, Call, Project, Text, Value, attribute_of, result_of

_FLASK_APPLICATIONS = ("flask.Flask()", "flask.current_app", "quart.Quart()", "quart.current_app")
_CONFIGS = [f"{application}.config" for application in _FLASK_APPLICATIONS]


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


@result_of(*(f"{config}.{method}" for config in _CONFIGS for method in ("__getitem__", "get")))
def flask_setting(call: Call) -> list[Value | Text | None] | None:
    key = call.argument(0, "key")
    if key is None or not key.is_known:
        return None
    found: list[Value | Text] = [
        value for name in key.literals() for value in _flask_values(call, name)
    ]
    default = call.argument(1, "default")
    return [*(found or [Text.unknown()]), *([default] if default else [])]


def _flask_values(call: Call, name: str) -> Iterator[Value]:
    project = call.project
    yield from (each.value for each in project.keyed(name) if "config" in each.holder)
    for setter in project.method_calls("setdefault"):
        if setter.spelling.endswith("config.setdefault") and len(setter.positional) == 2:
            key, value = setter.positional
            yield from [value] if name in key.literals() else []
    for loader in project.method_calls("from_object"):
        source = loader.argument(0, "obj")
        for option in source.options() if source else ():
            holders = [project.imported(loader.site.file, dotted) for dotted in option.literals()]
            found = [holder.attribute(name) for holder in holders or [option]]
            if option.is_unknown or (option.is_text and not option.is_known):
                found = [cls.member(name) or option for cls in project.classes_with(name)]
            yield from (value for value in found if not value.is_unknown)
    for loader in project.method_calls("from_pyfile"):
        source = loader.argument(0, "filename")
        wanted = {basename(text.pattern) for text in source.texts()} if source else set()
        for path in project.files_binding(name):
            yield from filter(None, [basename(path) in wanted and project.module_value(path, name)])


@attribute_of("flask.Flask().instance_path", "flask.current_app.instance_path")
def flask_instance_folder(attribute: Attribute) -> list[Text]:
    given = (call.argument(None, "instance_path", surely=True) for call in attribute.base.calls())
    chosen = [text for value in given if value for text in value.texts()]
    return chosen or [Text.join([Text.root("."), "/instance"])]


@attribute_of("flask.Flask().root_path", "flask.current_app.root_path")
def flask_root_folder(attribute: Attribute) -> list[Text] | None:
    files = [call.site.file for call in attribute.base.calls()] or attribute.project.files_using(
        "flask.Flask"
    )
    return [Text.join([Text.root("."), "/", dirname(file)]) for file in files] or None


@result_of("fastapi.Depends", "fastapi.Security")
def dependency(call: Call) -> list[Value] | None:
    """The parameter receives what the dependency returns, or yields."""
    provider = call.argument(0, "dependency")
    if provider is None:
        return []
    given = provider.called().options()
    return [each.elements() if each.is_sequence else each for each in given]
