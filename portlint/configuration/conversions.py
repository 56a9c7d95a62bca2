"""Follows a variable's text from its read to the conversions and tests that it meets.

    RAW = os.getenv("WORKERS", "4")
    workers = int(RAW.strip())     # an `int`, and an empty text raises

Anything that is not listed here ends the claim that the text is only tested.
"""

import re

from portlint.analysis.flow.query import Flow, FlowStep, Outcome, Point
from portlint.analysis.flow.resolver import Resolver
from portlint.analysis.flow.uses import NodeUse, calls_of, uses_of
from portlint.analysis.index.program import Code
from portlint.analysis.values.atoms import Collection, Values, constant_of
from portlint.analysis.values.text import Text
from portlint.configuration.guesses import names_a_value
from portlint.ir import nodes as ir
from portlint.ir.graph import TOP, Conditionality
from portlint.ir.nodes import NodeId
from portlint.ir.operands import holders_of, spelling
from portlint.model.records import Finding, Trait, ValueType
from portlint.model.switches import is_switch_word

_MOST_UNITS = 12
_CONVERTERS: dict[ValueType, re.Pattern[str]] = {
    "int": re.compile(r"int|(?:\w+\.)?(?:parseInt|BigInt)"),
    "float": re.compile(r"float|decimal\.Decimal|Number|(?:\w+\.)?parseFloat"),
    "json": re.compile(r"(?:or|u)?json\.loads|JSON\.parse"),
    "path": re.compile(r"pathlib\.\w*Path|open|os\.(?:makedirs|path\.(?:abspath|expanduser))"),
    "url": re.compile(r"urllib\.parse\.url(?:parse|split)|(?:node:url\.)?URL|.*_url\.parse"),
    "bool": re.compile(r".*\.(?:str_?(?:to|2)_?bool|as_?bool)|npm:yn"),
}
_KEEPS_THE_TEXT = re.compile(r"lower|upper|casefold|[lr]?strip|trim|to(?:Lower|Upper)Case|toString")
_SETTINGS_FILE = re.compile(r"(?i)settings|conf")
_NEUTRAL = ("defaulted", "fallback", "annotation", "changed")


class Usage:
    def __init__(self, resolver: Resolver, start: Point, read: Finding) -> None:
        self._resolver, self._default = resolver, read.default or ""
        self._flow = Flow(resolver, start, units=_MOST_UNITS)
        self._types: set[ValueType] = set()
        self._traits: set[Trait] = set()
        self._is_guarded = False
        """Whether something sees to an empty text before a conversion can."""
        self._is_used = False
        """Whether the text goes anywhere but into a test for being empty."""
        self._is_lent = False
        """Whether it is a setting, which a framework tests itself and lends out as an attribute."""
        self._is_tested = self._is_cast = False
        for step in self._flow:
            self._meet(step)
        for point in (each for each in self._flow.points if not each.path):
            self._look_at(point)
        # `bool(API_KEY)` asks whether there is a key, and does not make the key a switch.
        if self._is_cast and not (self._types or self._is_used or names_a_value(read.value)):
            self._types.add("bool")
            self._traits.add("cast")
        values = resolver.values(start.code, start.node, start.stack)
        self._has_text_default = any(type(each) is Text and each.literal for each in values)

    @property
    def is_unconverted(self) -> bool:
        return not self._types

    @property
    def type(self) -> ValueType | None:
        """A wrapper that converts in several ways goes by the default that it is given."""
        types = self._types - {"path", "url"} or self._types
        if types == {"float"} and self._default.isdecimal() and "parsed" not in self._traits:
            return "int"  # JavaScript's `Number` makes both.
        if len(types) > 1:
            types &= {"bool"} if is_switch_word(self._default) else {"int", "float"}
            types = types if self._default else set()
        return next(iter(types)) if len(types) == 1 else None

    @property
    def traits(self) -> tuple[Trait, ...]:
        traits = set(self._traits)
        if self._is_guarded:
            traits.discard("not-empty")
        if len(self._types) > 1 or "examined" in traits:
            traits &= {"examined"}
        is_a_switch = self._is_tested or (
            self._is_lent and is_switch_word(self._default, digits=False)
        )
        if is_a_switch and not (self._is_used or self._types):
            traits.add("tested")
        if traits & {"tested", "cast"} and self._has_text_default:
            traits.add("text-default")
        return tuple(sorted(traits))

    def _look_at(self, point: Point) -> None:
        """A test or a fallback has no use of its own in the flow."""
        code, holders = point.code, set(holders_of(point.code.graph, point.node))
        uses = self._resolver.uses_of(code, point.node)
        defaulted = [each for each in uses if each.kind == "defaulted"]
        # `??` asks only whether the variable is set.
        lenient = [u for u in defaulted if getattr(code.nodes[u.user], "keeps_empty", False)]
        holders -= {each.operand for each in lenient}
        is_tested = any(test in holders for test, *_ in code.graph.branches)
        self._is_tested |= is_tested
        self._is_guarded |= is_tested or defaulted != lenient

    def _meet(self, step: FlowStep) -> None:
        use, point = step
        if use.kind == "bound":
            self._bound(step)
        elif any(key.kind == "element" for key in point.path):
            self._is_used = True  # Among a list's other members, it would take on their types.
        elif point.path:
            self._is_used |= self._flow.follow(step) is not Outcome.FOLLOWED
        elif use.kind == "argument":
            self._argument(step)
        elif use.kind == "receiver":
            self._method(use, point)
        elif use.kind == "compared":
            self._compared(use, point)
        elif use.kind == "operand" and use.name in ("not", "and"):
            self._is_tested = self._is_guarded = True
            if use.name == "not" and _is_negated(point.code, use.user):
                self._is_cast = self._is_tested = True
            elif point.code.nodes[use.user].operands[-1] == use.operand:  # type: ignore[union-attr]
                self._flow.follow(step)
        elif use.kind not in _NEUTRAL:
            self._is_used |= self._flow.follow(step) is not Outcome.FOLLOWED

    def _bound(self, step: FlowStep) -> None:
        name, code = step.use.name, step.point.code
        outcomes = [self._flow.follow(step)]
        is_setting = name.isupper() and code.scope_of[step.use.user] == TOP
        if is_setting and _SETTINGS_FILE.search(code.file.path):
            self._is_lent = True
            outcomes.append(self._flow.add_attribute(name, step.point))
        self._is_used |= max(outcomes) > Outcome.UNREAD

    def _argument(self, step: FlowStep) -> None:
        use, (code, _, _, stack, *_) = step
        is_first = getattr(code.nodes[use.user], "arguments", ())[:1] == (use.operand,)
        names = [t for t in self._resolver.targets(code, use.user, stack) if isinstance(t, str)]
        kinds = {k for k, pattern in _CONVERTERS.items() for n in names if pattern.fullmatch(n)}
        if is_first and kinds:
            self._converted(kinds, code, use.user)
        elif is_first and names in (["bool"], ["Boolean"]):
            self._is_cast = self._is_tested = True
        elif is_first and names in (["str"], ["String"]):
            self._flow.add(step.point.at(use.user))
        elif names != ["isinstance"]:
            is_lost = self._flow.follow(step) is not Outcome.FOLLOWED
            self._is_used |= is_lost
            self._is_guarded |= names == ["len"]

    def _converted(self, kinds: set[ValueType], code: Code, call: NodeId) -> None:
        later = list(uses_of(code, call))
        is_switch = kinds == {"int"} and any(
            each.kind == "argument" and spelling(code.nodes, each.user) == "bool()"
            for each in later
        )
        self._types |= {"bool"} if is_switch else kinds
        is_python = not code.file.language.keys_are_attributes
        raises = "json" in kinds or (is_python and kinds <= {"int", "float"})
        if raises and not is_switch and code.graph.conditionalities[call] != Conditionality.CAUGHT:
            self._traits |= {"parsed", "not-empty"}
        elif not is_python and kinds <= {"int", "float"}:
            self._traits.add("not-empty")  # JavaScript makes 0 or NaN of an empty text.
            tests = (spelling(code.nodes, each.user) for each in later if each.kind == "argument")
            self._is_guarded |= any(re.search(r"\bis[A-Z]", each or "") for each in tests)
            self._is_guarded |= any(each.kind == "defaulted" for each in later)

    def _method(self, use: NodeUse, point: Point) -> None:
        code, calls = point.code, list(calls_of(point.code, use.user))
        if calls and _KEEPS_THE_TEXT.fullmatch(use.name):
            for call in calls:
                self._flow.add(point.at(call))
        elif use.name == "split" and any(_splits_a_list(code, call) for call in calls):
            self._types.add("list")
        else:
            self._is_used = True
            self._traits.add("examined")

    def _compared(self, use: NodeUse, point: Point) -> None:
        operands = getattr(point.code.nodes[use.user], "operands", ())
        others = (n for n in operands if n != use.operand)
        words = [
            w for n in others for w in _words(self._resolver.values(point.code, n, point.stack))
        ]
        if words and all(word is None for word in words):
            return
        self._is_used = self._is_guarded = True
        if any(words) and all(not word or is_switch_word(word) for word in words):
            self._types.add("bool")


def _words(values: Values) -> list[str | None]:
    """The constants among these values and their members. `*` is any other."""
    members = (each for atom in values if type(atom) is Collection for each in atom.items)
    atoms = [*(a for a in values if type(a) is not Collection), *(a for m in members for a in m())]
    constants = map(constant_of, atoms)
    return ["*" if not each else None if each[0] is None else str(each[0]) for each in constants]


def _is_negated(code: Code, node: NodeId) -> bool:
    return any((use.kind, use.name) == ("operand", "not") for use in uses_of(code, node))


def _splits_a_list(code: Code, call: NodeId) -> bool:
    """At commas or blanks, and not to take one part."""
    given = [code.nodes[each] for each in getattr(code.nodes[call], "arguments", ())]
    is_at_commas = all(
        type(n) is ir.Constant and str(n.value).strip() in (",", ";", "") for n in given
    )
    return is_at_commas and not any(use.kind == "indexed" for use in uses_of(code, call))
