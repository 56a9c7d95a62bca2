"""An .env.example."""

import re

from portlint.commands.confine.needs import Needs, Variable
from portlint.commands.export.caveats import (
    Export,
    blind_spots,
    comment,
    describe,
    some,
    with_header,
)
from portlint.commands.export.target import Target

_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_BARE_VALUE = re.compile(r"[\w./:@,+=%-]*", re.ASCII)
# Readers of .env files disagree about these even in quotes. A star is a mask or an unknown part.
_UNQUOTABLE = re.compile(r"['\\$*]")


def render(needs: Needs, target: Target) -> Export:
    notes = [f"Unknown: {describe(each)}." for each in needs.unknown("env")]
    purpose = (
        "Copy it to .env and fill it in. Optional variables are commented out, since an empty "
        "value would replace their default."
    )
    required_first = sorted(needs.variables, key=lambda each: not each.required)
    body = "".join(f"\n{_block(each)}" for each in required_first)
    return with_header("dotenv", purpose, [*notes, *blind_spots(needs, "env")], body)


def _block(variable: Variable) -> str:
    facts = ["Required." if variable.required else "Optional."]
    if variable.secret:
        facts.append("Secret.")
    if known := [default or '""' for default in variable.defaults if default != "*"]:
        facts.append(f"Default: {some(known)}.")
    elif variable.defaults:
        facts.append("Has a default.")
    if variable.places:
        facts.append(f"Read at {some(variable.places, 1)}.")
    lines = comment(" ".join(facts))
    if variable.reason:
        lines += comment(f"Reason: {variable.reason}")
    if not _NAME.fullmatch(variable.name):
        return lines + comment(f"Any variable named `{variable.name}`.")
    if variable.required:
        return f"{lines}{variable.name}=\n"
    return lines + f"# {variable.name}={_value(variable)}\n"


def _value(variable: Variable) -> str:
    default = variable.defaults[0] if len(variable.defaults) == 1 else ""
    if _UNQUOTABLE.search(default) or not default.isprintable():
        return ""
    return default if _BARE_VALUE.fullmatch(default) else f"'{default}'"
