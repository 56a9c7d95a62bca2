"""An .env.example: a new one, or an existing one brought up to date."""

import re
from collections.abc import Iterator

from portlint.commands.confine.needs import Needs, Variable
from portlint.commands.export.caveats import (
    SIGNATURE,
    Export,
    blind_spots,
    comment,
    describe,
    some,
    with_header,
    without_line_numbers,
)
from portlint.commands.export.target import Target
from portlint.report.safe import printable

_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_BARE_VALUE = re.compile(r"[\w./:@,+=%-]*", re.ASCII)
# Readers of .env files disagree about these even in quotes. A star is a mask or an unknown part.
_UNQUOTABLE = re.compile(r"['\\$*]")
_ASSIGNMENT = re.compile(r"\s*(?:#+\s*)?(?:export\s+)?([\w.-]+)\s*=|\s*([\w.-]+)\s*(?::\s|$)")
_LIST = r"`[^`]*`(?:, `[^`]*`)*(?: and \d+ more)?"
_FACTS = re.compile(
    rf"# (?:Required|Optional|Required with {_LIST})\.(?: Secret\.)?(?: Type: \w+\.)?"
    rf"(?: One of {_LIST}\.)?(?: Default: (?P<defaults>{_LIST})\.| Has a default\.)?"
    rf"(?: Read at {_LIST}\.)?"
)
"""The line that this module writes above a variable. One that a person has edited is theirs."""
_CAVEAT = re.compile(r"^# - (?:Unknown|Added|Left out|Not analysed): .*\n(?:#   .*\n)*", re.M)


def render(needs: Needs, target: Target) -> Export:
    export = _header(needs)
    return export._replace(text=export.text + "".join(_blocks(needs, "")))


def update(text: str, needs: Needs, target: Target) -> str:
    """Adds what the file lacks at its end, and rewrites only the lines that it wrote itself."""
    if text.startswith(f"# {SIGNATURE} dotenv"):
        head, gap, body = text.partition("\n\n")
        head = f"{head.rstrip(chr(10))}\n"
        fresh = "".join(_CAVEAT.findall(_header(needs).text))
        text = _CAVEAT.sub("", head) + fresh + gap[1:] + body
    text = "\n".join(_refreshed(text.split("\n"), needs))
    blocks = "".join(_blocks(needs, text))
    return text + ("\n" if blocks and not text.endswith("\n") else "") + blocks


def _header(needs: Needs) -> Export:
    notes = [f"Unknown: {describe(each)}." for each in needs.unknown("env")]
    purpose = (
        "Copy it to .env and fill it in. Optional variables are commented out, since an empty "
        "value would replace their default."
    )
    caveats = map(without_line_numbers, [*notes, *blind_spots(needs, "env")])
    return with_header("dotenv", purpose, caveats, "")


def _refreshed(lines: list[str], needs: Needs) -> list[str]:
    variables = {each.name: each for each in needs.variables}
    result: list[str] = []
    for line in lines:
        name, above = _name_in(line), len(result) - 1
        while above > 0 and result[above].startswith("# Reason: "):
            above -= 1
        facts = _FACTS.fullmatch(result[above]) if name and result else None
        result.append(line)
        if facts:
            default = re.fullmatch(r"`([^`]*)`", facts["defaults"] or "")
            written = (
                f"{name}=" if line[0] != "#" else f"# {name}={_quoted(default and default[1])}"
            )
            if variable := variables.get(name):
                result[above] = _facts(variable)
                result[-1] = _assignment(variable) if line == written else line
            elif line == written and result[above - 1 :] == ["", facts[0], line]:
                del result[above - 1 :]  # Nothing reads it any more, and nobody has added to it.
    return result


def _name_in(line: str) -> str:
    match = _ASSIGNMENT.match(line)
    return (match[1] or match[2]) if match else ""


def _blocks(needs: Needs, present: str) -> Iterator[str]:
    listed = set(map(_name_in, present.split("\n")))
    for variable in sorted(needs.variables, key=lambda each: not each.required):
        name, reason = variable.name, variable.reason and f"Reason: {variable.reason}"
        if name not in listed and f"named `{printable(name)}`" not in present:
            prose = "".join(map(comment, filter(None, [variable.description, reason])))
            yield f"\n{prose}{_facts(variable)}\n{_assignment(variable)}\n"


def _facts(variable: Variable) -> str:
    """One line, with no line numbers, so that it changes only when the variable does."""
    condition = variable.required_if and f"Required with {some(variable.required_if)}."
    facts = ["Required." if variable.required else condition or "Optional."]
    if variable.secret:
        facts.append("Secret.")
    if variable.choices:
        facts.append(f"One of {some(variable.choices, 10)}.")
    elif variable.type not in (None, "text"):
        facts.append(f"Type: {variable.type}.")
    if known := [default or '""' for default in variable.defaults if default != "*"]:
        facts.append(f"Default: {some(known)}.")
    elif variable.defaults:
        facts.append("Has a default.")
    return printable(f"# {' '.join(facts)}")


def _assignment(variable: Variable) -> str:
    if not _NAME.fullmatch(variable.name):
        return printable(f"# Any variable named `{variable.name}`.")
    default = variable.defaults[0] if len(variable.defaults) == 1 else ""
    return f"{variable.name}=" if variable.required else f"# {variable.name}={_quoted(default)}"


def _quoted(default: str | None) -> str:
    if not default or default == '""' or _UNQUOTABLE.search(default) or not default.isprintable():
        return ""
    return default if _BARE_VALUE.fullmatch(default) else f"'{default}'"
