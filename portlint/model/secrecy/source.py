"""Masks the literals in source code that could be a credential, before it is quoted.

Code is cut into clauses: statements, arguments and items. A clause is secret if it names a
credential or reads a secret-looking variable, and so is the call or expression around it. Every
literal of a secret clause is masked, except those that the findings show anyway. That covers
`get("API_KEY", "x")`, `get("API_KEY") or "x"` and `api_key: str = "x"` without knowing any of them.
So is an assignment to a name on a secret read's line: `x` or `y` in `x = get("API_KEY", y)`.
Of every other string, and of comments, only what is recognisably harmless is kept.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from portlint.model.records import Finding, Site
from portlint.model.secrecy.names import hides_default, looks_secret, mentions_secret
from portlint.model.secrecy.values import literal_secrets, mask, shifted, url_secrets
from portlint.model.secrecy.words import Span
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES, is_node_script
from portlint.model.tokens import Token, definitions, tokens

_NAME = re.compile(r"[\w-]+")
_COMMENT = re.compile(r"#|/[/*]")
_KEYWORD_FOR_A_NAME = re.compile(r"\w*alias|env\w*|var\w*|names?|key")


def redact_source(file: str, source: str, findings: Iterable[Finding] = ()) -> str:
    """The whole text of a source file, with its possible credentials masked.

    Pass the project's findings: only they know that `setting("smtp", "x")` reads `SMTP_PASSWORD`.
    """
    return RedactedSource(file, source, findings).text()


def mask_literals(file: str, source: str, secrets: Collection[str]) -> str:
    """`source` with the strings masked that are known to be secret, wherever they stand.

    A secret may itself be partly masked: `*` in one matches any character.
    """
    patterns = (".".join(map(re.escape, each.split("*"))) for each in secrets if each.strip("*"))
    secret = re.compile("|".join(patterns) or "(?!)")
    code = tokens(source, file.endswith(JAVASCRIPT_SUFFIXES)) if secret.search(source) else ()
    return mask(source, (each[2:] for each in code if secret.fullmatch(each.text)))


class RedactedSource:
    """A source file that is masked as it is read, so quoting a line costs only its function."""

    def __init__(
        self,
        file: str,
        source: str,
        findings: Iterable[Finding],
        is_marked: Callable[[str], bool] = lambda name: False,
    ) -> None:
        """`is_marked` tells the variables that are secret whatever they are called."""
        self._source = source
        self._is_marked = is_marked
        self._javascript = file.endswith(JAVASCRIPT_SUFFIXES) or is_node_script(
            source[:200].encode(errors="replace")
        )
        self._findings = [item for item in findings if _touches(item, file)]
        self._reported = {word for each in self._findings for word in _NAME.findall(each.value)}
        self._line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", source))]
        secret = (each for each in self._findings if _is_secret(each, is_marked))
        sites = {site for each in secret for site in sites_of(each) if site.file == file}
        sites = {site for site in sites if site.end_line <= len(self._line_starts)}
        reads = (self._line_starts[site.line - 1] + site.column - 1 for site in sites)
        self._reads = sorted(reads, reverse=True)
        self._fallbacks = {
            token.text
            for site in sites
            for token in tokens(source, self._javascript, *self._lines_of(site))
            if token.kind == "word"
        }
        self._block_starts = [0] if self._javascript else [0, *definitions(source)]
        self._blocks: dict[int, str] = {}

    def text(self) -> str:
        return "".join(map(self._block, range(len(self._block_starts))))

    def line(self, number: int) -> str | None:
        """The line without its ending, or None if there is no such line."""
        if not 0 < number <= len(self._line_starts):
            return None
        start, end = _stretch(self._line_starts, number - 1, len(self._source))
        index = bisect_right(self._block_starts, start) - 1
        offset = self._block_starts[index]
        return self._block(index)[start - offset : end - offset].rstrip("\r\n")

    def _lines_of(self, site: Site) -> Span:
        end = _stretch(self._line_starts, site.end_line - 1, len(self._source))[1]
        return self._line_starts[site.line - 1], end

    def _names_a_secret(self, token: Token, following: str, is_statement: bool) -> bool:
        if token.kind == "string":
            is_name = _NAME.fullmatch(token.text) is not None
            return is_name and (mentions_secret(token.text) or self._is_marked(token.text))
        is_given = following in ("=", ":")
        # A lower-case name that is only being used says little: `rows[key]`.
        if token.kind != "word" or not (is_given or token.text.isupper()):
            return False
        is_fallback = is_given and is_statement and token.text in self._fallbacks
        return is_fallback or mentions_secret(token.text) or self._is_marked(token.text.upper())

    def _block(self, index: int) -> str:
        if index not in self._blocks:
            start, end = _stretch(self._block_starts, index, len(self._source))
            reads = [offset - start for offset in self._reads if start <= offset < end]
            self._blocks[index] = self._masked(self._source[start:end], reads)
        return self._blocks[index]

    def _masked(self, text: str, reads: list[int]) -> str:
        code = list(tokens(text, self._javascript))
        spans = list(url_secrets(text))
        for start, end in _strings_and_comments(text, code):
            doubtful = shifted(start, literal_secrets(text[start:end]))
            spans += (each for each in doubtful if text[slice(*each)] not in self._reported)
        for token in _secret_literals(code, reads, self._javascript, self._names_a_secret):
            spans += shifted(token.start, _unpublished(token.text, self._findings))
        return mask(text, spans)


def _strings_and_comments(text: str, code: Sequence[Token]) -> Iterator[Span]:
    """The lexer skips comments, so they are what lies between its tokens."""
    done = 0
    for token in (*code, Token("end", "", len(text), len(text))):
        if comment := _COMMENT.search(text, done, token.start):
            yield comment.end(), token.start
        if token.kind == "string":
            yield token.start, token.end
        done = token.end


def _stretch(starts: Sequence[int], index: int, length: int) -> Span:
    return starts[index], starts[index + 1] if index + 1 < len(starts) else length


class _Clause:
    """The clause being read, at one depth of brackets."""

    def __init__(self, bracket: str) -> None:
        self.bracket = bracket
        self.tokens: list[Token] = []
        self.literals: list[Token] = []
        """Those at any depth that are not masked yet."""
        self.secret = False

    def keyword(self) -> str | None:
        """The `name` of `name=…` or `name: …`."""
        keyed = len(self.tokens) > 2 and self.tokens[1].text in ("=", ":")
        return self.tokens[0].text if keyed else None

    def splits_a_login(self) -> bool:
        """Whether a URL's `://` and `@` are in separate strings, with the password between."""
        strings = [token.text for token in self.tokens if token.kind == "string"]
        return len(strings) > 1 and bool(re.search(r"://[^@/\0]*+\0[^@/]*+@", "\0".join(strings)))

    def implicates_parent(self) -> bool:
        """`Field("x", alias="API_KEY")` is all secret; in `f(a="x", token=…)` only `token` is."""
        keyword = self.keyword()
        if keyword is None:
            return self.bracket != "{"
        return _KEYWORD_FOR_A_NAME.fullmatch(keyword) is not None


def _secret_literals(
    code: Sequence[Token],
    reads: list[int],
    javascript: bool,
    names_a_secret: Callable[[Token, str, bool], bool],
) -> list[Token]:
    found: list[Token] = []
    stack = [_Clause("")]

    def end_clause() -> None:
        clause = stack.pop()
        if clause.secret or clause.splits_a_login():
            found.extend(clause.literals)
        elif stack:
            stack[-1].literals += clause.literals
        if stack and clause.secret and clause.implicates_parent():
            stack[-1].secret = True
        stack.append(_Clause(clause.bracket))

    for index, token in enumerate(code):
        clause = stack[-1]
        while reads and reads[-1] < token.end:
            reads.pop()
            clause.secret = True
        if token.kind == "open":
            stack.append(_Clause(token.text))
        elif token.kind == "close" and len(stack) > 1:
            end_clause()
            stack.pop()
        elif token.kind == "separator":
            end_clause()
        elif token.kind == "newline":
            continued = javascript and code[index - 1].kind == "operator"
            if not continued and (not clause.bracket or (javascript and clause.bracket == "{")):
                end_clause()
        else:
            following = code[index + 1].text if index + 1 < len(code) else ""
            is_key = clause.bracket == "{" and not clause.tokens and following == ":"
            if token.kind in ("string", "number") and not is_key:
                clause.literals.append(token)
            is_statement = not clause.bracket or (javascript and clause.bracket == "{")
            clause.secret = clause.secret or names_a_secret(token, following, is_statement)
            clause.tokens.append(token)
    while stack:
        end_clause()
        stack.pop()
    return found


def sites_of(finding: Finding) -> tuple[Site, ...]:
    return finding.site, *(step.site for step in finding.trace)


def _touches(finding: Finding, file: str) -> bool:
    return any(site.file == file for site in sites_of(finding))


def _is_secret(finding: Finding, is_marked: Callable[[str], bool]) -> bool:
    name = finding.value
    return finding.kind == "env" and (hides_default(name, finding.default) or is_marked(name))


def _is_setting(finding: Finding) -> bool:
    """A switch, a header's name or the like, though its name speaks of a credential."""
    return mentions_secret(finding.value) and not looks_secret(finding.value, finding.default)


def _unpublished(literal: str, findings: Iterable[Finding]) -> Iterator[Span]:
    """The parts of a literal that no finding's value gives away: all, none, or all but a host."""
    for finding in findings:
        if finding.kind == "env" and f"_{literal.strip('_')}_" in f"_{finding.value}_":
            return
        if finding.kind == "env" and literal == finding.default and _is_setting(finding):
            return
        if finding.kind == "writes" and f"/{literal.strip('./')}/" in f"/{finding.value}/":
            return
    for finding in findings:
        if finding.kind == "hosts" and finding.value.strip("*") and finding.value in literal:
            scheme = re.match(r"[\w+]+://", literal)
            host = literal.rindex(finding.value)
            yield scheme.end() if scheme else 0, host
            yield host + len(finding.value), len(literal)
            return
    yield 0, len(literal)
