"""Keeps a secret default out of the names, hosts and paths that the code builds from it.

    tenant = os.getenv("TENANT", "acme")
    open(f"/var/cache/{tenant}.json", "w")

The write is two findings at one site: `/var/cache/*.json` for when the variable is set, and
`/var/cache/acme.json` for when it is not. If `TENANT` is secret, the second is left out. The effect
is still reported, since the first, its *general form*, covers it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from portlint.model.records import Finding, Site, Step
from portlint.model.secrecy.names import hides_default, names_a_place
from portlint.model.secrecy.source import sites_of
from portlint.model.secrecy.values import mask
from portlint.model.secrecy.words import is_plain, possible_tokens

SHORTEST_SECRET = 4
"""A shorter default, such as `0`, stands all over a program for other reasons."""

_HOLE = re.compile(r"(\$\{\w+\}|\*)")
_DECLARABLE = re.compile(r"[./~]*[\w$<]|\*[\w-]*(?:\.[\w-]+){2,}$")


def without_derived_secrets(
    findings: Sequence[Finding], is_marked: Callable[[str], bool], public: Collection[str]
) -> Sequence[Finding]:
    """`public` are the values that the contract spells out, which there is no use in hiding."""
    secrets = _Secrets(findings, is_marked)
    if not secrets.reads:
        return findings
    kept = (each if each.value in public else secrets.concealed(each) for each in findings)
    return [each for each in kept if each]


class _Secrets:
    def __init__(self, findings: Iterable[Finding], is_marked: Callable[[str], bool]) -> None:
        self._is_marked = is_marked
        self.reads: list[Finding] = []
        self._general_forms: defaultdict[tuple[str, Site], dict[str, set[str]]] = defaultdict(dict)
        """Each under the text after its last hole, since one line of a run may have thousands."""
        for each in findings:
            name = each.value
            # As a variable's whole name, `PWD` is the working folder.
            is_named_so = each.kind == "env" and name != "PWD" and hides_default(name, each.default)
            if is_named_so or (each.kind == "env" and is_marked(name)):
                self.reads.append(each)
            if _HOLE.search(each.value):
                ending = _HOLE.split(each.value)[-1]
                self._general_forms[each.kind, each.site].setdefault(ending, set()).add(each.value)
        defaults = (each.default for each in self.reads if each.default)
        self._may_give_a_token = any("*" in text or not is_plain(text) for text in defaults)

    def concealed(self, finding: Finding) -> Finding | None:
        """The finding as it may be reported, or None if its general form must stand for it."""
        if any(self._is_secret(finding, *each) for each in self._filled_holes(finding)):
            return None
        # A URL is reported where it is written, even if no call is seen to use it.
        if finding.rule == "net.literal" and not is_plain(finding.value):
            host = finding.value
            if any(_supplies(read, finding, host) for read in self.reads):
                trace = tuple(Step(site, note.replace(host, "*")) for site, note in finding.trace)
                host = re.sub(r"\*+", "*", mask(host, possible_tokens(host)))
                return finding._replace(value=host, trace=trace)
        return finding

    def _filled_holes(self, finding: Finding) -> Iterator[tuple[str, str, str]]:
        """Each general form, each hole in it, and the text that the finding has in that place."""
        for site in sites_of(finding):
            forms = self._general_forms.get((finding.kind, site), {})
            endings = (finding.value[at:] for at in range(len(finding.value) + 1) if forms)
            found = (form for ending in endings for form in forms.get(ending, ()))
            for form in (each for each in found if each != finding.value):
                parts = _HOLE.split(form)
                pattern = "(.+?)".join(map(re.escape, parts[::2]))
                if match := re.fullmatch(pattern, finding.value):
                    pairs = zip(parts[1::2], match.groups(), strict=True)
                    yield from ((form, hole, text) for hole, text in pairs if hole != text)

    def _is_secret(self, finding: Finding, form: str, hole: str, text: str) -> bool:
        if hole != "*":  # The value starts with a variable, so that variable holds an address.
            reads = [each for each in self.reads if each.value == hole[2:-1]]
            return any(not (is_plain(text) and self._may_be_shown(each)) for each in reads)
        sources = [each.value for each in self.reads if _supplies(each, finding, text)]
        if is_plain(text):
            return any(self._is_marked(name) or not names_a_place(name) for name in sources)
        # A token may come from a secret by a way that no trace shows. It is left out on that
        # suspicion alone only if the general form says enough to be held against the contract.
        return bool(sources or (self._may_give_a_token and _DECLARABLE.match(form)))

    def _may_be_shown(self, address: Finding) -> bool:
        """A URL or a path is secret for the login or token in it, and a single word for itself."""
        return "/" in (address.default or "") or not self._is_marked(address.value)


def _supplies(read: Finding, finding: Finding, text: str) -> bool:
    """Whether `text`, a part of the finding's value, may be made from the read's default."""
    if read.default is None or read is finding:
        return False
    shorter, longer = sorted(map(_letters, (read.default, text)), key=len)
    if len(shorter) >= SHORTEST_SECRET and shorter in longer:
        return True
    # The default may be short, or changed on its way, so also go by where the value was written.
    own, place = finding.site, read.site
    return (own.file == place.file and own[1:3] < place[3:] and place[1:3] < own[3:]) or any(
        step.site.file == place.file and place.line <= step.site.line <= place.end_line
        for step in finding.trace
    )


def _letters(text: str) -> str:
    """What is left of a text after `lower`, `strip` or a change of separators."""
    return re.sub(r"[\W_]", "", text.casefold())
