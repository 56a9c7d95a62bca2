"""What code outside the project does with a URL that it is given.

A URL is followed through the project's own code by `fate`. These tables speak only for the point
where it leaves: a call of a library, or a name that only a library can be reading.
"""

import re
from collections.abc import Iterable
from enum import IntEnum

from portlint.api import Call, Use

from .destinations import is_in_process


class Fate(IntEnum):
    """What becomes of a URL. Of several uses, the highest decides."""

    NOTHING = 0
    """This use does not touch the URL: it reads another key of the mapping that holds it."""
    IDENTIFIER = 1
    """It is compared, matched or used as a name."""
    LINK = 2
    """It is shown, sent to a browser, or stored as a label."""
    UNKNOWN = 3
    """It may be connected to."""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_LEVEL = r"(?:debug|info|success|warn|warning|error|exception|critical|fatal|log|trace)"
_LOGGER = r"(?i:(?:.*[._])?(?:log|logging|\w*logger|console|messages|warnings)(?:\(\))?)"
_CALLS = {
    Fate.IDENTIFIER: _any_of(
        r".*\.(?:starts[wW]ith|ends[wW]ith|indexOf|includes)|(?:xml|lxml)\..*\.find\w*",
        r"(?:requests\.Session\(\)|(?i:.*(?:session|sess|http)))\.mount",
        r"(?:re|regex|fnmatch)\.\w+|RegExp|functools\.wraps",
        r"len|isinstance|bool|callable|hasattr|(?:dataclasses\.)?is_dataclass",
        r"(?:.*\.)?(?:register_namespace|QName|Namespace|uuid[35])",
        r"django\.db\.models\.Q|.*\.(?:filter_by|objects\.(?:filter|exclude))",
    ),
    Fate.LINK: _any_of(
        # templates and markup
        r"(?:.*\.)?(?:render_template(?:_string)?|render_to_(?:string|response)|stream_template)",
        r"(?:django\.shortcuts\.|pyramid\.renderers\.|res\.|reply\.)?render",
        r"(?:jinja2|mako|django\.template)\..*\.render(?:_async)?|(?i:.*template.*)\.render",
        r"(?:.*\.)?(?:format_html(?:_join)?|mark_safe|Markup|OpenApiExample)",
        # responses and redirects
        r"(?:.*\.)?(?:(?!.*(?:get|fetch))\w*Response|jsonify|make_response|json_response|abort)",
        r"(?:res|reply|Response|NextResponse)(?:\.status\(\))?\.(?:json|send)",
        r"(?:.*\.)?(?:(?!\w*(?:[fF]ollow|[rR]esolve))\w*[rR]edirect\w*(?:\.as_view)?)",
        r"(?:.*\.)?(?:HTTP(?:Found|SeeOther|MovedPermanently)|CORS|cors)",
        r".*\.(?:(?:create_|get_)?authori[sz](?:ation|e)_url|authorizeURL)",
        r"webbrowser\.\w+|(?:click|typer)\.launch|window\.open|navigate|router\.(?:push|replace)",
        # messages
        r"(?:.*\.)?(?:[pr]?print|s?echo|flash|send_mail|_|gettext(?:_lazy)?|std(?:out|err)\.write)",
        rf"(?:{_LOGGER}\.)?{_LEVEL}",
        r"(?:.*\.)?(?:\w*(?:Error|Exception|Warning)|SystemExit)|(?:sys\.)?exit",
        r"(?:setuptools|distutils\.core)\.setup",
    ),
}
_NAMES = {
    Fate.IDENTIFIER: _any_of(
        r"\$(?:id|schema)|@(?:context|id|type|vocab)|rel|(?:ns|xmlns)_.*|namespaces",
        r"(?:.*_)?(?:xmlns.*|ns|nsmap|(?:xml|target|default)_namespace|schema_id|doctype)",
        r"(?:.*_)?(?:scopes?|audience|aud|regexp?|re)",
    ),
    Fate.LINK: _any_of(
        # metadata, and help for people
        r"__(?:url|uri|doc|homepage|website|source|repository|download_url)__",
        r"(?:.*_)?(?:home_?page|website|web_?link|author_ur[il]|project_urls|licen[sc]e(?:_info)?|contact)",
        r"(?:.*_)?(?:terms_of_service|external_docs|documentation|description|epilog|usage)",
        r"(?:.*_)?(?:help|help_text|placeholder|examples?|metavar|href)",
        r"(?:.*_)?(?:docs?|documentation|help|issues?|bugs?|support|terms)_(?:url|link|uri)s?",
        r"(?:.*_)?(?:link_url|footer|footer_links|navbar|nav_links|social_links)",
        r"(?:.*_)?(?:(?:avatar|favicon|link_button)_url|page_link|href_getter)",
        # where a browser may come from, load from, or is sent
        r"(?:csp|cors)(?:_.*)?|content_security_policy|(?:.*_)?(?:referr?er|user_agent)",
        r"(?:.*_)?(?:origins|origin_(?:whitelist|regex(?:es)?)|(?:cors|allow|allowed)_origin)",
        r"(?:.*_)?(?:script|style|img|font|frame|connect|default|media)_src|form_action",
        r"(?:.*_)?(?:redirect|success|cancel|return)_ur[il]s?",
        # what a framework calls for a page
        r"get_absolute_url|get_context_data|extra_context|context_processors",
        r"export_(?:generate_metadata|meta)|open_graph|preview_props|redirects|same_as",
    ),
}
_AN_ADDRESS = re.compile(r"(?:^|_)(?:api|base_url|dsn|endpoint|host|proxy|server|webhook)s?(?:_|$)")
_SERVES_ITS_RESULT = _any_of(
    r".*\.(?:route|api_route|get|post|put|patch|delete)\(\)",
    r"(?:.*\.)?(?:view_config|api_view|context_processor|display)(?:\(\))?",
    r".*\.(?:simple_tag|inclusion_tag|template_(?:global|filter))(?:\(\))?",
)
_SEARCHES = (
    *(".replace", ".index", ".count", ".find", ".rfind", ".findall", ".removeprefix"),
    *(
        ".removesuffix",
        ".strip",
        ".lstrip",
        ".rstrip",
        ".split",
        ".rsplit",
        ".partition",
        ".rpartition",
    ),
)
"""Methods of a text, a list or an XML element. A library's client may mean anything by them."""
_HTTP_CLIENT = re.compile(r"(?:requests|httpx|aiohttp)\..*")
_PAYLOADS = ("json", "data", "params")
_GIVES_IT_BACK = _any_of(
    r"str|String|dict|list|tuple|set|Set|frozenset|sorted|reversed|enumerate|zip|typing\.cast",
    r"copy\.(?:deep)?copy|json\.dumps|JSON\.stringify|dataclasses\.asdict|Object\.freeze",
    r"urllib\.parse\.(?:urljoin|urlencode|quote|quote_plus)|html\.escape|encodeURI(?:Component)?",
    r"(?:.*\.)?(?:urlparse|urlsplit|URL|furl|parse_url|uri_reference|(?:Any)?(?:Http|Any)Url)",
    r".*\.format|(?:os\.path|posixpath)\.join",
    r"(?:chalk|kleur|pc|picocolors|colors)\.[\w.]+|click\.style|(?:termcolor\.)?colored",
    # a variable's fallback
    r"os\.getenv|os\.environ\.get|decouple\.config|environs?\.Env\(\)(?:\.(?:str|list))?",
    # decorators that leave a function's result as it is
    r"functools\.(?:cache|lru_cache|cached_property|wraps)(?:\(\))?",
    r"(?:.*\.)?(?:\w+_required|csrf_exempt|computed_field|model_validator)(?:\(\))?",
)
_RUNS_IT = _any_of(
    r"(?:.*\.)?(?:system|popen|Popen|run|call|check_call|check_output|getoutput|getstatusoutput)",
    r"(?:.*\.)?(?:create_subprocess_shell|split|exec|execSync|spawn|spawnSync)",
    r"(?:.*\.)?(?:execute|executemany|executescript|sql|raw|read_sql\w*)",
)
_MODEL_BASE = _any_of(
    r"django\.db\.models\.Model|sqlalchemy\..*(?:DeclarativeBase|declarative_base\(\))",
    r"(?:flask_sqlalchemy|peewee|tortoise)\..*Model|sqlmodel\.SQLModel|mongoengine\.Document",
)
_PLAIN_BASE = re.compile(r"object|str|(?:abc|typing|pydantic\w*|django\.views)\..*")


def fate_in_call(call: Call, keyword: str) -> Fate:
    """For an argument of a call that cannot be looked into."""
    is_searched = call.spelling.endswith(_SEARCHES) and not (keyword or call.receiver.names())
    if is_searched or is_in_process(call):
        return Fate.IDENTIFIER
    is_payload = keyword in _PAYLOADS and _HTTP_CLIENT.fullmatch(call.name)
    if is_payload or (_SERVES_ITS_RESULT.fullmatch(call.spelling) and call.decorated):
        return Fate.LINK
    return next((fate for fate, calls in _CALLS.items() if _is(call, calls)), Fate.UNKNOWN)


def fate_by_name(names: Iterable[str]) -> Fate:
    """For a URL that outside code finds under these keywords, keys or names of settings.

    They run from the outermost in. A name such as `endpoint` overrules those around it.
    """
    for name in reversed(list(names)):
        # Only so spelled are they headers: Django's `LOCATION` is a cache's address.
        if name in ("Location", "Origin"):
            return Fate.LINK
        snake = re.sub(r"(?<=[a-z])(?=[A-Z])|[-: ]", "_", name).lower()
        for fate, pattern in _NAMES.items():
            if pattern.fullmatch(snake):
                return fate
        if _AN_ADDRESS.search(snake):
            break
    return Fate.UNKNOWN


def gives_it_back(call: Call) -> bool:
    """Whether an argument goes into the call's result, and nowhere else."""
    return _is(call, _GIVES_IT_BACK) or (call.spelling.endswith(".join") and call.receiver.is_text)


def is_regex_call(call: Call) -> bool:
    return call.name.startswith(("re.", "regex."))


def is_the_pattern(use: Use, call: Call) -> bool:
    """Of a regular expression's arguments, the one that never comes out again."""
    return use.name == "pattern" or (use.position == 0 and "compile()" not in call.name)


def runs_it(call: Call) -> bool:
    return _RUNS_IT.fullmatch(call.spelling) is not None


def is_stored(bases: Iterable[str]) -> bool:
    """Whether a class with these outside ancestors is a table of a database."""
    return any(map(_MODEL_BASE.fullmatch, bases))


def leaves_fields_alone(bases: Iterable[str]) -> bool:
    """Whether no outside ancestor acts on a field, as a spider does on `start_urls`."""
    return all(map(_PLAIN_BASE.fullmatch, bases))


def _is(call: Call, pattern: re.Pattern[str]) -> bool:
    if pattern.fullmatch(call.spelling):
        return True
    return all(pattern.fullmatch("".join(option.names())) for option in call.callee.options())
