"""Groups variables as the code does: by class, by a heading in a comment, or else by file."""

import re
from collections import Counter, defaultdict

from portlint.commands.confine.needs import Needs, Variable
from portlint.model.comments import comment_above, is_heading

_CLASS = re.compile(r"(?:export )?class (\w+)")
_NEAR = 4
_OTHERS = "Other variables"


def grouped(needs: Needs) -> dict[str, list[Variable]]:
    """By title, in the code's order. No variable has a group to itself."""
    sites = _home_sites(needs)
    descriptions = {each.description for each in needs.variables}
    files = {file: (needs.project.text(file) or "").splitlines() for file, _ in sites.values()}
    headings = {}
    for file, lines in files.items():
        reads = {line for each, line in sites.values() if each == file}
        headings[file] = _headings(lines, descriptions, reads)
    titles = {}
    for name, (file, line) in sites.items():
        above = [title for number, title in headings.get(file, ()) if number <= line]
        titles[name] = above[-1] if above else ""
    titles = _without_singles(titles, {name: f"`{file}`" for name, (file, _) in sites.items()})
    titles = _without_singles(titles, dict.fromkeys(sites, _OTHERS))
    groups = defaultdict(list)
    for each in sorted(needs.variables, key=lambda each: sites.get(each.name, ("", 0))):
        groups[titles.get(each.name, _OTHERS)].append(each)
    return dict(sorted(groups.items(), key=lambda group: group[0] == _OTHERS))


def _without_singles(titles: dict[str, str], wider: dict[str, str]) -> dict[str, str]:
    sizes = Counter(titles.values())
    return {name: t if t and sizes[t] > 1 else wider[name] for name, t in titles.items()}


def _home_sites(needs: Needs) -> dict[str, tuple[str, int]]:
    """Of a variable's reads, the first in the file that reads the most variables."""
    places = {v.name: [each.rpartition(":") for each in v.places] for v in needs.variables}
    weight = Counter(file for each in places.values() for file, _, _ in each)
    best = {name: max(each, key=lambda p: weight[p[0]]) for name, each in places.items() if each}
    return {name: (file, int(line)) for name, (file, _, line) in best.items()}


def _headings(
    lines: list[str], descriptions: set[str | None], reads: set[int]
) -> list[tuple[int, str]]:
    """Each with the line where it starts to apply. An empty title ends the one before it."""
    headings, outer, is_in_comment = [], "", False
    for number, line in enumerate(lines, 1):
        is_comment = line.lstrip().startswith(("#", "//"))
        if match := _CLASS.match(line):
            headings.append((number, outer := f"`{match[1]}`"))
        elif line.startswith(("def ", "async def ", "function ")) or (outer and line[:1].isalpha()):
            headings.append((number, outer := ""))
        if is_in_comment and not is_comment:
            text = comment_above(lines, number)
            # A comment in a function, or far above any read, is about something else.
            is_outside = re.match(r" {0,4}\S" if outer else r"\S", lines[number - 2])
            is_outside = None if line.startswith(("import ", "from ")) else is_outside
            is_near = is_outside and not reads.isdisjoint(range(number, number + _NEAR))
            if is_near and is_heading(text) and text not in descriptions and text[0].isupper():
                headings.append((number, text))
            elif text and is_outside and text not in descriptions:
                headings.append((number, outer))
        is_in_comment = is_comment
    return headings
