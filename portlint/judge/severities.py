"""How much each rule matters, in each file."""

from collections.abc import Iterable, Mapping, Sequence

from portlint.model.errors import PortlintError
from portlint.model.results import RuleInfo, Severity
from portlint.model.spelling import did_you_mean
from portlint.project import Override, Settings

_RANK = {"off": 0, "note": 1, "warning": 2, "error": 3}
_OPT_IN = {"env.library", "clock.local", "cloud.service"}
"""Settings such as `"env.*" = "error"` are older than these rules, and must not turn them on."""


class Severities:
    """From weakest to strongest: defaults, settings, the command line, per-file settings."""

    def __init__(
        self,
        rules: Mapping[str, RuleInfo],
        settings: Settings,
        given: Sequence[Override] = (),
        *,
        strict: bool = True,
    ) -> None:
        """Unless `strict`, the settings may name rules of plug-ins that were not loaded."""
        if strict:
            require_known(settings.severity, rules)
            require_known((each for _, levels in settings.per_file for each in levels), rules)
        self._chosen = _expand(settings.severity, rules) | _expand(given, rules)
        self.general = {rule_id: info.severity for rule_id, info in rules.items()} | self._chosen
        self._per_file = [(where, _expand(levels, rules)) for where, levels in settings.per_file]
        self._by_file: dict[str, dict[str, Severity]] = {}

    def of(self, rule: str, file: str, default: Severity | None = None) -> Severity:
        """`default` stands in for the rule's own, and yields to any that the user chose."""
        if file not in self._by_file:
            levels = self._chosen
            for patterns, overrides in self._per_file:
                if patterns.verdict(file):
                    levels = levels | overrides
            self._by_file[file] = levels
        return self._by_file[file].get(rule) or default or self.general[rule]


def at_least(severity: Severity, threshold: Severity) -> bool:
    return _RANK[severity] >= _RANK[threshold]


def require_known(overrides: Iterable[Override], rules: Mapping[str, RuleInfo]) -> None:
    """A mistyped rule would silently keep its default."""
    for override in overrides:
        if not any(_selects(override.selector, rule_id) for rule_id in rules):
            families = sorted({f"{rule_id.partition('.')[0]}.*" for rule_id in rules})
            advice = did_you_mean(override.selector, [*rules, *families])
            raise PortlintError(f"{override.origin}: unknown rule `{override.selector}`{advice}")


def _selects(selector: str, rule_id: str) -> bool:
    is_family = selector == "*" or selector.endswith(".*")
    return rule_id.startswith(selector[:-1]) if is_family else rule_id == selector


def _expand(overrides: Iterable[Override], rules: Iterable[str]) -> dict[str, Severity]:
    """A rule's own setting beats its family's, in whichever order they were written."""
    widest_first = sorted(
        overrides, key=lambda each: ("*" not in each.selector, len(each.selector))
    )
    return {
        rule_id: override.severity
        for override in widest_first
        for rule_id in rules
        if _selects(override.selector, rule_id)
        if rule_id not in _OPT_IN or override.selector == rule_id or override.severity == "off"
    }
