"""Finds the calls, imports and references of a JavaScript file that is to be edited.

Scopes are not told apart: a name that is declared twice anywhere in the file counts as unclear.
"""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tree_sitter import Node

from portlint.ir import spans
from portlint.languages.editing import (
    UNKNOWN,
    CallSite,
    ImportedName,
    ImportStatement,
    Source,
    Unsafe,
    Wrapper,
)
from portlint.languages.javascript.semantics.modules import BUILT_IN
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import (
    field,
    has_keyword,
    member_parts,
    names_in,
    parameter_parts,
    parameters_of,
    parts,
    text,
)
from portlint.model.records import Site

_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
_REQUIRE = re.compile(r"""require\((["'])([^"']+)\1\)""")
_RUNS_ELSEWHERE = re.compile(
    r"(?:evaluate\w*|\$\$?eval|addInitScript|waitForFunction|execute(?:Async|Script)?"
    r"|mapReduce|(?:jest|vi)\.(?:mock|hoisted))$"
)
"""These send a function's text to a browser or a database, or run it before the imports."""


class JavaScriptSource(Source):
    def __init__(self, path: str, data: bytes) -> None:
        super().__init__(path, data, "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8")
        self._tree = SyntaxTree(path, data)
        self._nodes = [self._tree.root]
        for node in self._nodes:
            self._nodes += node.named_children
        self._declared = Counter(name for node in self._nodes for name in _declared_by(node))
        self._top = parts(self._tree.root)
        self.imports, block = [], 0
        for statement in self._top:
            found = self._import(statement, block)
            self.imports += [found] if found else []
            block += not found
        self.is_esm = any(
            each.type in ("import_statement", "export_statement") for each in self._top
        )

    def call_at(self, site: Site) -> CallSite:
        calls = (each for each in self._nodes if each.type in ("call_expression", "new_expression"))
        if (call := next((each for each in calls if self._site(each) == site), None)) is None:
            raise Unsafe("it is not a plain call")
        is_in_function, node = False, call
        while node.parent:
            node = node.parent
            is_in_function |= node.child_by_field_name("body") is not None
            callee = node.child_by_field_name("function")
            if is_in_function and callee and _RUNS_ELSEWHERE.search(text(callee)):
                raise Unsafe("its function may be run where the file's imports are not")
        return self._call(call, ())

    def wrappers(self) -> Iterator[Wrapper]:
        for name, function in self._exports():
            body = function.child_by_field_name("body")
            is_plain = function.type in (
                "arrow_function",
                "function_declaration",
                "function_expression",
            )
            if not (body and is_plain) or has_keyword(function, "async"):
                continue
            if [each.type for each in parts(body)] == ["return_statement"]:
                body = next(iter(parts(parts(body)[0])), body)
            defaults: dict[str, str | None] = {}
            for parameter in parameters_of(function):
                pattern, default = parameter_parts(parameter)
                # Without types, or with a `?`, a parameter that is left out is `undefined`.
                absent = None if parameter.type == "required_parameter" else "undefined"
                defaults[text(pattern)] = self._value(default, ()) if default else absent
            if body.type in ("call_expression", "new_expression"):
                with suppress(Unsafe):
                    yield Wrapper(name, [*defaults], defaults, self._call(body, [*defaults]))

    def has_name(self, name: str) -> bool:
        is_exported = any(name == each for each, _ in self._exports())
        return bool(is_exported or self._declared[name] or self._mentions(name))

    def is_rebound(self, name: str) -> bool:
        return self._declared[name] > 1

    def references(self, name: ImportedName) -> list[Site]:
        lines = range(name.site.line, name.site.end_line + 1)
        return [each for each in self._mentions(name.local) if each.line not in lines]

    @property
    def header_end(self) -> int:
        """A comment is part of the header unless it stands directly above the first statement."""
        end = 0
        for node in self._tree.root.named_children:
            last = self._site(node).end_line
            if node.type == "comment":
                is_pragma = re.match(
                    r"///|/[/*]\W*(?:@(?:ts-(?:no)?check|flow|jsx)|eslint-disable\s)", text(node)
                )
                end = last if is_pragma or not self.line(last + 1).strip() else end
            elif node.type == "hash_bang_line" or [n.type for n in parts(node)] == ["string"]:
                end = last
            else:
                break
        return end

    def _mentions(self, name: str) -> list[Site]:
        return [self._site(n) for n in self._nodes if n.type in _NAMES and text(n) == name]

    def _call(self, call: Node, parameters: Sequence[str]) -> CallSite:
        is_new, listed = call.type == "new_expression", call.child_by_field_name("arguments")
        callee = field(call, "constructor" if is_new else "function")
        if (name := self._qualified(callee)) is None:
            raise Unsafe("the callee is not a global, or a name that one import binds")
        given = parts(listed) if listed else []
        if call.child_by_field_name("type_arguments") or any(
            each.type == "spread_element" for each in given
        ):
            raise Unsafe("its arguments are unpacked, or include types")
        site, arguments = self._site(call), tuple((None, self._value(a, parameters)) for a in given)
        head = Site(*site[:3], *self._site(callee)[3:]) if is_new else self._site(callee)
        return CallSite(site, head, f"new {name}" if is_new else name, arguments)

    def _value(self, node: Node, parameters: Sequence[str]) -> str:
        if text(node) in parameters:
            return f"${text(node)}"
        return text(node) if node.type in ("number", "string", "true", "false") else UNKNOWN

    def _qualified(self, node: Node) -> str | None:
        """`Date.now` for a global, `uuid#v4` for a module's member, `dayjs#` for a module."""
        if member := member_parts(node):
            holder = None if has_keyword(node, "optional_chain") else self._qualified(member[0])
            return holder and holder + ("" if holder.endswith("#") else ".") + member[1]
        if node.type != "identifier" or self.is_rebound(name := text(node)):
            return None
        imported = (n.target for each in self.imports for n in each.names if n.local == name)
        return next(imported, None) if self._declared[name] else name

    def _import(self, statement: Node, block: int) -> ImportStatement | None:
        """An `import`, or a `const` of one `require`, that is alone on its lines."""
        site, inner = self._site(statement), parts(statement)
        after = self.line(site.end_line)[site.end_column - 1 :].strip()
        if self.line(site.line)[: site.column - 1].strip() or after[:2] not in ("", "//"):
            return None
        if statement.type == "import_statement" and statement.child_by_field_name("source"):
            module = text(field(statement, "source"))[1:-1]
            clauses = parts(inner[0]) if inner[0].type == "import_clause" else []
        elif [each.type for each in inner] == ["variable_declarator"] and (
            required := _REQUIRE.fullmatch(text(parts(inner[0])[-1]))
        ):
            module, clauses = required[2], [field(inner[0], "name")]
        else:
            return None
        holder = f"node:{module}#" if module in BUILT_IN else f"{module}#"
        names, is_from = [], False
        for clause in clauses:
            is_from = clause.type in ("named_imports", "object_pattern")
            for each in parts(clause) if is_from else [clause]:
                words = [text(word) for word in parts(each) or [each]]
                member = words[0] if is_from and words[0] != "default" else ""
                is_value = not (has_keyword(each, "type") or has_keyword(statement, "type"))
                if is_value and each.type not in ("rest_pattern", "object_assignment_pattern"):
                    names.append(ImportedName(words[-1], holder + member, self._site(each)))
                else:
                    names.append(ImportedName("", UNKNOWN, self._site(each)))
        return ImportStatement(site, module, tuple(names), is_from, block)

    def _exports(self) -> Iterator[tuple[str, Node]]:
        """Each name that the file exports, and what it is given."""
        declared: dict[str, Node] = {}
        for statement in self._top:
            declaration = statement.child_by_field_name("declaration") or statement
            for each in parts(declaration) if has_keyword(declaration, "const") else [declaration]:
                if name := each.child_by_field_name("name"):
                    declared[text(name)] = each.child_by_field_name("value") or each
                    if declaration != statement and not has_keyword(statement, "default"):
                        yield text(name), declared[text(name)]
        for assignment in (inner for statement in self._top for inner in parts(statement)):
            if assignment.type == "assignment_expression":
                left, right = text(field(assignment, "left")), field(assignment, "right")
                if member := re.fullmatch(r"(?:module\.)?exports\.(\w+)", left):
                    yield member[1], declared.get(text(right), right)
                for entry in parts(right) if left == "module.exports" else ():
                    key, value = ((parts(entry) or [entry])[end] for end in (0, -1))
                    yield text(key), declared.get(text(value), value)

    def _site(self, node: Node) -> Site:
        return spans.site(self.path, self._tree.span(node))


def _declared_by(node: Node) -> Iterator[str]:
    """The names that this very node declares or assigns."""
    if node.type in (
        "formal_parameters",
        "import_clause",
        "namespace_import",
        "import_require_clause",
    ):
        patterns = parts(node)
    elif node.type == "import_specifier":
        patterns = parts(node)[-1:]
    elif node.type.startswith(("jsx_", "export_")) or node.type == "binary_expression":
        patterns = []
    else:
        patterns = list(filter(None, map(node.child_by_field_name, ("name", "parameter", "left"))))
    for pattern in patterns:
        is_class = node.type == "class_declaration"
        yield from [text(pattern)] if is_class else names_in(pattern)
