"""Long and deep source, each in a process with capped memory and time: libcst can crash one."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from portlint.testing import find

resource = pytest.importorskip("resource")

READ = 'os.getenv("A")'
NEWER = 'x = t""\n'
"""Makes `ast` refuse the file, on most interpreters."""


def analyse_within_caps(source):
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    statm = Path("/proc/self/statm")
    if statm.exists():
        limit = int(statm.read_text().split()[0]) * resource.getpagesize() + (1 << 30)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    return find({"app.py": f"import os\n{source}", "b.py": "import os; os.getenv('B')"})


def analyse(source):
    """The findings and the refusals of one file. The file beside it must still be checked."""
    find({"app.py": f"import os; {READ}"})  # So that no child has to import the analysis.
    with ProcessPoolExecutor(1, get_context("fork")) as child:
        inventory = child.submit(analyse_within_caps, source).result()
    found = [[each.value, each.site.line] for each in inventory.findings]
    assert found.pop() == ["B", 1]
    return found, [each.reason for each in inventory.unreadable]


def table(indent):
    rows = "".join(f'{indent}    {n}: "row",\n' for n in range(60_000))
    return f"{indent}rows = {{\n{rows}{indent}}}\n"


READABLE = {
    "additions": ("x = " + "y + " * 600 + READ, 2),
    "elifs": ("if x: pass\n" + "elif y: z = 1\n" * 600 + f"else: {READ}", 603),
    "ors": ("x = " + "y or " * 600 + READ, 2),
    "chained calls": (READ + ".strip()" * 300, 2),
    "brackets": ("x = " + "[" * 150 + READ + "]" * 150, 2),
    "blocks": ("".join(f"{' ' * n}if x:\n" for n in range(90)) + " " * 90 + READ, 92),
    "adjacent strings": ("x = (\n" + '  "a"\n' * 5000 + f"), {READ}", 5003),
    "adjacent strings, unindented": ("x = (\n" + '"a"\n' * 5000 + f"), {READ}", 5003),
    "a table beside": (table("") + READ, 60_004),
    "a table in the function": (f"def f():\n{table('    ')}    return rows, {READ}", 60_005),
    "doubling text": ('s = "ab"\n' + "s = s + s\n" * 60 + f"print(s, {READ})", 63),
    "assignments in a try": ("try:\n" + "  x = x + 'a'\n" * 2000 + f"finally: {READ}", 2003),
}
REFUSED = {
    "additions": "x = " + "y + " * 20_000 + READ,
    "ors": "x = " + "y or " * 20_000 + READ,
    "elifs": "if x: pass\n" + "elif y: pass\n" * 20_000 + f"else: {READ}",
    "brackets": "x = " + "(" * 5000 + READ + ")" * 5000,
    "negations": "x = " + "-" * 20_000 + READ,
    "lambdas": "x = " + "lambda: " * 5000 + READ,
    "comprehension clauses": f"x = [{READ} " + "for a in b " * 20_000 + "]",
    "ors in newer syntax": NEWER + "x = " + "y or " * 20_000 + READ,
    "ors in a newer string": NEWER + 'x = f"{' + "y or " * 20_000 + READ + '}"',
}


@pytest.mark.parametrize(("source", "line"), READABLE.values(), ids=READABLE)
def test_long_source_gives_its_finding(source, line):
    assert analyse(source) == ([["A", line]], [])


@pytest.mark.parametrize("source", REFUSED.values(), ids=REFUSED)
def test_source_past_a_limit_is_refused(source):
    found, [reason] = analyse(source)
    assert not found
    assert "nested" in reason


@pytest.mark.parametrize("step", ["s = s + s", 's = f"{s}{s}"', 's = s.replace("a", s)', "s += s"])
def test_a_name_that_doubles_sixty_times_is_still_reported(step):
    [(value, line)], reasons = analyse('s = "ab"\n' + f"{step}\n" * 60 + "os.getenv(s)")
    assert (value[-1], line, reasons) == ("*", 63, [])


@pytest.mark.parametrize("run", [":", "a:", "{", "<", "${", "a.", "a@"])
def test_a_url_with_a_long_run_of_one_thing_does_not_stall_its_parser(run):
    found, reasons = analyse(f'url = "http://{run * 20_000}!"\n{READ}')
    assert (found[-1], reasons) == (["A", 3], [])


def test_a_list_that_doubles_sixty_times_is_still_reported():
    found, reasons = analyse('s = ["A"]\n' + "s = s + s\n" * 60 + "for n in s: os.getenv(n)")
    assert ({line for _, line in found}, reasons) == ({63}, [])
