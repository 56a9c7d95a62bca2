"""Tells JavaScript files from others."""

import re

COMPONENT_SUFFIXES = (".vue", ".svelte", ".astro")
JAVASCRIPT_SUFFIXES = (
    *(".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"),
    *COMPONENT_SUFFIXES,
)

_NODE_SHEBANG = rb"#!(?!.*python).*\b(?:node|nodejs|bun|deno|tsx)\b"


def is_node_script(head: bytes) -> bool:
    """Whether a file with no suffix, such as `bin/www`, is JavaScript."""
    return re.match(_NODE_SHEBANG, head) is not None
