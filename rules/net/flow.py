"""Follows a URL forward from its literal, to learn whether anything could connect to it.

Every use must be accounted for. One that cannot be followed, or a name that nothing in sight
reads, makes the answer `UNKNOWN`. The walk remembers the keys under which the URL lies:

    SPONSORS = [{"name": "Acme", "url": "https://acme.example.org"}]   # under "url"
    for sponsor in SPONSORS:
        audit.send(sponsor["name"])                                    # another key: NOTHING
        render_template("thanks.html", href=sponsor["url"])            # LINK

Lists and functions that hold or return the URL stand for the URL itself.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from portlint.api import Call, ClassEvent, Literal, Use

from . import sinks
from .prose import is_for_people, is_run
from .sinks import Fate

_DEEPEST = 32
_MOST_USES = 400
_SETTINGS_FILE = re.compile(r"(?i)settings|conf(?:ig\w*)?\.py")
_COPIES_SETTINGS = ("from_object", "from_pyfile", "config_from_object")
_PASSES_IT_ON = ("member", "iterated", "spread", "default", "called", "supplied")
_TESTS = ("not", "typeof")
_LOOKUPS = ("get", "pop", "setdefault")
_MUTATORS = ("append", "add", "insert", "extend", "update", "push", "sort")
_TESTING_METHODS = re.compile(r"starts[wW]ith|ends[wW]ith|includes|has|keys|length|i?like|in_")
_COPYING_METHODS = re.compile(
    r"format|join|[lr]?strip|trim|lower|replace|remove(?:pre|suf)fix|encode|decode|toString"
    r"|split|geturl|normalize|copy|model_dump|_asdict"
)
_CREATES_A_ROW = re.compile(r"(?:.*\.)?(?P<model>\w+)\.objects\.(?:get_or_)?create")
_LOCAL_PARTS = re.compile(r"scheme|path(?:name)?|query|fragment|params|search(?:Params)?|hash")
"""Of a parsed URL. A base may be given only so that a relative one can be parsed."""


class _Held(NamedTuple):
    """How the value in hand holds the URL."""

    keys: tuple[str, ...] = ()
    """The keys or fields that lead to it, outermost first. An unknown one is empty."""
    callers: tuple[tuple[str, Use], ...] = ()
    """The functions that the walk has entered, innermost first, each with its argument."""
    depth: int = 0

    def under(self, *keys: str) -> "_Held":
        return self._replace(keys=keys)


def fate_of(literal: Literal) -> Fate:
    return _Walk(literal).follow(literal.uses(), _Held()) or Fate.UNKNOWN


class _Walk:
    def __init__(self, literal: Literal) -> None:
        self._project = literal.project
        self._budget = _MOST_USES
        self._attributes: dict[tuple[str, ...], Fate | None] = {}

    def follow(self, uses: Iterable[Use], held: _Held, unread: Fate | None = None) -> Fate:
        """With no use in sight the answer is `unread`, or else what the keys say."""
        held, fates = held._replace(depth=held.depth + 1), []
        for use in uses:
            if use.kind not in ("defaulted", "fallback", "changed"):  # These pass it on anyway.
                self._budget -= 1
                is_spent = self._budget < 0 or held.depth > _DEEPEST
                fates.append(Fate.UNKNOWN if is_spent else self._fate(use, held))
                if fates[-1] is Fate.UNKNOWN:
                    break
        if fates:
            return max(fates)
        return sinks.fate_by_name(held.keys) if unread is None else unread

    def _fate(self, use: Use, held: _Held) -> Fate:
        match use.kind:
            case "compared" | "searched":
                return Fate.IDENTIFIER
            case "key":
                listed = self.follow(_listings(use.then()), held.under(), Fate.NOTHING)
                return max(listed, Fate.IDENTIFIER)
            case "bound" | "member" | "spread" if use.is_shared:
                return sinks.fate_by_name(held.keys)
            case "operand" if use.name in _TESTS:
                return Fate.NOTHING
            case "operand" if use.name == "and":
                return self.follow(use.then(), held, Fate.NOTHING)
            case "bound":
                return self._bound(use, held)
            case "entry":
                return self._entry(use, held)
            case "indexed":
                return self._looked_up(use.name, use.then(), held)
            case "receiver":
                return self._receiver(use, held)
            case "text":
                return self._joined(use, held)
            case "returned":
                return self._returned(use, held)
            case "argument" if call := use.call:
                return self._argument(use, call, held)
            case kind if kind in _PASSES_IT_ON:
                return self.follow(use.then(), held)
        return Fate.UNKNOWN

    def _bound(self, use: Use, held: _Held) -> Fate:
        name, file, readers = use.name, use.site.file, list(use.then())
        is_exposed = not readers or any(
            cls.site.file == file and not sinks.leaves_fields_alone(cls.outside_ancestors())
            for cls in self._project.classes_with(name)
        )
        if name.isupper() and _SETTINGS_FILE.search(file):
            # A framework lends its settings out as attributes, and reads many of them itself.
            readers += self._project.attribute_uses(name)
            is_copied = any(any(self._project.method_calls(each)) for each in _COPIES_SETTINGS)
            is_exposed = is_copied or all(each.site.file == file for each in readers)
        outside = sinks.fate_by_name([name, *held.keys]) if is_exposed else Fate.NOTHING
        if outside is Fate.UNKNOWN:
            return outside
        return max(outside, self.follow(readers, held, Fate.NOTHING))

    def _entry(self, use: Use, held: _Held) -> Fate:
        held = held.under(use.name, *held.keys)
        returns = (each.name for each in use.then() if each.kind == "returned")
        is_own = use.other and use.other.is_mapping and not use.is_shared
        if is_own or sinks.fate_by_name(returns) is Fate.LINK:
            return self.follow(use.then(), held)
        # Whoever else has this object can read what was put into it.
        return max(sinks.fate_by_name(held.keys), self._read_as(use.name, held))

    def _read_as(self, field: str, held: _Held) -> Fate:
        """What becomes of a field, on whichever object it is read."""
        return self._attribute(field, held.under(*held.keys[1:])) or Fate.NOTHING

    def _attribute(self, name: str, held: _Held) -> Fate | None:
        """What becomes of every attribute of this name; None if nothing reads one."""
        key = (name, *held.keys)
        if key not in self._attributes:
            self._attributes[key] = Fate.NOTHING  # `a.url = b.url` leads back here.
            uses = self._project.attribute_uses(name)
            first = next(uses, None)
            outermost = held._replace(callers=())
            self._attributes[key] = self.follow(chain([first], uses), outermost) if first else None
        return self._attributes[key]

    def _looked_up(self, key: str, uses: Iterable[Use], held: _Held) -> Fate:
        if not (key and held.keys and held.keys[0]):
            return self.follow(uses, held.under())
        if key == held.keys[0]:
            return self.follow(uses, held.under(*held.keys[1:]), Fate.NOTHING)
        return self.follow(uses, held) if key.isdecimal() else Fate.NOTHING

    def _receiver(self, use: Use, held: _Held) -> Fate:
        name, call = use.name, use.call
        if call is None and held.keys:
            return self._looked_up(name, use.then(), held)
        if name in _MUTATORS:
            return Fate.NOTHING
        if _TESTING_METHODS.fullmatch(name) or (call is None and _LOCAL_PARTS.fullmatch(name)):
            return Fate.IDENTIFIER
        if call and name in _LOOKUPS and held.keys:
            key = call.argument(0)
            keys = key.literals() if key and key.is_known else []
            return self._looked_up(keys[0] if len(keys) == 1 else "", call.uses(), held)
        if call and name in ("items", "values") and held.keys:
            uses = _without_keys(call.uses()) if name == "items" else call.uses()
            return self.follow(uses, held.under(*held.keys[1:]))
        if call is None or _COPYING_METHODS.fullmatch(name):
            return self.follow(use.then(), held, None if call else Fate.NOTHING)
        return Fate.UNKNOWN

    def _joined(self, use: Use, held: _Held) -> Fate:
        texts = [text.skeleton for text in use.other.texts()] if use.other else []
        return self._written_into(texts, use, held)

    def _written_into(self, texts: list[str], use: Use, held: _Held) -> Fate:
        """A sentence or markup is a message wherever it goes, unless it is run."""
        if texts and all(map(is_for_people, texts)):
            return Fate.UNKNOWN if is_run(use.then()) else Fate.LINK
        return self.follow(use.then(), held)

    def _returned(self, use: Use, held: _Held) -> Fate:
        if held.callers and held.callers[0][0] == use.name:
            argument, outer = held.callers[0][1], held._replace(callers=held.callers[1:])
            return self.follow(argument.then(), outer, Fate.NOTHING)
        callers = [
            later
            for each in use.then()
            for later in (each.then() if each.kind == "bound" else [each])
        ]
        as_a_method = self._attribute(use.name, held)
        as_a_function = self.follow(callers, held._replace(callers=()), Fate.NOTHING)
        # What has no caller, or only a subclass's `super()`, is there for a framework to call.
        by_name = sinks.fate_by_name([use.name, PurePosixPath(use.site.file).stem, *held.keys])
        return max(as_a_function, as_a_method or Fate.NOTHING) or by_name

    def _argument(self, use: Use, call: Call, held: _Held) -> Fate:
        unpacked = held if use.position is None else None  # Its keys are the keywords.
        named = held.under(use.name, *held.keys) if use.name else unpacked
        if call.callee.is_first_party:
            if (fate := self._first_party(use, call, held, named)) is not None:
                return fate
        elif (fate := self._library(use, call, held, named)) is not None:
            return fate
        fate = sinks.fate_in_call(call, use.name)
        return sinks.fate_by_name((named or held).keys) if fate is Fate.UNKNOWN else fate

    def _first_party(self, use: Use, call: Call, held: _Held, named: _Held | None) -> Fate | None:
        functions, classes = call.callee.definitions(), call.callee.classes()
        options = [each for each in call.callee.options() if not each.is_none]
        if len(functions) == len(options) and (inside := list(use.inside())):
            entered = held._replace(callers=((functions[0].name, use), *held.callers))
            return self.follow(inside, entered)
        if len(classes) == len(options) == 1 and named and named.keys and named.keys[0]:
            return self._constructed(use, classes[0], named)
        return None

    def _constructed(self, use: Use, cls: ClassEvent, held: _Held) -> Fate | None:
        """A record or a row, whose constructor only fills in its fields."""
        lineage, bases, field = cls.lineage(), cls.outside_ancestors(), held.keys[0]
        if sinks.is_stored(bases):
            is_column = any(each.name == field for owner in lineage for each in owner.fields())
            return self._stored(held) if is_column else Fate.NOTHING
        if any(each.member("__init__") for each in lineage) or not sinks.leaves_fields_alone(bases):
            return None
        return max(self._read_as(field, held), self.follow(use.then(), held))

    def _stored(self, held: _Held) -> Fate:
        """A query can read a column unseen, so its readers or its name must show it is a label."""
        fate = self._read_as(held.keys[0], held)
        return fate if fate >= Fate.LINK else sinks.fate_by_name(held.keys)

    def _library(self, use: Use, call: Call, held: _Held, named: _Held | None) -> Fate | None:
        """For the calls that keep the URL in the project's hands."""
        method = call.spelling.rpartition(".")[2]
        if method in (*_MUTATORS, *_LOOKUPS) and (
            call.receiver.is_sequence or call.receiver.is_mapping
        ):
            if method in _MUTATORS:
                return Fate.NOTHING  # The change to the container is another use.
            return Fate.IDENTIFIER if use.position == 0 else self.follow(use.then(), held)
        if sinks.is_regex_call(call) and not sinks.is_the_pattern(use, call):
            return self.follow(use.then(), held.under(), Fate.IDENTIFIER)  # Parts of it come out.
        if sinks.gives_it_back(call) or (method == "replace" and use.position == 1):
            held = named if named and method == "dict" else held.under()
            return self._written_into(call.receiver.literals(), use, held)
        if use.name == "default" and method in ("Field", "field"):
            return self.follow(use.then(), held)
        if named and named.keys and (query := _CREATES_A_ROW.fullmatch(call.spelling)):
            for cls in self._project.classes_with(named.keys[0]):
                if cls.name == query["model"] and sinks.is_stored(cls.outside_ancestors()):
                    return self._stored(named)
        return None


def _listings(uses_of_mapping: Iterable[Use], names: tuple[str, ...] = ()) -> Iterator[Use]:
    """The uses that take the keys out of a mapping."""
    for use in uses_of_mapping:
        if use.kind == "bound" and use.name not in names:
            yield from _listings(use.then(), (*names, use.name))
        elif use.kind == "iterated":
            yield use
        elif use.kind == "receiver" and use.name in ("keys", "items"):
            yield from use.then()


def _without_keys(uses_of_pairs: Iterable[Use]) -> Iterator[Use]:
    """In `for key, value in table.items()`, only the value can be the URL."""
    for use in uses_of_pairs:
        if use.kind == "iterated":
            yield from (each for each in use.then() if (each.kind, each.name) != ("indexed", "0"))
        else:
            yield use
