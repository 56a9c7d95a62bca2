"""Respells valid TypeScript that tree-sitter's grammars refuse, without moving a byte.

Each repair is proposed from the text alone, wherever its pattern matches, and is chosen so that
the code still parses if the guess was wrong. The tree then shows where each edit landed, and those
that landed anywhere else than their repair says are withdrawn. So no edit can hide running code:

    <p>a & b</p>; x = y & 1        the source
    <p>a | b</p>; x = y | 1        proposed: the second `|` turns out to be an operator
    <p>a | b</p>; x = y & 1        parsed

Only the parser sees the edits. The text of a node is always the source's own.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blank(code: bytes) -> bytes:
    return code.translate(_BLANKS)


def _name(code: bytes) -> bytes:
    return b"_" + blank(code[1:])


def _plain_word(word: bytes) -> bytes:
    return b"_" + word[1:]


class Repair(NamedTuple):
    pattern: bytes
    """The pattern's first group is the text to replace."""
    respell: Callable[[bytes], bytes]
    expected_in: str
    """A pattern for the kinds of node, outermost first, that the edit must land in."""


class Respelling(NamedTuple):
    start: int
    new: bytes
    expected_in: str

    def has_landed(self, root: Node) -> bool:
        end = self.start + len(self.new.rstrip() or self.new)
        node, kinds = root.descendant_for_byte_range(self.start, end), ""
        for _ in range(_ANCESTORS):
            if node:
                kinds, node = f" {node.type}{kinds}", node.parent
        return re.search(f" (?:{self.expected_in})$", kinds) is not None


_ANCESTORS = 6
_STRING = rb"""(?:"[^"\n]*"|'[^'\n]*')"""
_MODIFIER = rb"(?:public|protected|private|static|readonly|abstract|accessor|declare|override)"
_MEMBER = r"class_body|public_field_definition|method_definition|\w*method_signature"
_PRIMITIVE = rb"any|boolean|never|number|object|string|symbol|unknown"
_NAME = r"\w*identifier\w*"
_OBJECT_TYPE = "object_type|interface_body"

_REPAIRS = (
    # JSX: <a href="?b&c">R&D</a>
    Repair(
        rb"(&+)(?![a-zA-Z]{1,30};)", lambda s: b"|" * len(s), r"jsx_text|jsx_attribute string \w+"
    ),
    # let a: import("b").C<D>
    Repair(
        rb"\b(import\(\s*%s\s*(?:,\s*\{[^()]*\}\s*)?\))" % _STRING,
        _name,
        r"type_identifier|(?:type_query|nested_\w+)(?: \w+_expression)* identifier",
    ),
    # A extends (infer B extends C ? D : E)
    Repair(rb"\(\s*(infer) \w+ extends [^?()]*\?", blank, "parenthesized_type"),
    # Modifiers in an order that the grammar lacks: static accessor a, abstract override b
    Repair(
        rb"\b(?=%s +%s +[\w#$\[\"'*])((?:abstract|declare|override) +(?=%s))" % ((_MODIFIER,) * 3),
        blank,
        _MEMBER,
    ),
    Repair(rb"(?<=[a-z] )(accessor|declare|override) +[\w#$\[\"'*]", blank, _MEMBER),
    Repair(rb"\b(abstract) +async\b", blank, _MEMBER),
    Repair(rb"\bstatic +(?:readonly +)?(\[\w+ *:[\w |]+\])", _name, _NAME),
    # With no semicolon before it, a member that starts with `[`, `*` or `in` continues the last.
    Repair(rb"(?m)^[ \t]*(\[[\w$.]+(?: *:[\w |]+)?\])\??:", _name, r"property_signature \w+"),
    Repair(rb"(?m)^[ \t]*(\*) ?[\w#$\[][\w.\]]*[(<]", blank, _MEMBER),
    Repair(rb"(?m)^[ \t]*(in(?:stanceof)?(?:[\d_$]\w*)?)(?:[?!]?[:(;]| =| *$)", _plain_word, _NAME),
    # Words that are keywords only in some places.
    Repair(
        rb"(?<![\w$.])(abstract|accessor|infer|keyof|readonly|satisfies|unique|using)"
        rb"(?=[.(!]|\s*[=:;,)}\]<>|&?+*/])",
        _plain_word,
        _NAME,
    ),
    Repair(rb"\b(%s)\.\w" % _PRIMITIVE, _plain_word, _NAME),
    Repair(rb"\b(%s)(?=[\w\s,]*\) *=>)" % _PRIMITIVE, _plain_word, _NAME),
    Repair(
        rb"\b(?:let|type) +(as|of|satisfies|type) *(?:[=:;<,}]|as +\w+ *[,}])", _plain_word, _NAME
    ),
    Repair(rb"\b(type)\s+extends\b", _plain_word, _NAME),
    # Decorators: @a<T>(), @a!, @a?.b
    Repair(rb"@[\w$.]+(<[\w ,.|\[\]]+>|!|\?(?=\.))", blank, r"decorator|\w+_expression|" + _MEMBER),
    # (a satisfies B) = c
    Repair(
        rb"\w (satisfies) [^()]*\) *=(?![=>])",
        lambda word: b"as".ljust(len(word)),
        "as_expression as",
    ),
    # for (a as B of c)
    Repair(rb"\bfor *\( *[\w$.]+ (as [\w.]+) (?:of|in)\b", blank, "for_in_statement"),
    # Imports and exports.
    Repair(
        rb"""["'][ \t]*((?:with|assert)\s*\{[^{}()]*\})""",
        blank,
        r"program|\w+_(?:statement|block)",
    ),
    Repair(rb"\bimport +(defer|source) +(?:\*|\w+ +from\b)", blank, "import_statement"),
    Repair(rb"\bimport(\.(?:defer|source))\(", blank, "call_expression"),
    Repair(
        rb"\b(export) +import +(?:type +)?[\w$]+ *= *require\b", blank, "program|statement_block"
    ),
    Repair(rb"\bexport +(type) +\*", blank, "export_statement"),
    # An overload of a function that has no name.
    Repair(
        rb"\bexport +(default function) *[(<]",
        lambda _: b"function _______",
        "function_signature",
    ),
    # for (await using a of b)
    Repair(
        rb"\bfor(?: +await)? *\( *((?:await +)?using) +\w+ +of\b",
        lambda words: b"const".rjust(len(words)),
        "for_in_statement(?: const)?",
    ),
    # String.raw`C:\users`, type A = `\``
    Repair(
        rb"(?<!\\)(\\(?:[`$]|u(?![\da-fA-F]{4}|\{[\da-fA-F]+\})|x(?![\da-fA-F]{2})))",
        lambda _: b"__",
        r"template_(?:string|literal_type) string_fragment",
    ),
)

_ANGLES = re.compile(rb"=>|[<>]|//[^\n]*|/\*.*?\*/|%s" % _STRING, re.DOTALL)
_OPENS_A_SIGNATURE = re.compile(
    rb"(?m)^[ \t]*(<)\s*(?:[\w$]+\s*[,=>]|const |[\w$]+\s+extends|/[*/])"
)
_PARAMETERS = re.compile(rb"\(\s*(?:\)|\.\.\.|[{\[]|/[*/]|[\w$]+\??\s*[:,)])")
_OPENS_ARGUMENTS = re.compile(rb"[\w$)\]!](<)")
_TEMPLATE = re.compile(rb"\s*`")
_LONGEST_LIST = 10_000


def proposed_edits(code: bytes, parses: Callable[[bytes], bool]) -> list[Respelling]:
    """The edits to try, in order. `parses` says whether a piece of TypeScript is valid."""
    edits = [
        Respelling(match.start(1), repair.respell(match[1]), repair.expected_in)
        for repair in _REPAIRS
        for match in re.finditer(repair.pattern, code)
    ]
    # sql<Row[]>`…`
    lists = [
        Respelling(start, blank(types), "call_expression")
        for start, types in _angled(code, _OPENS_ARGUMENTS, _TEMPLATE)
        if parses(b"let _: _" + types)
    ]
    # With no semicolon before it, the `<T>` of a call signature is taken for type arguments.
    lists += [
        Respelling(start, blank(types), _OBJECT_TYPE)
        for start, types in _angled(code, _OPENS_A_SIGNATURE, _PARAMETERS)
        if b"</" + types[1:] not in code  # JSX
    ]
    return edits + lists


def _angled(
    code: bytes, opening: re.Pattern[bytes], follower: re.Pattern[bytes]
) -> Iterator[tuple[int, bytes]]:
    """Each `<…>` that starts and is followed as the patterns say, and where it is."""
    for match in opening.finditer(code):
        start, depth = match.start(1), 0
        for token in _ANGLES.finditer(code, start, start + _LONGEST_LIST):
            depth += (token[0] == b"<") - (token[0] == b">")
            if depth == 0:
                if follower.match(code, token.end()):
                    yield start, code[start : token.end()]
                break
