"""Adds an import where a sorter would put it, and removes one without leaving a gap."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from portlint.languages.editing import ImportedName, ImportStatement, Source
from portlint.model.records import Site
from portlint.model.results import Edit

SortKey = tuple[Any, ...]
"""An import's section, such as the standard library's, and then its place in that section."""

_FOR_NEXT_LINE = re.compile(
    r"\s*(?:#|/[/*]) *(?:@ts-[ei]|eslint-disable-next|portlint:|\w+-ignore)"
)


def block_for(
    source: Source, before: int, is_preferred: Callable[[ImportStatement], object]
) -> list[ImportStatement]:
    """The run of top-level imports above a line that a new one joins.

    Code between two runs may prepare the second, as `sys.path.append` and `load_dotenv()` do. So
    it is the first run with an import like the new one, or else the first of all.
    """
    above = [s for s in source.imports if s.block is not None and s.site.end_line < before]
    first = [*filter(is_preferred, above), *above][:1]
    return [each for each in above if each.block == first[0].block]


def insertion(
    source: Source,
    block: Sequence[ImportStatement],
    text: str,
    key: SortKey,
    key_of: Callable[[ImportStatement], SortKey],
    *,
    gap: str = "\n",
    heading: str = "",
) -> Edit:
    """`gap` separates sections, and `heading` is the comment that opens a new one."""
    same = [each for each in block if key_of(each)[0] == key[0]]
    lesser = [each for each in same or block if key_of(each) <= key]
    text += "\n"
    if lesser:
        line = lesser[-1].site.end_line + 1
        text = text if same else gap + heading + text
    elif block:
        line = (same or block)[0].site.line
        # In a new section, the import goes above the next section's heading.
        while _FOR_NEXT_LINE.match(source.line(line - 1)) or (
            heading and not same and source.line(line - 1).startswith("# ")
        ):
            line -= 1
        text = text if same else heading + text + gap
    else:
        line = source.header_end + 1
        text = "\n" * (line > 1) + heading + text
        following = "\n".join(source.lines[line - 1 :])
        is_definition = re.match(r"\s*(?:#.*\n\s*)*(?:def|async def|class|@)", following)
        wanted = 2 if is_definition and source.path.endswith(".py") else bool(following.strip())
        text += "\n" * (wanted - len(following) + len(following.lstrip("\n")))
    return Edit(source.whole_lines(line, line - 1), text)


def removal(
    source: Source, statement: ImportStatement, name: ImportedName, headings: Collection[str]
) -> Edit | None:
    """None if the import is to stay: it has a comment, or a shape that is not plain."""
    site, names = statement.site, statement.names
    if len(names) == 1:
        first, last = site.line, site.end_line
        if has_comment(source, site) or _FOR_NEXT_LINE.match(source.line(first - 1)):
            return None
        above, below = source.line(first - 1), source.line(last + 1).strip()
        if not below and above in headings:
            first -= 1
            above = source.line(first - 1)
        opens_a_block = above.strip()[-1:] in ("", ":") or first - 1 == source.header_end
        if not below and last < len(source.lines) and opens_a_block:
            last += 1
        return Edit(source.whole_lines(first, last), "")
    own, index = name.site, names.index(name)
    if has_comment(source, own):
        return None
    if source.line(own.line).strip(" \t,") == source.text_at(own):
        return Edit(source.whole_lines(own.line, own.line), "")
    # The name goes with the comma that parts it from a neighbour.
    sites = [each.site for each in names]
    spans = [Site(*own[:3], *after[1:3]) for after in sites[index + 1 :][:1]]
    spans += [Site(own.file, *before[3:], *own[3:]) for before in sites[:index][-1:]]
    for span in sorted(spans, key=lambda each: each.line != each.end_line):
        if source.text_at(span).replace(source.text_at(own), "").strip() == ",":
            return Edit(span, "")
    # `import a, { b } from "c"`, whose two names have a brace between them.
    local, text = re.escape(source.text_at(own)), source.text_at(site)
    shorter = re.sub(rf", *{{ *{local} *}}|(?<=import ){local}, *", "", text, count=1)
    return None if shorter == text else Edit(site, shorter)


def has_comment(source: Source, site: Site) -> bool:
    """On any of the site's lines."""
    code = re.sub(
        r"""(["']).*?\1""", "", source.text_at(source.whole_lines(site.line, site.end_line))
    )
    return re.search(r"#|/[/*]", code) is not None
