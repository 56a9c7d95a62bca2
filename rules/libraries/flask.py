"""Flask and Quart: what their settings hold, and an application's folders."""

from collections.abc import Iterator
from posixpath import basename, dirname

from portlint.api import Attribute, Call, Text, Value, attribute_of, result_of

_FLASK_APPLICATIONS = ("flask.Flask()", "flask.current_app", "quart.Quart()", "quart.current_app")
_CONFIGS = [f"{application}.config" for application in _FLASK_APPLICATIONS]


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
