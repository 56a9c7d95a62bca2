"""The built-in functions and methods that leave their arguments as they are.

Any other call is assumed to mutate or keep its arguments, so a gap here gives an unknown value
rather than a wrong one.
"""

import re

from portlint.analysis.flow.paths import Passing
from portlint.languages.javascript.conventions import INJECTED

_LISTED = {
    Passing.NOTHING: """Array.isArray Boolean Number Object.getOwnPropertyNames Object.keys String
        URL globalThis.fetch globalThis.Request node:util.format
        node:util.inspect node:util.isDeepStrictEqual .clear .debug .delete .end .endsWith .error
        .has .hasOwnProperty .includes .indexOf .info .join .json .keys .lastIndexOf .length .log
        .render .send .size .startsWith .toString .trace .warn .write""",
    Passing.ITSELF: f"""Object.freeze Object.seal Promise.resolve node:util.promisify {INJECTED}
        .add .set""",
    Passing.COPY: """globalThis.structuredClone .concat .filter .reverse .slice .sort .toReversed
        .toSorted""",
    Passing.MAPPED: ".every .findIndex .flat .flatMap .forEach .map .reduce .some",
    Passing.MAPPING: "Object.fromEntries",
    Passing.ELEMENTS: "Array.from Map Promise.all Set .values",
    Passing.VALUES: "Object.values",
    Passing.PAIRS: "Object.entries .entries",
    Passing.MEMBER: "Promise.any Promise.race .at .find .findLast .pop .shift",
    Passing.OF_PAIR: ".get",
}
_BY_NAME = {name: passing for passing, names in _LISTED.items() for name in names.split()}
_ONLY_READS = re.compile(
    r"(?:Buffer|Bun|Date|Deno|JSON|Math|globalThis\.console|node:(?:assert|child_process|crypto|dns"
    r"|fs|https?|net|os|path|process\.std\w+|querystring|tls|url|zlib))\b|Reflect\.\w+Metadata\w*$"
    r"|.*\.(?:debug|error|info|warn)$"
)
"""Loggers, and the modules and globals whose functions never mutate an argument."""


def passing(name: str) -> Passing | None:
    return _BY_NAME.get(name) or (Passing.NOTHING if _ONLY_READS.match(name) else None)
