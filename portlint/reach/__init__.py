"""Works out from imports and entry points when the code behind each finding runs.

It reads outlines and graphs, and evaluates nothing. Where reach is in doubt, it is the service's.
"""

from collections.abc import Callable, Iterable, Sequence

from portlint.analysis.index.program import Program
from portlint.model.deployment import Reach, Starts
from portlint.model.records import Finding
from portlint.reach.conditions import is_sure_to_run
from portlint.reach.development import Development, UnscannedTexts
from portlint.reach.env_files import EnvFiles
from portlint.reach.modules import Modules

__all__ = ["Reaching"]


class Reaching:
    def __init__(
        self,
        program: Program,
        starts: Starts,
        read: Callable[[str], bytes],
        unscanned: UnscannedTexts,
    ) -> None:
        self._starts = starts
        self._modules = Modules(program, read)
        self._development = Development(self._modules, starts, unscanned)

    def marked(self, findings: Iterable[Finding]) -> list[Finding]:
        holds = self._development.holds
        return [each._replace(dev=True) if holds(each.site) else each for each in findings]

    def of(self, findings: Sequence[Finding]) -> tuple[list[Finding], Reach]:
        """The findings with their `dev` marks, and what else the rules ask about them."""
        if not findings:
            return [], Reach()
        modules, development, starts = self._modules, self._development, self._starts
        modules.forget_lines()
        marked = self.marked(findings)
        files = {each.site.file for each in findings}
        reads = [each for each in marked if each.rule == "env.static" and not each.dev]
        required = {each.site for each in reads if each.required and starts.is_deployed}
        env_files = EnvFiles(modules, {each.site for each in reads})
        return marked, Reach(
            loads={entry: sorted(files & modules.closure([entry])) for entry in starts.entries},
            conditional=frozenset(site for site in required if not is_sure_to_run(modules, site)),
            early=tuple(env_files.early_reads(development.entries)),
            loads_env_file=starts.is_deployed and modules.reads_an_env_file,
        )
