"""pydantic-settings, and pydantic 1's `BaseSettings`."""

from collections.abc import Iterator

from portlint.api import (
    Call,
    ClassEvent,
    FieldRead,
    Found,
    Text,
    Value,
    field_of,
    on_class,
    result_of,
)

from ..net.settings import host_setting
from . import reads
from .pydantic_fields import V1, V2, Settings


@on_class(*V1, *V2)
def settings_class(cls: ClassEvent) -> Iterator[Found]:
    for name, field, default, required, _ in Settings(cls).variables():
        for found in reads.read([name], default=default, required=required, at=field.site):
            # A declared setting is reported on its field, wherever its prefix came from.
            yield found._replace(because=())
        if default:
            yield from host_setting(name.pattern, default)


@field_of(*V1, *V2)
def setting(read: FieldRead) -> list[Text | Value | None] | None:
    own = [
        v for v in Settings(read.cls).variables() if v.field.name == read.name and not v.is_nested
    ]
    if not own:
        return None
    annotation = own[0].field.annotation
    if annotation and annotation.classes():  # A nested model, whose own fields say more.
        return [own[0].default or Text.unknown()]
    return reads.values([variable.name for variable in own], own[0].default, required=True)


@result_of("pydantic_settings.SettingsConfigDict", "pydantic.ConfigDict")
def configuration(call: Call) -> list[Value]:
    return [call.keyword_mapping()]
