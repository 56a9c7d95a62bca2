"""Writes Python's imports as isort and ruff would, under the project's settings for them."""

import re
import sys

from portlint.commands.fix.imports import SortKey, block_for, has_comment, insertion, removal
from portlint.languages.editing import ImportedName, ImportStatement, Source
from portlint.languages.python.semantics.modules import ModuleResolver
from portlint.model.results import Edit
from portlint.project import ProjectFolder

_SETTINGS_FILES = (".isort.cfg", "ruff.toml", ".ruff.toml", "pyproject.toml", "setup.cfg")
_SECTIONS = ("future", "stdlib", "thirdparty", "firstparty", "localfolder")
_FUTURE, _STANDARD, _THIRD_PARTY, _FIRST_PARTY, _RELATIVE = range(5)


class Style:
    def __init__(self, project: ProjectFolder, resolver: ModuleResolver) -> None:
        self._resolve = resolver.resolve
        self._settings = "\n".join(project.text(name) or "" for name in _SETTINGS_FILES)
        self.width = int(width) if (width := self.option("line-length")).isdecimal() else 88
        oldest = r"""(?m)^(?:target[-_]version|requires-python) *= *["'](?:py|>=) *3\.?(\d+)"""
        self.has_type_parameters = (
            min(map(int, re.findall(oldest, self._settings)), default=0) >= 12
        )
        is_selected = re.search(r"""select *= *\[[^]]*["'](?:E|E5|E501|ALL)["']""", self._settings)
        self.forbids_long_lines = is_selected and not re.search(
            r"ignore *= *\[[^]]*E501", self._settings
        )

    def option(self, name: str) -> str:
        """A setting of isort, ruff or black, in whichever file. Empty if it is absent or false."""
        found = re.search(rf"(?m)^{name.replace('-', '[-_]')} *= *[\"']?([\w ]*\w)", self._settings)
        return found[1] if found and found[1].lower() != "false" else ""

    def adding(self, source: Source, module: str, local: str, before: int) -> Edit:
        """`a.b` becomes `from a import b`, and joins a statement that imports from `a`."""
        holder, dot, name = module.rpartition(".")
        holder = holder if holder.strip(".") else holder + dot
        key = self._key(source, holder or name, bool(holder), name)
        is_own = key[0] >= _FIRST_PARTY
        block = block_for(source, before, lambda s: is_own and self._resolve(source.path, s.module))
        for each in block if name == local and not self.option("force-single-line") else ():
            is_plain = each.names and " as " not in source.text_at(each.site)
            if each.is_from and each.module == holder and is_plain:
                return self._merging(source, each, name)
        text = f"from {holder} import {name}" if holder else f"import {name}"
        text += "" if name == local else f" as {local}"
        if block and source.line(block[0].site.line).endswith("# noqa: E402"):
            text += "  # noqa: E402"
        sections = (module.partition(".")[0], _SECTIONS[key[0]])
        titles = [f"# {title}\n" for s in sections if (title := self.option(f"import-heading-{s}"))]

        def key_of(each: ImportStatement) -> SortKey:
            first = source.text_at(each.names[0].site) if each.names else ""
            return self._key(source, each.module, each.is_from, first)

        return insertion(source, block, text, key, key_of, heading="".join(titles[:1]))

    def removing(
        self, source: Source, statement: ImportStatement, name: ImportedName
    ) -> Edit | None:
        others = [source.text_at(each.site) for each in statement.names if each != name]
        if len(others) == 1 and statement.is_from and not has_comment(source, statement.site):
            return Edit(statement.site, f"from {statement.module} import {others[0]}")
        titles = re.findall(r"import_heading_\w+\W+(.*\w)", self._settings)
        return removal(source, statement, name, [f"# {each}" for each in titles])

    def _key(self, source: Source, module: str, is_from: bool, first_name: str) -> SortKey:
        if not (top := module.partition(".")[0]):
            section = _RELATIVE
        elif top in sys.stdlib_module_names:
            section = _FUTURE if top == "__future__" else _STANDARD
        else:
            section = _FIRST_PARTY if self._resolve(source.path, top) else _THIRD_PARTY
        is_later = is_from and not self.option("force-sort-within-sections")
        dots = len(module) - len(module.lstrip("."))
        return section, is_later, -dots, module.lower(), _member_key(first_name)

    def _merging(self, source: Source, statement: ImportStatement, name: str) -> Edit:
        site, names = statement.site, statement.names
        later = next((n for n in names if _member_key(n.local) > _member_key(name)), None)
        near = (later or names[-1]).site
        if source.line(near.line).split("#")[0].strip() == f"{source.text_at(near)},":
            line, indent = near.line + (not later), source.line(near.line)[: near.column - 1]
            return Edit(source.whole_lines(line, line - 1), f"{indent}{name},\n")
        is_long = len(f"{source.line(site.line)}, {name}") > self.width
        if site.line == site.end_line and (is_long or self.option("force-grid-wrap") == "2"):
            words = sorted([name, *(each.local for each in names)], key=_member_key)
            listed = "".join(f"    {each},\n" for each in words)
            return Edit(site, f"from {statement.module} import (\n{listed})")
        return Edit(near, f"{name}, {later.local}" if later else f"{names[-1].local}, {name}")


def _member_key(name: str) -> SortKey:
    """Constants come first, then classes, then the rest."""
    return not (name.isupper() and len(name) > 1), not name[:1].isupper(), name.lower()
