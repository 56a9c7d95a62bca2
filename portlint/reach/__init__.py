"""Works out from imports and entry points when the code behind each finding runs.

Where reach is in doubt, the code is the service's, and its variables are optional.
"""

from collections.abc import Callable, Iterable, Sequence

from portlint.analysis.flow.resolver import Resolver
from portlint.analysis.index.program import Program
from portlint.ir.graph import Conditionality
from portlint.model.deployment import Need, Reach, Starts
from portlint.model.records import Finding
from portlint.reach.conditions import Conditions
from portlint.reach.development import Development, UnscannedTexts
from portlint.reach.env_files import EnvFiles
from portlint.reach.modules import Modules, TextsOf
from portlint.reach.needs import Needs

__all__ = ["Reaching"]


class Reaching:
    def __init__(
        self,
        program: Program,
        starts: Starts,
        read: Callable[[str], bytes],
        unscanned: UnscannedTexts,
        texts: TextsOf,
    ) -> None:
        self._starts = starts
        self._modules = Modules(program, read, texts)
        self._development = Development(self._modules, starts, unscanned)

    def marked(self, findings: Iterable[Finding]) -> list[Finding]:
        holds = self._development.holds
        return [each._replace(dev=True) if holds(each.site) else each for each in findings]

    def of(self, findings: Sequence[Finding], resolver: Resolver) -> tuple[list[Finding], Reach]:
        """The findings with their final `dev` and `required` marks, and what rules ask of them."""
        modules, development, starts = self._modules, self._development, self._starts
        if not (findings or starts.is_deployed):
            return [], Reach()
        conditions = Conditions(modules, resolver, starts.entries)
        marked, needs = self._with_needs(self.marked(findings), Needs(modules, conditions))
        files = {each.site.file for each in marked} | {each.site.file for each in needs}
        reads = [each for each in marked if each.rule == "env.static" and not each.dev]
        doubts = {f: conditions.doubt_about(f) for f in marked if f.required and f.kind == "env"}
        env_files = EnvFiles(modules, resolver, {each.site for each in reads})
        return [f._replace(required=False) if doubts.get(f) else f for f in marked], Reach(
            loads={entry: sorted(files & modules.closure([entry])) for entry in starts.entries},
            conditional=frozenset(
                f.site for f, doubt in doubts.items() if doubt == Conditionality.BRANCH
            ),
            early=tuple(env_files.early_reads(development.entries)),
            loads_env_file=starts.is_deployed and modules.reads_an_env_file,
            needs=needs,
        )

    def _with_needs(
        self, findings: list[Finding], needs: Needs
    ) -> tuple[list[Finding], tuple[Need, ...]]:
        """Takes out the findings that only the rules about the image ask for."""
        starts, sought = self._starts, {each.value for each in findings if each.kind == "seeks"}
        kept, asked = [], list(needs.imports(starts.left_out) if starts.is_deployed else ())
        for each in findings:
            is_judged = starts.is_deployed and not each.dev
            if each.kind == "programs":
                is_needed = is_judged and each.value not in sought
                kept.append(each._replace(required=is_needed and not needs.survives_absence(each)))
            elif each.kind not in ("seeks", "reads", "listens"):
                kept.append(each)
            elif is_judged and each.kind != "seeks":
                is_read = each.kind == "reads"
                if not (is_read and (needs.is_tested_first(each) or needs.survives_absence(each))):
                    asked.append(Need(each.kind, each.value, each.site))
        return kept, tuple(sorted(n for n in set(asked) if not self._development.holds(n.site)))
