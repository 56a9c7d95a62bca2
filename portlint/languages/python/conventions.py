"""What the outliner and the lowering must agree on."""

import re

from portlint.ir.graph import Role
from portlint.ir.outline import Imported

MUTATORS = frozenset({"add", "append", "extend", "insert", "setdefault", "update"}).union(
    {"clear", "pop", "popitem", "remove", "reverse", "sort", "appendleft"}
)
"""Methods that change the container they are called on."""

PUT_METHODS = ("put", "put_nowait", "set")
"""Methods that fill a queue or a context variable.

Many other objects have such methods, so only `name.put(…)` counts, and not `a.b.put(…)`.
"""

MUTATING_ATTRIBUTES = MUTATORS.union(
    PUT_METHODS,
    ("extendleft", "move_to_end", "rotate", "subtract", "maps", "default_factory"),
    (f"{name}_update" for name in ("difference", "intersection", "symmetric_difference")),
    (
        f"__{name}__"
        for name in ("class", "delitem", "dict", "iadd", "init", "ior", "setattr", "setitem")
    ),
)
"""Every attribute by which a built-in container, or any object, can be changed."""

SETTERS = ("setattr", "__setattr__")
GETTERS = ("attrgetter", "methodcaller")
"""`attrgetter("a")` and `methodcaller("a")` each make a function that reads attribute `a`."""
FIELD_MAKERS = ("field", "Field", "ib", "attrib", "Factory")
LOGGERS = ("debug", "info", "warning", "error", "exception", "critical")
NAMESPACES = ("globals", "locals", "vars")
"""With no argument, each gives the module's own names."""

ROLES: dict[str, Role] = {
    "staticmethod": "function",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
    "classproperty": "property",
    "hybrid_property": "property",
}
"""The decorators that say how a method is bound."""

DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
"""The names inside a quoted annotation."""


def plain_import(module: str, alias: str | None) -> Imported:
    """`import a.b` binds `a`; `import a.b as c` binds `a.b`."""
    top = module.partition(".")[0]
    return Imported(alias or top, module if alias else top, None, module)
