"""Parses one snippet with libcst and lowers it."""

import libcst as cst

from portlint.ir.graph import Graph
from portlint.ir.outline import Imported, SourceError
from portlint.languages.python import limits
from portlint.languages.python.lower.parser import parse
from portlint.languages.python.lower.positions import Positions
from portlint.languages.python.lower.repairs import repaired
from portlint.languages.python.lower.statements import Statements
from portlint.languages.python.source import Snippet

_REFUSALS = (cst.ParserSyntaxError, cst.CSTValidationError, SyntaxError, UnicodeError)


def lower_snippet(snippet: Snippet, star_imports: list[Imported] | None = None) -> Graph:
    """Lowers a snippet. For a whole file that `ast` refused, pass a list as `star_imports`.

    It receives the file's star imports, which bind no name and so are not in the graph.
    """
    line, is_trusted = snippet.numbers[0], star_imports is None
    try:
        try:
            module = parse(snippet.lines, is_trusted)
        except _REFUSALS:
            lines, snippet = repaired(snippet)
            module = parse(lines, is_trusted)
        positions = Positions(module, snippet.lines, snippet.numbers)
        lowering = Statements(positions, snippet.extent.is_method)
        top = cst.ensure_type(module.body[0], cst.If).body if snippet.extent.is_indented else module
        lowering.block(top.body)
    except _REFUSALS as error:
        reason = str(getattr(error, "message", error)).splitlines()[0]
        raise SourceError(f"libcst cannot parse this statement: {reason}", line) from None
    except RecursionError:
        raise SourceError(limits.TOO_DEEP, line) from None
    if star_imports is not None:
        star_imports += lowering.star_imports
    return lowering.graph.finish()
