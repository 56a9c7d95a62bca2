"""The variables that a pydantic settings class reads, by version 1's rules or version 2's."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from portlint.api import Call, ClassEvent, Field, Text, Value

from ..env.declared import UNTOLD, Declared, of_type, text_of

V1 = ("pydantic.BaseSettings", "pydantic.v1.BaseSettings", "pydantic.env_settings.BaseSettings")
V2 = ("pydantic_settings.BaseSettings", "pydantic_settings.main.BaseSettings")
_DEEPEST_NESTING = 6
_V1_SOURCES = ("cls", "init", "env", "secrets")
_V2_SOURCES = ("cls", "settings_cls", "init", "env", "dotenv", "secrets")
_FILE_SOURCES = ("ConfigSettingsSource()", "SecretsSettingsSource()")
_VALIDATOR = re.compile(r"(?:Before|Wrap|Plain)Validator|NoDecode")
_MAPPING_TYPE = re.compile(r"dict|.*\.(?:Dict|Mapping|MutableMapping)")


class Variable(NamedTuple):
    name: Text
    field: Field
    default: Value | None
    required: bool
    within: tuple[str, ...] = ()
    """The fields that lead to a nested one."""


class Settings:
    def __init__(self, cls: ClassEvent) -> None:
        self._cls = cls
        self._option = cache(self._nearest_option)
        self._is_v1 = not set(V1).isdisjoint(cls.outside_ancestors())

    def variables(self, only: str | None = None) -> Iterator[Variable]:
        """Those of every field, or `only` of the one so named."""
        for field in self._fields(self._cls, only) if self._reads_the_environment() else ():
            default, required = self._default(field)
            names = self._names(field)
            nested = [variable for name in names for variable in self._nested(name, field, ())]
            has_one_source = len(names) == 1 and not nested and not self._cls.argument(field.name)
            has_one_source = has_one_source and not self._texts("secrets_dir")
            for name in names:
                yield Variable(self._cased(name), field, default, required and has_one_source)
            yield from nested

    def declared(self, field: Field) -> Declared:
        declared, annotation = of_type(field.annotation, *field.extras), field.annotation
        names = annotation.names() if annotation else []
        extras = (name for each in field.extras for name in each.names())
        is_validated = any(map(_VALIDATOR.search, extras)) or self._has_validator(field)
        if any(map(_MAPPING_TYPE.fullmatch, names)) and not is_validated:
            declared = Declared("json")
        if declared.type is None:
            declared = UNTOLD
        elif not is_validated:
            # A list must be written as JSON.
            kind = "json" if declared.type == "list" else declared.type
            strict = declared._replace(type=kind).strict(
                takes_empty=self._is_set("env_ignore_empty")
            )
            declared = declared._replace(traits=strict.traits)
        return declared._replace(description=text_of(_declared(field, None, "description")))

    def _has_validator(self, field: Field) -> bool:
        """Whether a method may change the field's text before it is parsed."""
        return not {field.name, "*"}.isdisjoint(self._validated_names)

    @cached_property
    def _validated_names(self) -> set[str]:
        """`*` stands for every field."""
        methods = (method for cls in self._cls.lineage() for method in cls.methods())
        calls = (call for method in methods for call in method.decorators())
        names: set[str] = set()
        for call in (each for each in calls if "validator" in each.spelling):
            mode, early = call.argument(None, "mode"), call.argument(None, "pre")
            if early or (mode and mode.literals() != ["after"]):
                names.update([n for each in call.positional for n in each.literals()] or ["*"])
        return names

    def _reads_the_environment(self) -> bool:
        """False only if the class chooses its sources, and each is known to be something else."""
        if self._is_v1:
            chooser = self._option("customise_sources")
        else:
            members = (cls.member("settings_customise_sources") for cls in self._cls.lineage())
            chooser = next(filter(None, members), None)
        if chooser is None:
            return True
        offered = _V1_SOURCES if self._is_v1 else _V2_SOURCES
        chosen = chooser.called(*map(Text.of, offered)).elements()
        return not all(
            (source.is_known and source.literals() != ["env"])
            or any(name.endswith(_FILE_SOURCES) for name in source.names())
            for source in chosen.options()
        )

    def _nearest_option(self, name: str) -> Value | None:
        """The nearest class that sets an option decides it, unless the constructor does."""
        if given := self._cls.argument(f"_{name}"):
            return given
        for cls in self._cls.lineage():
            config, inner = cls.member("model_config"), cls.member("Config")
            options = [cls.keyword(name), config.get(name) if config else None]
            if config and name == "env_prefix" and not config.is_mapping:
                options.append(config.attribute(name))  # It may hold any prefix.
            for holder in inner.classes() if inner else ():
                options += [ancestor.member(name) for ancestor in holder.lineage()]
            if found := next(filter(None, options), None):
                return found
        return None

    def _is_set(self, option: str) -> bool:
        value = self._option(option)
        return value is not None and any(value.constants())

    def _texts(self, option: str) -> list[Text]:
        value = self._option(option)
        return value.texts() if value else []

    def _fields(self, model: ClassEvent, only: str | None = None) -> list[Field]:
        fields = {f.name: f for cls in reversed(model.lineage()) for f in cls.fields(only)}
        return [field for field in fields.values() if self._is_field(field)]

    def _is_field(self, field: Field) -> bool:
        if field.name.startswith("_") or field.name == "model_config":
            return False
        annotation = field.annotation
        if annotation is None:
            return self._is_v1 and field.value is not None and not _is_accessor(field.value)
        return not any(name.endswith(".ClassVar") for name in annotation.names())

    def _default(self, field: Field) -> tuple[Value | None, bool]:
        default = field.value
        if default is None or _field_calls(default):
            factory = _declared(field, None, "default_factory")
            default = factory.called() if factory else _declared(field, 0, "default")
        if default is not None and "Ellipsis" not in default.names():
            return default, False
        annotation = field.annotation
        is_optional = self._is_v1 and default is None and annotation and annotation.may_be_none
        return None, not is_optional

    def _names(self, field: Field) -> list[Text]:
        prefixes = self._texts("env_prefix") or [Text.of("")]
        target = next((text.literal for text in self._texts("env_prefix_target")), "variable")
        own = [Text.join([p if target != "alias" else "", field.name]) for p in prefixes]
        aliases = self._aliases(field)
        if target in ("all", "alias"):
            aliases = [Text.join([prefix, alias]) for prefix in prefixes for alias in aliases]
        by_alias = self._option("validate_by_alias")
        if not aliases or (by_alias and by_alias.constants() == [False]):
            return own
        by_name = self._is_set("populate_by_name") or self._is_set("validate_by_name")
        return aliases + own if by_name and not self._is_v1 else aliases

    def _aliases(self, field: Field) -> list[Text]:
        keywords = ("env",) if self._is_v1 else ("validation_alias", "alias")
        given = (_declared(field, None, keyword) for keyword in keywords)
        alias = next((each for each in given if each and not each.is_none), None)
        if self._is_v1:
            fields = self._option("fields")
            listed = fields.get(field.name) if fields else None
            alias = alias or (listed.get("env") if listed else None)
        elif alias is None and (generator := self._option("alias_generator")):
            return _generated(generator, field.name)
        return list(_choices(alias)) if alias else []

    def _nested(self, outer: Text, field: Field, above: tuple[str, ...]) -> Iterator[Variable]:
        depth, within = len(above), (*above, field.name)
        annotation, limit = field.annotation, self._option("env_nested_max_split")
        splits = next((n for n in limit.constants() if isinstance(n, int)), 0) if limit else 0
        if annotation is None or depth >= (splits or _DEEPEST_NESTING):
            return
        for delimiter in self._texts("env_nested_delimiter"):
            if any(_MAPPING_TYPE.fullmatch(name) for name in annotation.names()):
                name = Text.join([outer, delimiter, Text.unknown()])
                yield Variable(self._cased(name), field, None, False, within)
            models = filter(_is_model, annotation.classes())
            for inner in (each for model in models for each in self._fields(model)):
                for part in self._aliases(inner) or [Text.of(inner.name)]:
                    # A name that holds the delimiter is split apart, unless splitting ends here.
                    if delimiter.skeleton not in part.skeleton or depth + 1 == splits:
                        name = Text.join([outer, delimiter, part])
                        default, _ = self._default(inner)
                        yield Variable(self._cased(name), inner, default, False, within)
                        yield from self._nested(name, inner, within)

    def _cased(self, name: Text) -> Text:
        return name if self._is_set("case_sensitive") else name.mapped(str.upper)


def _field_calls(value: Value) -> list[Call]:
    return [call for call in value.calls() if call.name.endswith(".Field")]


def _declared(field: Field, position: int | None, keyword: str) -> Value | None:
    """An argument of `Field(...)`, as its value or inside `Annotated`. The last one wins."""
    described = filter(None, (field.value, *reversed(field.extras)))
    calls = (call for value in described for call in _field_calls(value))
    return next(filter(None, (c.argument(position, keyword, surely=True) for c in calls)), None)


def _is_accessor(value: Value) -> bool:
    return bool(value.definitions()) or any(
        "validator" in n or "property" in n for n in value.names()
    )


def _is_model(cls: ClassEvent) -> bool:
    ancestors = cls.outside_ancestors()
    return not ancestors or any(name.startswith("pydantic") for name in ancestors)


def _choices(alias: Value) -> Iterator[Text]:
    for option in alias.flattened().options():
        calls = [
            call for call in option.calls() if call.name.endswith(("AliasChoices", "AliasPath"))
        ]
        for call in calls:
            parts = call.positional if call.name.endswith("Choices") else call.positional[:1]
            yield from (text for part in parts for text in _choices(part))
        if not calls:
            yield from option.texts()


def _generated(generator: Value, name: str) -> list[Text]:
    for call in generator.calls():  # AliasGenerator(...)
        inner = call.argument(1, "validation_alias") or call.argument(0, "alias")
        return _generated(inner, name) if inner else []
    first, *rest = name.split("_")
    camel = first + "".join(map(str.title, rest))
    known = {"to_camel": camel, "to_pascal": camel[:1].upper() + camel[1:], "to_snake": name}
    known |= {"upper": name.upper(), "lower": name.lower()}
    for function in generator.names():
        if alias := known.get(function.rpartition(".")[2]):
            return [Text.of(alias)]
    return generator.called(Text.of(name)).texts()
