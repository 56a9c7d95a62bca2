"""Reads a shell script from top to bottom, as if every branch ran."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from tree_sitter import Node

from portlint.deployment.syntax.trees import Tree, text
from portlint.deployment.syntax.words import LONGEST
from portlint.model.deployment import Command
from portlint.model.records import Site

_SHELLS_OWN = re.compile(
    r"BASH\w*|E?UID|PPID|S?RANDOM|SECONDS|LINENO|FUNCNAME|PIPESTATUS|IFS|OPT(?:ARG|IND)|REPLY"
    r"|OLDPWD|OSTYPE|HOSTTYPE|HOSTNAME|SHLVL|GROUPS|PS\d|EPOCH\w+|[\d_]+"
)
_OWN_FOLDER = re.compile(
    r"""\$\((?:cd "?\$\()?dirname "?\$\{?(?:0|BASH_SOURCE)[^/)]*\)(?:"? *&& *pwd\))?"""
)
_WRITES = {">", ">>", "&>", "&>>", ">|"}
_BINDS_ITS_ARGUMENTS = {"read", "getopts", "mapfile", "readarray"}


class Read(NamedTuple):
    name: str
    """`*` for `${!name}`."""
    site: Site
    required: bool = False
    has_default: bool = False


class Export(NamedTuple):
    name: str
    """`*` for `export $(…)`."""
    site: Site
    value: str


class Redirect(NamedTuple):
    path: str
    site: Site


class Enter(NamedTuple):
    """A shell starts, which may change its folder without moving its parent."""

    folder: str = "."


class Leave(NamedTuple):
    pass


Event = Read | Export | Redirect | Command | Enter | Leave


class Script:
    def __init__(self, tree: Tree, variables: dict[str, str], folder: str = "*") -> None:
        """`variables` are the shell's own, as words. A script that it sources shares them."""
        self._tree = tree
        self._variables = variables
        self._folder = folder
        self._functions: list[Node] = []

    def events(self) -> Iterator[Event]:
        yield Enter()
        yield from self._visit(self._tree.root)
        for body in self._functions:  # Last, since they see what is assigned below them.
            self._variables.pop("1", None)
            yield from self._visit(body)
        yield Leave()

    def _visit(self, node: Node) -> Iterator[Event]:
        match node.type:
            case "function_definition":
                self._functions += node.children_by_field_name("body")
            case "simple_expansion" | "expansion":
                yield from self._expansion(node)
            case "variable_assignment":
                yield from self._assignment(node)
            case "case_statement":
                yield from self._case(node)
            case "subshell" | "command_substitution":
                yield Enter()
                yield from self._children(node)
                yield Leave()
            case "for_statement":
                self._variables[text(node.child_by_field_name("variable"))] = "*"
                yield from self._children(node)
            case _:
                yield from self._children(node)
                yield from self._effects(node)

    def _children(self, node: Node) -> Iterator[Event]:
        for child in node.named_children:
            yield from self._visit(child)

    def _effects(self, node: Node) -> Iterator[Event]:
        site = self._tree.site(node)
        if node.type == "command" and (name := node.child_by_field_name("name")):
            parts = (name, *node.children_by_field_name("argument"))
            words = tuple(map(self._word, parts))
            if words[0] in _BINDS_ITS_ARGUMENTS:
                self._variables |= dict.fromkeys(words[1:], "*")
            yield Command(words, site)
        elif node.type == "file_redirect" and _WRITES & {each.type for each in node.children}:
            for target in node.children_by_field_name("destination")[:1]:
                yield Redirect(self._word(target), self._tree.site(target))
        elif node.type == "declaration_command":
            for each in node.named_children:
                if each.type == "variable_name" and node.children[0].type != "export":
                    self._variables[text(each)] = "*"
                elif each.type == "variable_name" and text(each) in self._variables:
                    yield Export(text(each), self._tree.site(each), self._variables[text(each)])
                elif each.type in ("command_substitution", "string"):
                    yield Export("*", site, "*")

    def _assignment(self, node: Node) -> Iterator[Event]:
        yield from self._children(node)
        target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        name, word = text(target).partition("[")[0], self._word(value) if value else ""
        parent = node.parent or node
        if parent.type != "command":
            self._variables[name] = word
        if parent.type == "command" or parent.children[0].type == "export":
            yield Export(name, self._tree.site(target or node), word)

    def _case(self, node: Node) -> Iterator[Event]:
        """A dispatcher's `case "$1"` runs one branch for each service."""
        value = node.child_by_field_name("value")
        subject = self._word(value) if value and "1" in text(value) else "*"
        for child in node.named_children:
            if child.type != "case_item" or re.search(r"[*$]", subject):
                yield from self._visit(child)
            elif any(
                fnmatchcase(subject, self._word(p)) for p in child.children_by_field_name("value")
            ):
                yield from self._visit(child)
                break

    def _expansion(self, node: Node) -> Iterator[Event]:
        variable, operator, _ = _parts(node)
        name = text(variable)
        if operator == "!":
            yield Read("*", self._tree.site(node))
        elif variable and name not in self._variables and not _SHELLS_OWN.fullmatch(name):
            has_default = operator.endswith(("-", "="))
            yield Read(name, self._tree.site(variable), operator.endswith("?"), has_default)
        yield from self._children(node)
        if operator in ("=", ":="):
            self._variables[name] = self._word(node)

    def _word(self, node: Node) -> str:
        """With the shell's own variables filled in. The environment's stay `${NAME:-default}`."""
        match node.type:
            case "word" | "number" | "string_content" | "extglob_pattern":
                return re.sub(r"\\\n|\\(?=[\"$ ])", "", text(node))
            case "command_substitution" if _OWN_FOLDER.fullmatch(text(node)):
                return self._folder
            case "raw_string":
                return text(node)[1:-1]
            case "string" | "concatenation" | "command_name":
                word = "".join(map(self._word, node.named_children))
                return word if len(word) <= LONGEST else "*"
            case "simple_expansion" | "expansion":
                variable, operator, rest = _parts(node)
                name, has_default = text(variable), operator in ("-", ":-", "=", ":=")
                if not variable or (operator and not has_default and not operator.endswith("?")):
                    return "*"
                if name in self._variables or _SHELLS_OWN.fullmatch(name):
                    return self._variables.get(name, "*")
                default = ":-" + "".join(map(self._word, rest)) if has_default else ""
                return f"${{{name}{default}}}"
        return "*"


def _parts(expansion: Node) -> tuple[Node | None, str, list[Node]]:
    """The variable, the operator, and what follows that."""
    first, *rest = expansion.named_children or [expansion]
    operator = text(expansion.child_by_field_name("operator"))
    return first if first.type == "variable_name" else None, operator, rest
