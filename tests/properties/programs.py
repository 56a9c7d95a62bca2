"""Random programs that read the environment, and a way to see what they really read."""

import builtins
import contextlib
import re
import sys
from fnmatch import fnmatchcase
from itertools import count
from random import Random
from textwrap import indent
from types import SimpleNamespace

from portlint.testing import find

PRELUDE = """\
import os
from contextlib import suppress
def read(name): return os.getenv(name)
def prefixed(name, prefix="P_"): return read(prefix + name)
def choose(first, second=None): return first if second is None else second
def each(*names, **more): return [os.environ.get(n) for n in (*names, *more.values())]
def fill(names, name): names.append(name)
class Box:
    label = "LABEL"
    def __init__(self, name): self.name = name; self.names = [name]
    def load(self): return os.getenv(self.name)
    @property
    def loud(self): return self.name + "_LOUD"
class Crate(Box):
    def __init__(self, name): super().__init__("C_" + name)
"""
START = """\
a = "A"
b = "B"
xs = ["X", "Y"]
ys = ["Z"]
d = {"k": "K"}
t = {"k": ["T"]}
box = Box("O")"""
LOCALS = ("a", "b", "xs", "ys", "d", "t", "box", "item")

# Each `$word` is replaced by one of its forms. A form listed first never recurses.
GRAMMAR = {
    "var": ["a", "b"],
    "list": ["xs", "ys"],
    "key": ['"k"', '"j"'],
    "index": ["0", "1", "-1", "-2"],
    "text": [
        *["$new"] * 12, *["$var"] * 5,
        "($text + $text)", 'f"{$var}_F"', '("%s_S" % $text)', '"{}_{x}".format($text, x=$text)',
        "$text.lower()", '$text.replace("N", "M")', "$text[1:]", '"_".join($list)',
        "($text if flip() else $text)", "(flip() and $text or $text)", "choose($text)",
        "choose($text, $text)", "$list[$index]", "d[$key]", "d.get($key, $text)",
        "d.setdefault($key, $text)", "d.pop($key, $text)", "$list.pop()", "($var := $text)",
        "box.name", "box.loud", "box.label", "(lambda: $var)()", "(lambda v=$new: v)()",
    ],
    "names": [
        "$list", "$list", "[$text, $text]", "($text, *$list)", "$list + [$text]", "$list[1:]",
        "d.values()", "sorted($list)", '[v + "_V" for v in $list]', "t[$key]", "box.names",
    ],
    "read": [
        "os.getenv($var)", "os.getenv($var)", "os.getenv($text)", "os.environ.get($text)",
        "read($text)", "prefixed($text)", "prefixed($text, prefix=$text)", "each(*$list)",
        "each($text, x=$text)", "each(**d)", "box.load()", "Crate($text).load()",
        "for item in list($names):\n    os.getenv(item)", "os.getenv($list[$index])",
        "os.getenv(d.get($key, $new))",
    ],
    "change": [
        *["$var = $text"] * 12,
        "$var += $text", "a, b = b, a", "a, b = $text, $text", "$var, *ys = $names",
        "$list = [$text, $text]", "$list.append($text)", "$list.insert(0, $text)",
        "$list.extend([$text])", "$list += [$text]", "$list[$index] = $text", "$list.reverse()",
        "$list.sort()", "del $list[0]", "$list[:1] = [$text, $text]", "$list.clear()",
        "flip() and $list.append($text)", "[$list.append(v) for v in ($new, $new)]",
        "d[$key] = $text", "d.update(k=$text)", "d.update({$key: $text}, j=$text)",
        "d.update([($key, $text)])", "d.setdefault($key, $text)", "d |= {$key: $text}",
        "d = {**d, $key: $text}", "del d[$key]", "d.clear()", "t[$key].append($text)",
        "t.setdefault($key, []).append($text)", "box = Box($text)", "box.name = $text",
    ],
    "local_change": [
        "$change", "$closure", "$closure", "ys = xs", "xs = ys = [$text]", "fill($list, $new)",
        "box.names.append($text)", 'row = t["k"]\nrow.append($text)',
    ],
    "closure": [
        "def inner():\n    nonlocal a, b\n    $var = $new\n$block\ninner()",
        "def inner():\n    $list.append($new)\n$block\ninner()",
        "def inner():\n    os.getenv($var)\n$block\ninner()\n$block",
    ],
    "jump": ["risk()", "risk()", "if flip(): raise Failure"],
    "compound": [
        "if flip():\n    $block",
        "if flip():\n    $block\nelif flip():\n    $block\nelse:\n    $block",
        "for $var in list($names):\n    $pass",
        "for _ in range(3):\n    $pass\nelse:\n    $block",
        "while flip():\n    $pass",
        "try:\n    $block\n    $jump\n    $block\nexcept Exception:\n    $block",
        "try:\n    $block\nexcept Failure:\n    $block\nelse:\n    $block\nfinally:\n    $block",
        "try:\n    $block\n    $jump\n    $block\nfinally:\n    $block",
        "with suppress(Exception):\n    $block\n    $jump\n    $block",
        'match $text:\n    case "A":\n        $block\n    case $var if flip():\n        $block',
    ],
    "pass": [
        "$block",
        "$block\nif flip():\n    $block\n    $leave\n$block",
        "try:\n    $block\n    if flip(): $leave\n    $block\nfinally:\n    $block",
    ],
    "leave": ["break", "continue"],
    "block": ["$statement", "$statement", "$statement\n$statement"],
    "statement": ["$change", "$change", "$change", "$read", "$read", "$compound", "$compound"],
    "body": ["$statement\n$statement\n$statement\n$read\n$read"],
    "program": [
        "$start\n$body",
        "$start\ndef use():\n    os.getenv($var)\n$block\nuse()\n$block\nuse()",
        "$start\ndef alter():\n    global a, b\n    $var = $new\n    xs.append($new)\n"
        "$block\nalter()\n$read\n$read",
        *["def main():\n    $start\n    $local_change\n    $body\nmain()"] * 4,
        "class Job:\n    def switch(self): self.name = $new\n    def run(self):\n        $start\n"
        "        self.name = $text\n        $block\n        if flip(): self.switch()\n"
        "        os.getenv(self.name)\nJob().run()",
    ],
}  # fmt: skip
_DEEPEST = 9
_HOLE = re.compile(r"\$(\w+)")


def generate(random: Random) -> str:
    numbers = count()

    def expand(form: str, depth: int) -> str:
        return "\n".join(expand_line(line, depth) for line in form.split("\n"))

    def expand_line(line: str, depth: int) -> str:
        code = line.lstrip()
        filled = _HOLE.sub(lambda hole: fill(hole[1], depth + 1), code)
        return indent(filled, line[: len(line) - len(code)])

    def fill(word: str, depth: int) -> str:
        if word in ("new", "start"):
            return f'"N{next(numbers)}"' if word == "new" else START
        return expand(random.choice(GRAMMAR[word][: 1 if depth > _DEEPEST else None]), depth)

    return PRELUDE + expand("$program", 0) + "\n"


class Failure(Exception):
    pass


def really_read(program: str, runs: int = 24) -> set[tuple[str, frozenset[int]]]:
    """Each variable that some run reads, with the lines that were executing at the time."""
    reads = set()

    def getenv(name):
        frame, lines = sys._getframe(1), set()
        while frame.f_code.co_filename == "app.py":
            lines.add(frame.f_lineno)
            frame = frame.f_back
        if name:
            reads.add((name, frozenset(lines)))

    def flip():
        return random.random() < 0.55

    def risk():
        if flip():
            raise Failure

    code, random = compile(program, "app.py", "exec"), Random(0)
    modules = {
        "os": SimpleNamespace(getenv=getenv, environ=SimpleNamespace(get=getenv)),
        "contextlib": contextlib,
    }
    given = {**vars(builtins), "__import__": lambda name, *_: modules[name]}
    for _ in range(runs):
        with contextlib.suppress(Failure, LookupError, ValueError):
            exec(code, {"__builtins__": given, "flip": flip, "risk": risk, "Failure": Failure})
    return reads


def missed(program: str) -> list[str]:
    """A finding covers only reads made through its line, so one `*` cannot excuse the rest."""
    inventory = find({"app.py": program})
    assert not inventory.unreadable
    found = [
        (finding.value, {finding.site.line, *(step.site.line for step in finding.trace)})
        for finding in inventory.findings
        if finding.kind == "env"
    ]
    return sorted(
        f"{name} on line {max(lines)}"
        for name, lines in really_read(program)
        if not any(fnmatchcase(name, value) and lines & where for value, where in found)
    )
