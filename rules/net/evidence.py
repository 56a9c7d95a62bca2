"""Evidence that a URL in the source is not a place that the program connects to."""

import re
from collections.abc import Iterable

from portlint.api import Literal, Text, Use

from .addresses import Url
from .destinations import is_in_process

_IDENTIFIER = re.compile(
    r"\w+://(?:(?:www\.)?(?:w3|purl|json-schema|schema|sitemaps|openarchives|oasis-open|xmlns|xml"
    r"|iptc|idpf|opengis|jabber|ogp)\.(?:org|com|net|me)|(?:schemas?|ns|xmlns)\.[\w.-]+"
    r"|docs\.oasis-open\.org|www\.apache\.org/licenses|www\.googleapis\.com/auth)(?:[/#]|$)"
    r"|https://\S+/\.default$"  # a scope
)
_PATTERN = re.compile(r"^\^|\\[dws.]|\(\?|\.[*+]|\[\^|\[a-z|\[0-9")
_COMMAND = re.compile(
    r"(?:^|[;&|]\s*|\bsudo )(?:curl|wget|git|pip3?|uv|npm|npx|yarn|rsync|scp|ssh|svn|docker|helm"
    r"|psql|pg_dump|pg_restore|mysql|mongodump|redis-cli|ffmpeg|aria2c|conda) "
)
_RUNS_A_COMMAND = re.compile(
    r"(?:.*\.)?(?:system|popen|Popen|run|call|check_call|check_output|getoutput|getstatusoutput"
    r"|create_subprocess_shell|split|exec|execSync|spawn|spawnSync)"
)
_TELLING_NAME = re.compile(
    r"__\w+__|[$@]\w+|(?:.*_)?(?:"
    r"xmlns.*|namespaces?|ns|nsmap|schema_(?:id|uri|location)|dtd|doctype"  # identifiers
    r"|homepage|home_page|project_urls|documentation|licen[sc]e(?:_info)?|contact"  # metadata
    r"|(?:docs?|documentation|help|issues?|bugs?|support|terms|learn_more|logo)_(?:url|link|uri)s?"
    r"|terms_of_service|external_docs|help|help_text|description|epilog|placeholder|examples?"
    r"|usage|metavar"
    r"|origins|origin_(?:whitelist|regex(?:es)?)|(?:cors|allow|allowed)_origin|referr?er"  # inbound
    r"|(?:redirect|logout_redirect)_ur[il]s?|(?:script|style|img|font|frame|connect|default)_src"
    r"|scopes?|audience|aud|patterns?|regexp?|re|user_agent"
    r")|(?:ns|namespace|xmlns|csp|cors)_.*|origin"
)
_LOOKS_AT_IT = re.compile(
    r"(?:.*\.)?(?:starts[wW]ith|ends[wW]ith|removeprefix|removesuffix|[lr]?strip|r?split|r?find"
    r"|r?partition|len|index|indexOf|includes|count|fnmatch|mount|register_namespace|QName|Namespace"
    r"|(?!\w*(?:[fF]ollow|[rR]esolve))\w*[rR]edirect\w*|HTTPFound|HTTPSeeOther|CORS|RegExp"
    r"|p?print|s?echo|debug|info|warn|warning|error|exception|critical|log|_|gettext(?:_lazy)?"
    r"|\w*(?:Error|Exception|Warning)|SystemExit|exit|setup)"
    r"|(?:re|regex|webbrowser)\.\w+|(?:click|typer)\.launch"
)
_PARSES_IT = re.compile(r"(?:.*\.)?(?:urlparse|urlsplit|urljoin|URL|furl|parse_url)")
_KEEPS_IT = re.compile(r".*\.format|dict|list|set|frozenset|(?:.*\.)?(?:Any)?(?:Http|Any)Url")
_LOCAL_PARTS = {"path", "query", "fragment", "params", "pathname", "search", "searchParams", "hash"}
_PASSES_IT_ON = ("bound", "entry", "member", "iterated", "text", "spread", "default", "called")
_DEEPEST = 8
_MOST_USES = 400


def rule_for(literal: Literal, text: Text, url: Url) -> str | None:
    """`net.literal`; `net.mention` inside prose; or None if this is not an address at all."""
    skeleton = text.skeleton
    is_qualified_name = skeleton[: url.start].endswith("{") and "}" in skeleton[url.start :]
    if is_qualified_name or _IDENTIFIER.match(skeleton, url.start):
        return None
    if _is_prose(skeleton):
        return "net.literal" if _is_command(literal, skeleton) else "net.mention"
    if _PATTERN.search(skeleton) or is_never_used_as_an_address(literal):
        return None
    return "net.literal"


def _is_prose(skeleton: str) -> bool:
    """Several words, unless they are all URLs; or markup."""
    words = skeleton.split()
    is_markup = re.search(r"<\w+ |</|\]\(|^<\w+://", skeleton) is not None
    return is_markup or (len(words) > 1 and not all("://" in word for word in words))


def _is_command(literal: Literal, skeleton: str) -> bool:
    if _COMMAND.search(skeleton.strip()) and not is_never_used_as_an_address(literal):
        return skeleton.count("\n") < 40 and not re.search(r"[a-z]\. [A-Z]|`", skeleton)
    calls = (use.call for use in literal.uses() if use.kind == "argument" and not use.name)
    return any(call and _RUNS_A_COMMAND.fullmatch(call.spelling) for call in calls)


def is_never_used_as_an_address(literal: Literal) -> bool:
    return _Inquiry().all_harmless(literal.uses(), 0)


class _Inquiry:
    def __init__(self) -> None:
        self._budget = _MOST_USES

    def all_harmless(self, uses: Iterable[Use], depth: int) -> bool:
        """With no use in sight there is no evidence."""
        seen = False
        for use in uses:
            self._budget -= 1
            if use.kind in ("defaulted", "fallback", "changed"):
                continue
            if self._budget < 0 or depth > _DEEPEST or not self._is_harmless(use, depth):
                return False
            seen = True
        return seen

    def _is_harmless(self, use: Use, depth: int) -> bool:
        if use.kind in ("compared", "key", "searched"):
            return True
        if use.kind in ("argument", "bound", "entry", "default", "returned") and _tells(use.name):
            return True
        if use.kind == "argument" and (call := use.call):
            if _PARSES_IT.fullmatch(call.spelling):
                return self._only_local_parts(use.then(), depth)
            if _KEEPS_IT.fullmatch(call.spelling):
                return _is_prose("".join(call.receiver.literals())) or self.all_harmless(
                    use.then(), depth + 1
                )
            is_replaced = call.spelling.endswith(".replace") and use.position == 0
            if is_replaced or is_in_process(call) or _LOOKS_AT_IT.fullmatch(call.spelling):
                return True
            return self.all_harmless(use.inside(), depth + 1)
        if (
            use.kind == "text"
            and use.other
            and all(_is_prose(t.skeleton) for t in use.other.texts())
        ):
            return not any(_COMMAND.search(text.skeleton) for text in use.other.texts())
        passes_on = use.kind in _PASSES_IT_ON or (use.kind, use.name) == ("receiver", "format")
        return passes_on and self.all_harmless(use.then(), depth + 1)

    def _only_local_parts(self, uses: Iterable[Use], depth: int) -> bool:
        """A base that is given only so that a relative URL can be parsed."""
        verdicts = [
            self._only_local_parts(use.then(), depth + 1)
            if use.kind == "bound" or (use.call and _PARSES_IT.fullmatch(use.call.spelling))
            else use.kind == "receiver" and use.name in _LOCAL_PARTS
            for use in (uses if depth <= _DEEPEST else ())
        ]
        return bool(verdicts) and all(verdicts)


def _tells(name: str) -> bool:
    snake = re.sub(r"(?<=[a-z])(?=[A-Z])|[-: ]", "_", name).lower()
    # Only so spelled is it the header of a redirect: Django's `LOCATION` is a cache's address.
    return name == "Location" or _TELLING_NAME.fullmatch(snake) is not None
