"""What the lowering and the semantics must agree on."""

WHOLE_EXPORT = "module.exports"
"""The variable that holds a CommonJS module's value."""

STAR_EXPORTS = "export:*"
"""The variable that lists the modules in `export * from`."""

GLOBAL_SCHEME = "global:"
"""Prefixes a global to make a module name, so that `const { now } = Date` lowers as an import."""

IMPORT_META = "import.meta"
INITIALISER = "constructor"
PROXY_GET = "Proxy.get"
"""The method that stands for the `get` of a Proxy's handler."""
BOUND = GLOBAL_SCHEME + "bound"
"""A made-up function: `f.bind(this, a)` is lowered to `BOUND(f, a)`."""
INJECTED = GLOBAL_SCHEME + "injected"
"""A made-up function: `INJECTED(a, b)` is `a` if a rule models that `@Inject(…)`, or else `b`."""

REMOVE_OR_REORDER = ("pop", "reverse", "shift", "sort", "splice")
MUTATORS = frozenset({*REMOVE_OR_REORDER, "add", "copyWithin", "fill", "push", "set", "unshift"})
"""The methods that change an array, a Set or a Map."""

GLOBALS = {
    **{
        name: name
        for name in """Array Boolean Buffer Bun Date Deno EventSource JSON Map Math Number Object
        Promise Reflect Set String Symbol Temporal URL WebSocket""".split()  # noqa: SIM905
    },
    **{
        name: f"globalThis.{name}"
        for name in """console decodeURIComponent encodeURI encodeURIComponent fetch parseFloat
        parseInt performance Request structuredClone""".split()  # noqa: SIM905
    },
    **dict.fromkeys(("globalThis", "global", "window"), "globalThis"),
    "crypto": "node:crypto",
    "process": "node:process",
}
"""Each global's external name. None is a plain lower-case word, as a Python module's name is."""


def export_variable(name: str) -> str:
    """An export's variable. It has a prefix, since `export { a as b }` binds no `b`."""
    return f"export:{name}"
