"""`Positions` relies on libcst's private code generator, so it is held against the public way."""

from pathlib import Path

import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider

from portlint.ir.spans import span
from portlint.languages.python.lower import positions
from portlint.languages.python.lower.positions import Positions
from portlint.languages.python.outline import comments

SAMPLE = '''\
@decorate(1)
async def f(a, /, b: "é" = (1), *c, d, **e) -> None:
\tx = ((a) + b[1:2, ...]).c(*d, k=(yield), **e)  # 😀
\ty = [i async for i in (await z) if not i], {**a, 1: 2}, {1}, (), lambda q=1: -q
\treturn f"{a!r:>{b}} {c=}" """two
lines""" if (n := 1) < 2 else \\
        b"x"
match p:
    case [1, *rest] | {"k": C(v=0)} if rest: pass
'''
OWN = {module.__name__: Path(module.__file__).read_text() for module in (comments, positions)}


@pytest.mark.parametrize("text", [SAMPLE, *OWN.values()], ids=["sample", *OWN])
def test_every_expression_stands_where_libcst_says(text):
    wrapper, lines = MetadataWrapper(cst.parse_module(text)), text.split("\n")[:-1]
    ours = Positions(wrapper.module, lines, list(range(1, len(lines) + 1)))
    theirs = {
        node: span(at.start.line, at.start.column + 1, at.end.line, at.end.column + 1)
        for node, at in wrapper.resolve(PositionProvider).items()
        if isinstance(node, cst.BaseExpression)
    }
    assert len(theirs) > 50
    assert {node: ours.of(node) for node in theirs} == theirs
