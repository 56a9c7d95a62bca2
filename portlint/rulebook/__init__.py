"""Loads the built-in rules and plug-ins."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, get_args

from portlint.api.rules import FindingRule, ProjectRule
from portlint.model.errors import PortlintError
from portlint.model.results import RuleInfo, Severity
from portlint.model.spelling import unknown
from portlint.rulebook.modules import builtin_modules, installed_modules, local_modules

__all__ = ["Rulebook", "load_rulebook"]

_RULE_ID = re.compile(r"[a-z][\w-]*(?:\.[\w-]+)+", re.ASCII)


class Rulebook(NamedTuple):
    """Every rule that applies to a project, sorted by id, and the modules that they came from."""

    rules: Mapping[str, FindingRule | ProjectRule]
    modules: tuple[ModuleType, ...]
    fingerprint: str
    """Changes whenever a plug-in's code does."""

    @property
    def infos(self) -> dict[str, RuleInfo]:
        return {rule_id: rule.info for rule_id, rule in self.rules.items()}


def load_rulebook(local: Iterable[Path] = (), *, installed: bool = True) -> Rulebook:
    """The built-in rules, with those of installed plug-ins and of these files and folders."""
    plugins = installed_modules() if installed else []
    plugins += [module for path in dict.fromkeys(local) for module in local_modules(path)]
    modules = tuple(dict.fromkeys([*builtin_modules(), *plugins]))
    return Rulebook(_collect(modules), modules, _fingerprint(plugins))


def _collect(modules: Sequence[ModuleType]) -> dict[str, FindingRule | ProjectRule]:
    rules: dict[str, FindingRule | ProjectRule] = {}
    for module in modules:
        for rule in vars(module).values():
            if isinstance(rule, FindingRule | ProjectRule):
                if fault := _fault(rule.info):
                    raise PortlintError(f"{module.__file__}: {fault}")
                if rules.setdefault(rule.info.id, rule) is not rule:
                    raise PortlintError(f"{module.__file__}: the id `{rule.info.id}` is taken")
    return dict(sorted(rules.items()))


def _fault(info: RuleInfo) -> str | None:
    if not _RULE_ID.fullmatch(str(info.id)):
        return f"`{info.id}` is not a rule id of the form `family.name`"
    if info.severity not in get_args(Severity):
        return unknown("severity", str(info.severity), get_args(Severity))
    return None


def _fingerprint(plugins: Sequence[ModuleType]) -> str:
    digest = hashlib.sha256()
    for module in plugins:
        if file := getattr(module, "__file__", None):
            digest.update(f"{module.__name__}\0".encode("utf-8", "backslashreplace"))
            digest.update(module.__loader__.get_data(file))  # type: ignore[union-attr]
    return digest.hexdigest()
