"""Judges each use on a URL's trail, to learn whether anything could connect to it.

Every use must be accounted for. One that cannot be followed, or a name that nothing in sight
reads, makes the answer `UNKNOWN`. Each step knows the keys under which the URL lies:

    SPONSORS = [{"name": "Acme", "url": "https://acme.example.org"}]   # under "url"
    for sponsor in SPONSORS:
        audit.send(sponsor["name"])                                    # another key: NOTHING
        render_template("thanks.html", href=sponsor["url"])            # LINK
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from portlint.api import Call, ClassEvent, Literal, TrailStep

from . import sinks
from .prose import is_for_people, is_run
from .sinks import Fate

_SETTINGS_FILE = re.compile(r"(?i)settings|conf(?:ig\w*)?\.py")
_COPIES_SETTINGS = ("from_object", "from_pyfile", "config_from_object")
_TAKE_IT_APART = ("called", "indexed", "iterated", "spread")
_TESTING_METHODS = re.compile(r"starts[wW]ith|ends[wW]ith|includes|has|keys|length|i?like|in_")
_COPYING_METHODS = re.compile(
    r"format|join|[lr]?strip|trim|lower|replace|remove(?:pre|suf)fix|encode|decode|toString"
    r"|split|geturl|normalize|copy|model_(?:copy|dump(?:_json)?)|dict|json|_asdict|_replace"
)
_REQUESTS = re.compile(r"(?i)get|post|put|head|fetch|request|load|open|connect|send|client|stream")
_CREATES_A_ROW = re.compile(r"(?:.*\.)?(?P<model>\w+)\.objects\.(?:get_or_)?create")
_LOCAL_PARTS = re.compile(r"scheme|path(?:name)?|query|fragment|params|search(?:Params)?|hash")
"""Of a parsed URL. A base may be given only so that a relative one can be parsed."""


def fate_of(literal: Literal) -> Fate:
    judge, fate = _Judge(literal), Fate.NOTHING
    for step in literal.trail():
        if (fate := max(fate, judge.fate_at(step))) is Fate.UNKNOWN:
            break
    return fate or Fate.UNKNOWN


def handovers(literal: Literal) -> Iterator[TrailStep]:
    """The steps at which the text is given to outside code that could do anything with it."""
    judge = _Judge(literal)
    for step in literal.trail():
        if judge.fate_at(step) is Fate.UNKNOWN and step.use.kind in ("argument", "entry"):
            yield step


def is_handed_over(literal: Literal) -> bool:
    """To a library, or as a whole argument to something that is not known."""
    return any(
        not step.keys or (step.use.call and step.use.call.name) for step in handovers(literal)
    )


def _may_connect(step: TrailStep, name: str) -> bool:
    """Whether the URL itself goes to a method that is named like a request, or to a library.

    An attribute of markup goes to the library that renders it.
    """
    call = step.use.call if step.use.kind == "argument" and not step.keys else None
    if call is None:
        return False
    is_request = _REQUESTS.search(call.spelling.rpartition(".")[2])
    return bool(is_request or (call.name and not name.startswith(("href", "placeholder"))))


def _by_name(step: TrailStep, names: Iterable[str]) -> Fate:
    """A name says what a library does with the URL. The project may still get it back."""
    fate = sinks.fate_by_name(names)
    return Fate.UNKNOWN if fate is not Fate.UNKNOWN and step.follow_key() == "too far" else fate


class _Judge:
    """Each method gives `NOTHING` for a use that it has sent the trail on from."""

    def __init__(self, literal: Literal) -> None:
        self._project = literal.project
        self._first_keys: tuple[str, ...] = ()
        self._first_name: str | None = None
        self._routes: set[str] = set()
        """The functions whose results a decorator serves."""

    def fate_at(self, step: TrailStep) -> Fate:
        """Where the trail is lost, the name that the URL was written under still counts."""
        if self._first_name is None and (step.use.name or step.keys):
            is_label = step.use.kind in ("entry", "argument", "bound", "returned")
            self._first_name = (
                step.use.name if is_label and step.use.name else "".join(step.keys[-1:])
            )
        fate = self._by_use(step)
        if fate is Fate.UNKNOWN and self._first_name and not _may_connect(step, self._first_name):
            return sinks.fate_by_name([self._first_name])
        return fate

    def _by_use(self, step: TrailStep) -> Fate:
        use, self._first_keys = step.use, self._first_keys or step.keys
        if use.kind == "argument" and use.call:
            return self._argument(step, use.call)
        outcome = step.follow()
        match use.kind:
            case _ if outcome == "too far":
                return Fate.UNKNOWN
            case "bound":
                return self._bound(step, is_unread=outcome == "unread")
            case "compared" | "searched" | "key":
                return Fate.IDENTIFIER
            case "receiver" if use.name in ("includes", "has", "indexOf"):
                return Fate.IDENTIFIER
            case _ if outcome != "stopped":
                return Fate.NOTHING
            case "entry" | "member":
                return self._put_elsewhere(step)
            case "spread" if step.holders[:1] in (("element",), ("key",)):
                # A list that is merged key by key still stands under the key that it had.
                return _by_name(step, step.keys or self._first_keys)
            case "receiver":
                return self._receiver(step)
            case "text":
                return self._written_into(
                    step, [t.skeleton for t in use.other.texts()] if use.other else []
                )
            case "operand" if use.name == "typeof":
                return Fate.NOTHING
            case "returned":  # By a special method, such as `__str__`.
                return sinks.fate_by_name(step.keys)
            case kind if kind in _TAKE_IT_APART:
                step.follow_result()
                return Fate.NOTHING
        return Fate.UNKNOWN

    def _bound(self, step: TrailStep, is_unread: bool) -> Fate:
        """Outside code may read a name too: always, if nothing in the project does."""
        name, file = step.use.name, step.use.site.file
        if "field" in step.holders or name in self._routes:
            return Fate.NOTHING  # The field's own name was judged when it was given the URL.
        if is_unread and file.startswith("../") and name.startswith("export:"):
            return Fate.LINK  # A shared package exports it for others, and this service leaves it.
        if step.holders[:1] == ("result",):
            names = [name, PurePosixPath(file).stem, *step.keys]
            return sinks.fate_by_name(names) if is_unread else Fate.NOTHING
        is_exposed = is_unread or any(
            cls.site.file == file and not sinks.leaves_fields_alone(cls.outside_ancestors())
            for cls in self._project.classes_with(name)
        )
        if name.isupper() and _SETTINGS_FILE.search(file):
            # A framework lends its settings out as attributes, and reads many of them itself.
            if step.follow_attribute(name) == "too far":
                return Fate.UNKNOWN
            readers = (*step.use.then(), *self._project.attribute_uses(name))
            is_copied = any(any(self._project.method_calls(each)) for each in _COPIES_SETTINGS)
            is_exposed = is_copied or all(each.site.file == file for each in readers)
        return sinks.fate_by_name([name, *step.keys]) if is_exposed else Fate.NOTHING

    def _put_elsewhere(self, step: TrailStep) -> Fate:
        """Whoever else has this object or container can read what was put into it."""
        returned_by = (each.name for each in step.use.then() if each.kind == "returned")
        if sinks.fate_by_name(returned_by) is Fate.LINK:
            return Fate.LINK  # `context["docs"] = URL`, in `get_context_data`.
        return _by_name(step, [step.use.name, *step.keys])

    def _receiver(self, step: TrailStep) -> Fate:
        name, is_called = step.use.name, step.use.call is not None
        if _TESTING_METHODS.fullmatch(name) or (not is_called and _LOCAL_PARTS.fullmatch(name)):
            return Fate.IDENTIFIER
        if is_called and not _COPYING_METHODS.fullmatch(name):
            return Fate.UNKNOWN
        step.follow_result(*step.keys if step.holders[:1] == ("field",) else ())
        return Fate.NOTHING

    def _written_into(self, step: TrailStep, texts: list[str], *keys: str) -> Fate:
        """A sentence or markup is a message wherever it goes, unless it is run."""
        if texts and all(map(is_for_people, texts)):
            return Fate.UNKNOWN if is_run(step.use.then()) else Fate.LINK
        step.follow_result(*keys)
        return Fate.NOTHING

    def _argument(self, step: TrailStep, call: Call) -> Fate:
        use, method = step.use, call.spelling.rpartition(".")[2]
        keys = (use.name, *step.keys) if use.name else step.keys
        if use.name and (table := self._table(call, use.name)):
            return self._in_column(step, table)
        if call.name in ("getattr", "vars") and use.position == 0:
            step.follow_result(*step.keys[call.name == "getattr" :])
            return Fate.NOTHING
        if (outcome := step.follow()) != "stopped":
            return Fate.UNKNOWN if outcome == "too far" else Fate.NOTHING
        if method in ("get", "pop") and use.position == 0 and call.receiver.is_mapping:
            return Fate.IDENTIFIER
        if sinks.is_regex_call(call) and not sinks.is_the_pattern(use, call):
            step.follow_result()  # Parts of it come out.
            return Fate.IDENTIFIER
        if sinks.gives_it_back(call) or (method == "replace" and use.position == 1):
            kept = step.keys if method in ("asdict", "dumps", "stringify") else ()
            return self._written_into(step, call.receiver.literals(), *kept)
        fate = sinks.fate_in_call(call, use.name)
        if fate is Fate.LINK and call.decorated:
            self._routes.add(call.decorated.name)
        return _by_name(step, keys) if fate is Fate.UNKNOWN else fate

    def _table(self, call: Call, column: str) -> ClassEvent | None:
        """The database model of which the call makes a row."""
        classes = call.callee.classes() if call.callee.is_first_party else []
        if query := _CREATES_A_ROW.fullmatch(call.spelling):
            classes = [c for c in self._project.classes_with(column) if c.name == query["model"]]
        return next((cls for cls in classes if sinks.is_stored(cls.outside_ancestors())), None)

    def _in_column(self, step: TrailStep, table: ClassEvent) -> Fate:
        """A query can read a column unseen, so its readers or its name must show it is a label."""
        name = step.use.name
        if not any(each.name == name for owner in table.lineage() for each in owner.fields()):
            return Fate.NOTHING
        outcome = step.follow_attribute(name)
        if outcome == "followed":
            return Fate.NOTHING
        return sinks.fate_by_name([name, *step.keys]) if outcome == "unread" else Fate.UNKNOWN
