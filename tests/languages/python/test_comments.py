"""Which lines a `# portlint:` comment speaks for."""

import pytest

from portlint.testing import find

NOTE = "# portlint: allow x"
PLACED = {
    "after a statement": (f"a\nb  {NOTE}\nc", 2, 2),
    "with no final newline": (f"a\nb  {NOTE}", 2, 2),
    "above a statement": (f"a\n{NOTE}\nb(\n)\nc", 3, 4),
    "above other comments": (f"{NOTE}\n# more\nb", 3, 3),
    "inside brackets": (f"b(\n  1,  {NOTE}\n\n  2,\n)\nc", 1, 5),
    "after another tool's": (f"b  # noqa: E1  {NOTE}", 1, 1),
    "on a header, not its block": (f"if a:  {NOTE}\n    b", 1, 1),
    "first in a block": (f"if a:\n    {NOTE}\n    b\n    c", 3, 3),
    "above a dedent": (f"if a:\n    b\n{NOTE}\nc", 4, 4),
    "above a decorator": (f"{NOTE}\n@d\ndef f(): pass", 2, 2),
    "after a long string": (f'b("""\n\n""")  {NOTE}', 1, 3),
    "after a continuation": (f"b = \\\n  1  {NOTE}", 1, 2),
    "parted by a blank line": (f"{NOTE}\n\nb", 1, 1),
    "last in the file": (f"a\n{NOTE}", 2, 2),
    "with CR line ends": (f"a\r{NOTE}\rb\r", 3, 3),
    "after newer strings": (f"a = f'{{b['#']}}{{\n1}}'\nb  {NOTE}", 3, 3),
    "after a backslash line": (f"if a:\n    b\n  \\\n\nc  {NOTE}", 5, 5),
}


@pytest.mark.parametrize(("source", "first", "last"), PLACED.values(), ids=PLACED)
def test_a_comment_speaks_for_one_logical_line(source, first, last):
    assert [each[1:] for each in find({"app.py": source}).comments] == [("allow x", first, last)]


def test_a_comment_is_located_by_code_points():
    [comment] = find({"app.py": f"'é😀'  # noqa {NOTE}"}).comments
    assert comment.site[1:] == (1, 14, 1, 14 + len(NOTE))


@pytest.mark.parametrize("source", [f'a = "{NOTE}"', f'"""\n{NOTE}\n"""', "# see portlint: docs"])
def test_strings_and_prose_are_no_directives(source):
    assert not find({"app.py": source}).comments
