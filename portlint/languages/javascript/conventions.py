"""What the lowering and the semantics must agree on."""

WHOLE_EXPORT = "module.exports"
"""The variable that holds a CommonJS module's value."""

STAR_EXPORTS = "export:*"
"""The variable that lists the modules in `export * from`."""

GLOBAL_SCHEME = "global:"
"""Makes a module's name of a global, for `const { now } = Date`."""

IMPORT_META = "import.meta"
INITIALISER = "constructor"
PROXY_GET = "Proxy.get"
"""The method that stands for the `get` of a Proxy's handler."""
BOUND = GLOBAL_SCHEME + "bound"
"""`f.bind(this, a)` as a function of `f` and `a`."""
INJECTED = GLOBAL_SCHEME + "injected"
"""A function of what `@Inject(…)` gives, if a rule knows, and of what is there otherwise."""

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
"""The outside name of each global. None is a plain lower-case word, as a Python module's is."""


def export_variable(name: str) -> str:
    """Exports are kept apart from the module's own names, which they need not match."""
    return f"export:{name}"
