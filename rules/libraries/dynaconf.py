"""dynaconf, which reads every variable that has its prefix."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, on_call

from ..env import families, reads


@on_call(
    "dynaconf.Dynaconf",
    "dynaconf.LazySettings",
    "dynaconf.FlaskDynaconf",
    "dynaconf.DjangoDynaconf",
)
def dynaconf(call: Call) -> Iterator[Found]:
    yield from families.looked_at("DYNACONF_*", "*_FOR_DYNACONF")
    if switcher := call.argument(None, "env_switcher", surely=True):
        yield from reads.read(switcher.texts())
    elif (layered := call.argument(None, "environments", surely=True)) and layered.constants() != [
        False
    ]:
        yield from reads.read([Text.of("ENV_FOR_DYNACONF")])
    prefix = call.argument(None, "envvar_prefix", "ENVVAR_PREFIX_FOR_DYNACONF", surely=True)
    if prefix and False in prefix.constants():
        yield Found("env", "env.whole", "*")
        return
    framework = call.name.removeprefix("dynaconf.").partition("Dynaconf")[0].upper()
    usual = Text.of(framework if framework in ("FLASK", "DJANGO") else "DYNACONF")
    for text in (prefix.texts() if prefix else []) or [usual]:
        listed = [Text.of(p.strip(), via=text.via) for p in (text.literal or "").split(",") if p]
        names = (
            Text.join([each.mapped(str.upper), "_", Text.unknown()]) for each in listed or [text]
        )
        yield from reads.read(names)
