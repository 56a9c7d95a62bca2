"""Finds the top-level declarations that a program loads and never uses.

Names are matched by their spelling, across all files, so that in doubt a declaration is used.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from portlint.ir import spans
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import field, parts, text
from portlint.model.records import Site

_WORD = re.compile(r"[\w$]+")
_LISTS_NAMES = re.compile(r"import\b(?!\s*[(.])|export\s*(?:type\s*)?[{*]")
_ONE_EXPORT = re.compile(r"^(?:module\.)?exports\.([\w$]+)\s*=")
_RENAMED = re.compile(r"([\w$]+)\s+as\s+([\w$]+)")
_LOAD = r"""(?:await\s+)?\b(?:import|require)\(\s*["'`]\.[^)]*\)"""


def unused_declarations(entry: str, contents: Mapping[str, bytes]) -> list[Site]:
    """`contents` has the entry point, and every file that it loads."""
    declared: defaultdict[str, list[tuple[Site | None, str]]] = defaultdict(list)
    used, modules = list[str](), set[str]()
    is_commonjs = any(re.search(rb"\bexports\b\s*[.=]", each) for each in contents.values())
    for path, content in contents.items():
        source = SyntaxTree(path, content)
        for statement in parts(source.root):
            written = text(statement)
            modules.update(re.findall(r"\*\s*as\s+([\w$]+)", written))
            modules.update(re.findall(rf"([\w$]+)\s*=\s*{_LOAD}(?!\.)", written))
            if is_commonjs:  # A default import is then all that the module exports.
                modules.update(re.findall(r"""^import\s+([\w$]+).*["']\.""", written))
            if _LISTS_NAMES.match(written) and not (path == entry and written[0] == "e"):
                for old, new in _RENAMED.findall(written):
                    declared[new].append((None, old))
                continue
            for names, node in _declarations(statement):
                for name in names:
                    declared[name].append((spans.site(path, source.span(node)), text(node)))
                used += [text(node)] if path == entry or not names else []
    sites = {site for each in declared.values() for site, _ in each if site and site.file != entry}
    used.append("default")  # A default export is imported under any name.
    for written in used:  # It grows by each declaration that is used.
        code = re.sub(
            r"\bprocess\.env\W{1,2}\w+", "", written
        )  # A constant often has that name too.
        if _takes_a_whole_module(code, modules):
            return []
        for site, more in (each for word in _WORD.findall(code) for each in declared.pop(word, ())):
            sites -= {site}
            used.append(more)
    return sorted(sites)


def _declarations(statement: Node) -> Iterator[tuple[list[str], Node]]:
    """The parts of a statement, each with the names that it gives. With none, it acts at once."""
    inner, written = statement.child_by_field_name("declaration") or statement, text(statement)
    if inner.type in ("lexical_declaration", "variable_declaration"):
        yield from ((_WORD.findall(text(field(each, "name"))), each) for each in parts(inner))
    elif (name := inner.child_by_field_name("name")) and not re.match(r"export\s+default", written):
        yield [text(name)], inner
    elif re.fullmatch(r"(?s)module\.exports\s*=\s*\{.*\};?", written):
        for each in parts(field(parts(statement)[0], "right")):
            yield re.findall(r"^[\w$]+(?=$|[:(])", text(each)), each
    else:
        yield _ONE_EXPORT.findall(written), statement


def _takes_a_whole_module(code: str, modules: set[str]) -> bool:
    """As `{...settings}` or `use(require("./settings"))` does, which spells no name."""
    rest = re.sub(rf"^(?:[\w$]+|\{{[^.}}]*\}})\s*=\s*{_LOAD}$|^{_LOAD};?$|{_LOAD}\.\w", "", code)
    bare = re.findall(r"""(?<![\w$/'"])[\w$]++(?![.'"])""", rest)
    return bool(re.search(_LOAD, rest)) or not modules.isdisjoint(bare)
