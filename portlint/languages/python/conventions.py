"""What the outliner and the lowering must agree on."""

import re

from portlint.ir.outline import Imported

MUTATORS = frozenset({"add", "append", "extend", "insert", "setdefault", "update"}).union(
    {"clear", "pop", "popitem", "remove", "reverse", "sort"}
)
"""Methods that change the container they are called on."""

ENTRY_GETTERS = ("get", "setdefault")
"""Methods that give one of a mapping's values, which may then be changed in place."""

DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
"""The names inside a quoted annotation."""


def plain_import(module: str, alias: str | None) -> Imported:
    """`import a.b` binds `a`; `import a.b as c` binds `a.b`."""
    top = module.partition(".")[0]
    return Imported(alias or top, module if alias else top, None, module)
