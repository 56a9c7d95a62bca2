"""Refuses input that would crash libcst, whose parser recurses on the C stack."""

import ast
import io
import re
import tokenize
from collections.abc import Sequence

from portlint.ir.outline import SourceError

DEEPEST = 1500
"""The most operators in a chain, `elif`s in a row, or levels of nesting."""
MOST_NODES = 500_000
"""The most syntax nodes in one statement or function. libcst needs about 2 kB for each."""
_DEEPEST_BRACKETS = 200
_LEAVES = {ast.Constant, ast.Name, ast.Load}
_CHAINING_KEYWORDS = ("and", "or", "not", "if", "for", "lambda")
_CHAINING_TOKEN = re.compile(rf"[-+*/%|&.(\[]|\b(?:{'|'.join(_CHAINING_KEYWORDS)})\b")
_FIELD = re.compile(r"(?<!\{)\{(?!\{)([^{}]+)")

TOO_DEEP = f"the code is nested or chained more than {DEEPEST:,} deep"


def check_unit(roots: Sequence[ast.AST], size: int, line: int) -> None:
    """`size` is the unit's count of nodes, so most units need no second walk."""
    if size > MOST_NODES:
        raise SourceError(f"one statement holds more than {MOST_NODES:,} expressions", line)
    if size <= DEEPEST:
        return
    stack = [(root, 0) for root in roots]
    while stack:
        node, depth = stack.pop()
        # `ast` keeps `a or b or c` and comprehension clauses flat, but libcst nests them.
        links = node.values if type(node) is ast.BoolOp else getattr(node, "generators", ())
        depth += len(links) or 1
        if depth > DEEPEST:
            raise SourceError(TOO_DEEP, getattr(node, "lineno", line))
        stack += [(each, depth) for each in ast.iter_child_nodes(node) if type(each) not in _LEAVES]


def tokens_within_limits(text: str) -> bool:
    """The same limits, roughly, for a file that `ast` did not accept."""
    chains = [0]
    elifs = 0
    try:
        for count, token in enumerate(tokenize.generate_tokens(io.StringIO(text).readline)):
            if token.type == tokenize.NEWLINE or token.string == ",":
                chains[-1] = 0
            elif token.type == tokenize.OP and token.string in "([{":
                chains[-1] += 1
                chains.append(0)
            elif token.type == tokenize.OP and token.string in ")]}" and len(chains) > 1:
                chains.pop()
            elif token.type == tokenize.OP or token.string in _CHAINING_KEYWORDS:
                chains[-1] += 1
            elif token.type == tokenize.STRING and _has_long_field(token):
                return False
            elifs += token.string == "elif"
            too_deep = len(chains) > _DEEPEST_BRACKETS or max(sum(chains), elifs) > DEEPEST
            if too_deep or count > MOST_NODES:
                return False
    except (tokenize.TokenError, SyntaxError):
        # An older tokenizer trips on newer f-strings. Judge what it did not see by its size.
        return len(text) < 100 * DEEPEST and not _has_long_run(text)
    return True


def _has_long_field(string: tokenize.TokenInfo) -> bool:
    """Checks the `{…}` fields of an f-string or t-string, which an older tokenizer leaves whole."""
    prefix = string.line[max(string.start[1] - 2, 0) : string.start[1] + 2].lower()
    fields = _FIELD.findall(string.string) if "f" in prefix or "t" in prefix else ()
    return any(len(_CHAINING_TOKEN.findall(field)) > DEEPEST for field in fields)


def _has_long_run(text: str) -> bool:
    opened = sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    return opened > _DEEPEST_BRACKETS or max(map(len, text.split("\n"))) > DEEPEST
