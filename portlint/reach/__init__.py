"""Works out from imports and entry points when the code behind each finding runs.

Where reach is in doubt, the code is the service's, and its variables are optional.
"""

from collections.abc import Callable, Iterable, Sequence

from portlint.analysis.flow.resolver import Resolver
from portlint.analysis.index.program import Program
from portlint.ir.graph import Conditionality
from portlint.model.deployment import Reach, Starts
from portlint.model.records import Finding
from portlint.reach.conditions import Conditions
from portlint.reach.development import Development, UnscannedTexts
from portlint.reach.env_files import EnvFiles
from portlint.reach.modules import Modules, TextsOf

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
        if not findings:
            return [], Reach()
        modules, development, starts = self._modules, self._development, self._starts
        marked = self.marked(findings)
        files = {each.site.file for each in findings}
        reads = [each for each in marked if each.rule == "env.static" and not each.dev]
        conditions = Conditions(modules, resolver, starts.entries)
        doubts = {each: conditions.doubt_about(each) for each in marked if each.required}
        env_files = EnvFiles(modules, resolver, {each.site for each in reads})
        return [f._replace(required=False) if doubts.get(f) else f for f in marked], Reach(
            loads={entry: sorted(files & modules.closure([entry])) for entry in starts.entries},
            conditional=frozenset(
                f.site for f, doubt in doubts.items() if doubt == Conditionality.BRANCH
            ),
            early=tuple(env_files.early_reads(development.entries)),
            loads_env_file=starts.is_deployed and modules.reads_an_env_file,
        )
