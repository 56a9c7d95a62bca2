"""Lowers declarations, imports and exports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.graph import Role
from portlint.ir.nodes import NodeId
from portlint.ir.outline import Imported
from portlint.languages.javascript.conventions import INITIALISER
from portlint.languages.javascript.lower.calls import CallExpressions
from portlint.languages.javascript.lower.classes import Member
from portlint.languages.javascript.lower.literals import unescape
from portlint.languages.javascript.lower.scopes import declared_by
from portlint.languages.javascript.source import SyntaxTree
from portlint.languages.javascript.syntax import (
    FUNCTIONS,
    bare,
    field,
    has_keyword,
    member_parts,
    parts,
    text,
)


class Declarations(CallExpressions):
    def __init__(self, source: SyntaxTree) -> None:
        super().__init__(source)
        self.imports: dict[NodeId, Imported] = {}
        """The imports that bind a name. A type-only import has an empty `loads`."""
        self.exported: list[tuple[str, str]] = []
        """Each export's name, and that of the variable behind it."""
        self.star_exports: list[NodeId] = []
        """The modules in `export * from`."""

    def on_lexical_declaration(self, node: Node) -> None:
        for declarator in parts(node):
            target, given = field(declarator, "name"), declarator.child_by_field_name("value")
            name = text(target)
            if given is None:
                if node.type != "variable_declaration" or not self._is_bound(name):
                    self.bind(target, self.constant(None))
            elif target.type != "identifier":
                self.bind(target, self.lower(given))
            elif (
                given.type == "this"
                and (this := self.scopes.find("this"))
                and this.is_receiver
                and not has_keyword(node, "let")
            ):
                self.scopes.alias(name, this)  # `var self = this`
            else:
                self.bind(target, self._typed(self.lower_named(given, name), declarator))
                self.note_alias(target, given)

    on_variable_declaration = on_using_declaration = on_lexical_declaration

    def _is_bound(self, name: str) -> bool:
        variable = self.scopes.find(name)
        return variable is not None and variable.key in self.graph.body.history

    def _typed(self, value: NodeId, declarator: Node) -> NodeId:
        annotation = self.annotation(declarator)
        if annotation is None:
            return value
        return self.add(ir.Binding("", value, annotation, self.at(declarator)))

    def on_function_declaration(self, node: Node) -> None:
        name = field(node, "name")
        self.bind(name, self.function(node, text(name)))

    on_generator_function_declaration = on_function_declaration

    def on_class_declaration(self, node: Node) -> None:
        self.bind(field(node, "name"), self.on_class(node))

    on_abstract_class_declaration = on_class_declaration

    def on_enum_declaration(self, node: Node) -> None:
        entries = []
        for member in parts(field(node, "body")):
            value = member.child_by_field_name("value")
            key = self.key(member.child_by_field_name("name") or member)
            entries.append((key, self.lower(value) if value else self.opaque()))
        self.bind(field(node, "name"), self.add(ir.Mapping(tuple(entries), self.at(node))))

    def on_internal_module(self, node: Node) -> None:
        """Lowers a TypeScript `namespace` as an object that holds its exports."""
        body, span = node.child_by_field_name("body"), self.at(node)
        outer, self.exported = self.exported, []
        with self.scopes.block():
            if body:
                self.function_body(body)
            entries = tuple(
                (self.constant(name), self.read(variable, span))
                for name, local in self.exported
                if (variable := self.scopes.find(local))
            )
        self.exported = outer
        self.bind(field(node, "name"), self.add(ir.Mapping(entries, span)))

    on_module = on_internal_module

    def on_ambient_declaration(self, node: Node) -> None:
        """Types hold nothing that runs."""

    on_interface_declaration = on_type_alias_declaration = on_ambient_declaration
    on_function_signature = on_hash_bang_line = on_empty_statement = on_ambient_declaration

    # Constructor functions with `F.prototype.method = …`

    def constructor_function(self, node: Node, methods: Sequence[Member]) -> None:
        members = [Member(INITIALISER, node, "method"), *methods]
        self.bind(field(node, "name"), self.class_of(node, (), members))

    # Imports

    def on_import_statement(self, node: Node) -> None:
        before, has_only_types = len(self.imports), has_keyword(node, "type")
        for local, member, module, is_type in _imports_in(node):
            name, span = text(local), self.at(local)
            self.scopes.declare([name])
            if member and module.startswith("$env/static/"):  # SvelteKit inlines these variables.
                whole = self.add(ir.Import("node:process", "env", self.at(node)))
                self.bind(local, self.attribute(whole, member, span))
                continue
            loads = "" if is_type or has_only_types else module
            value = self.add(ir.Import(module, member, span))
            self.assign(self.scopes.find(name) or self.scopes.reserved(name), value, span)
            self.imports[value] = Imported(name, module, member, loads)
        if len(self.imports) == before and (source := node.child_by_field_name("source")):
            self.add(ir.Import(_name(source), None, self.at(source)))

    def on_import_alias(self, node: Node) -> None:
        """TypeScript's `import a = b.c`."""
        local, *dotted = (each for part in parts(node) for each in _identifiers(part))
        value = self.lower(dotted[0])
        for member in dotted[1:]:
            value = self.attribute(value, text(member), self.at(member))
        self.scopes.declare([text(local)])
        self.bind(local, value)

    # Exports

    def on_export_statement(self, node: Node) -> None:
        self.decorators(node)
        span, is_default = self.at(node), has_keyword(node, "default")
        if declaration := node.child_by_field_name("declaration"):
            self.lower(declaration)
            self.exported += [("default" if is_default else n, n) for n in declared_by(declaration)]
        elif value := node.child_by_field_name("value"):
            self.export("default", self.lower(value), span)
        elif has_keyword(node, "="):
            self.assign(self.whole_export, self.lower(parts(node)[-1]), span)
        elif source := node.child_by_field_name("source"):
            self._export_from(node, _name(source))
        else:
            self.exported += [(_name(alias), _name(name)) for name, alias in _specifiers(node)]

    def _export_from(self, node: Node, module: str) -> None:
        for name, alias in _specifiers(node):
            span = self.at(name)
            self.export(_name(alias), self.add(ir.Import(module, _name(name), span)), span)
        whole, first = self.add(ir.Import(module, None, self.at(node))), parts(node)[0]
        if first.type == "namespace_export":
            self.export(_name(first.children[-1]), whole, self.at(node))
        elif has_keyword(node, "*"):
            self.star_exports.append(whole)


def _name(node: Node) -> str:
    return unescape(text(node)[1:-1]) if node.type == "string" else text(node)


def _specifiers(holder: Node) -> Iterator[tuple[Node, Node]]:
    """The name and the alias of each item between the braces."""
    for clause in parts(holder):
        for specifier in parts(clause) if clause.type in ("export_clause", "named_imports") else ():
            name = field(specifier, "name")
            yield name, specifier.child_by_field_name("alias") or name


def _imports_in(statement: Node) -> Iterator[tuple[Node, str | None, str, bool]]:
    """Each local name, the member that it stands for, the module, and if it is marked `type`."""
    for clause in parts(statement):
        if clause.type == "import_require_clause":
            yield parts(clause)[0], None, _name(field(clause, "source")), False
        elif clause.type == "import_clause":
            module, has_types = _name(field(statement, "source")), "type " in text(clause)
            for name, alias in _specifiers(clause):
                yield (
                    alias,
                    _name(name),
                    module,
                    has_types and has_keyword(name.parent or name, "type"),
                )
            for part in parts(clause):
                if part.type == "identifier":
                    yield part, "default", module, False
                elif part.type == "namespace_import":
                    yield parts(part)[0], None, module, False


def prototype_methods(statements: Sequence[Node]) -> dict[str, dict[Node, Member]]:
    """For each function that is used as a class, the statements that give it its methods."""
    functions = {
        text(field(each, "name")): each
        for each in statements
        if each.type == "function_declaration"
    }
    methods: dict[str, dict[Node, Member]] = defaultdict(dict)
    for statement in statements if functions else ():
        assignment = statement.child(0) if statement.type == "expression_statement" else None
        if assignment is None or assignment.type != "assignment_expression":
            continue
        member, value = member_parts(field(assignment, "left")), bare(field(assignment, "right"))
        if member and value.type in FUNCTIONS:
            owner, dot, rest = text(member[0]).partition(".")
            if owner in functions and rest in ("", "prototype"):
                role: Role = "method" if dot else "classmethod"
                methods[owner][statement] = Member(member[1], value, role)
    return {
        name: methods[name]
        for name, function in functions.items()
        if any(each.role == "method" for each in methods[name].values())
        or (name[0].isupper() and b"this." in (function.text or b""))
    }


def _identifiers(name: Node) -> list[Node]:
    """The parts of a dotted name."""
    return [each for part in parts(name) for each in _identifiers(part)] or [name]
