"""pydantic-settings, and pydantic 1's `BaseSettings`."""

from collections.abc import Iterator

from portlint.api import (
    Call,
    ClassEvent,
    Field,
    FieldRead,
    Found,
    Text,
    Value,
    field_of,
    on_call,
    on_class,
    result_of,
)

from ..env import reads
from ..net.settings import host_setting
from .pydantic_fields import V1, V2, Settings, Variable


@on_class(*V1, *V2)
def settings_class(cls: ClassEvent) -> Iterator[Found]:
    settings = Settings(cls)
    for name, field, default, required, _ in settings.variables():
        at, declared = field.site, settings.declared(field)
        for found in reads.read(
            [name], default=default, required=required, at=at, declared=declared
        ):
            # A declared setting is reported on its field, wherever its prefix came from.
            yield found._replace(because=())
        if default:
            yield from host_setting(name.pattern, default)


@on_call("pydantic.create_model")
def created_settings(call: Call) -> Iterator[Found]:
    base = call.argument(None, "__base__", surely=True)
    ancestors = [name for cls in base.classes() for name in cls.outside_ancestors()] if base else []
    if base and not {*V1, *V2}.isdisjoint([*base.names(), *ancestors]):
        fields = (text for key, _ in call.keyword_mapping().entries() for text in key.texts())
        yield from reads.read(
            f.mapped(str.upper) for f in fields if not f.skeleton.startswith("__")
        )


@field_of(*V1, *V2)
def setting(read: FieldRead) -> list[Text | Value | None] | None:
    return _held(list(Settings(read.cls).variables(read.name)), (), read.name, None)


def _held(
    variables: list[Variable], within: tuple[str, ...], name: str, given: Value | None
) -> list[Text | Value | None] | None:
    """What a field holds. `given` is what the model around it was constructed with."""
    own = [each for each in variables if (each.within, each.field.name) == (within, name)]
    if not own:
        return None
    annotation, default = own[0].field.annotation, given or own[0].default
    if annotation is None or not annotation.classes():
        held = reads.values([variable.name for variable in own], default, required=True)
        return _validated(held, own[0].field)
    route = (*within, name)
    members = dict.fromkeys(each.field.name for each in variables if each.within == route)
    if not members:
        return [default or Text.unknown()]
    model = default if default and default.classes() else annotation.called()
    has_default = {each.field.name for each in variables if each.within == route and each.default}
    for member in members:
        initial = model.attribute(member) if member in has_default else None
        model = model.assigning(member, *_held(variables, route, member, initial) or ())
    return [model]


def _validated(held: list[Text | Value | None], field: Field) -> list[Text | Value | None]:
    """After the functions in `Annotated[Path, BeforeValidator(expand)]`, if they give text."""
    for call in (call for extra in field.extras for call in extra.calls()):
        if call.name.endswith(("BeforeValidator", "AfterValidator")) and call.positional:
            held = [_after(call.positional[0], option) for option in held]
    return held


def _after(validator: Value, option: Text | Value | None) -> Text | Value | None:
    texts = option.texts() if isinstance(option, Value) else []
    result = validator.called(texts[0]) if len(texts) == 1 else None
    return result if result and all(each.is_text for each in result.options()) else option


@result_of("pydantic_settings.SettingsConfigDict", "pydantic.ConfigDict")
def configuration(call: Call) -> list[Value]:
    return [call.keyword_mapping()]
