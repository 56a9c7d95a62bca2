"""Parses sh and bash, as far as is needed to tell what a script may run, read and write.

It is lenient: pipes and `;` only separate commands, and a fault does not stop it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Parameter(NamedTuple):
    """`$NAME`, or `${NAME:-operand}` with any operator."""

    name: str
    start: int
    operator: str = ""
    """`!` or `#` before the name, or what follows it."""
    operand: tuple["Part", ...] = ()


class Substitution(NamedTuple):
    """`$(…)`, `<(…)` or backticks."""

    body: list["Node"]
    text: str


class Nested(NamedTuple):
    parts: tuple["Part", ...]
    is_string: bool = False
    """It is in double quotes. Otherwise it is arithmetic, a pattern or a test."""


class Array(NamedTuple):
    items: list["Word"]


class Braces(NamedTuple):
    """`{a,b}`"""

    choices: list[str]


class Word(NamedTuple):
    parts: tuple["Part", ...]
    start: int
    end: int


class Redirection(NamedTuple):
    operator: str
    target: Word
    heredoc: list["Part"]
    """It is filled once the end of the line has been reached."""


class Simple(NamedTuple):
    """Assignments, and then a command with its arguments."""

    words: list[Word]
    redirections: list[Redirection]


class Subshell(NamedTuple):
    body: list["Node"]


class Branches(NamedTuple):
    """One of the bodies runs. An empty body stands for none."""

    bodies: list[list["Node"]]
    is_next_step: bool = False
    """It follows `&&` after a command that is no test, and so runs unless something fails."""


class For(NamedTuple):
    name: str
    items: list[Word] | None
    """None if it goes through the arguments."""
    body: list["Node"]


class Case(NamedTuple):
    subject: Word
    branches: list[tuple[list[Word], list["Node"]]]
    falls_through: bool


class Function(NamedTuple):
    name: str
    body: list["Node"]


Part = str | Parameter | Substitution | Nested | Array | Braces
Node = Simple | Subshell | Branches | For | Case | Function | Word

_END = r"(?![^\s;&|()<>])"
_BLANKS = r"(?:[^\S\n]|\\\n)*(?:#.*)?"
_TEST = re.compile(r"[\[!]|(?:test|command -v|which|type|grep)\s")
_SEPARATOR = r"&&|\|\||\|&?|&(?!>)|;(?![;&])"
_CLOSER = rf"\)|;;&?|;&|(?:\}}|then|elif|else|fi|do|done|esac){_END}"
_PREFIX = r"!|time(?: +-p)?|coproc(?: +\w+(?= +[{(]))?"
_OPENER = rf"\(|(?:\{{|\[\[|if|while|until|for|select|case|{_PREFIX}){_END}"
_FUNCTION = r"function\s+([^\s(]+)(?:[ \t]*\([ \t]*\))?|([^\s;&|()<>=$`'\"]+)[ \t]*\([ \t]*\)"
_REDIRECTION = r"(?:\d+|\{\w+\})?(<<<|<<-?|&>>?|>[>|&]|<[>&]|[<>](?!\())"
_PARAMETER = r"\$\{([!#](?=\w))?(\w+|[-@*#?$!]|)(\[[@*]\]|:?[-=+?]|)"


def parse(text: str) -> tuple[list[Node], list[int]]:
    """The script's commands, and the offsets at which it could not be understood."""
    parser = _Parser(text, 0, len(text), [])
    return parser.commands()[0], parser.faults


class _Parser:
    def __init__(self, text: str, start: int, end: int, faults: list[int]) -> None:
        self._text = text
        self._position = start
        self._end = end
        self._open_heredocs: list[Redirection] = []
        self._not_arithmetic: set[int] = set()
        """Offsets that were tried, since trying nested ones again takes exponential time."""
        self.faults = faults

    def _peek(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self._text, self._position, self._end)

    def _take(self, pattern: str) -> re.Match[str] | None:
        if match := self._peek(pattern):
            self._position = match.end()
        return match

    def _token(self, pattern: str) -> re.Match[str] | None:
        self._take(_BLANKS)
        return self._take(pattern)

    def _expect(self, pattern: str, opening: int) -> None:
        if not self._take(pattern):
            self.faults.append(opening)

    def _skip_lines(self) -> None:
        while self._token(r"\n"):
            while self._open_heredocs:
                self._heredoc(self._open_heredocs.pop(0))

    def commands(self, *closers: str) -> tuple[list[Node], str]:
        """Up to one of the closers, which is returned too."""
        nodes, start, joint, is_tested = list[Node](), self._position, "", False
        while True:
            self._skip_lines()
            if self._position >= self._end:
                self.faults += [start] if closers else []
                return nodes, ""
            if separator := self._take(_SEPARATOR):
                joint = separator[0] if separator[0] in ("&&", "||") else ""
            elif closer := self._take(_CLOSER):
                if closer[0] in closers:
                    return nodes, closer[0]
                self.faults.append(closer.start())
            else:
                is_test = _TEST.match(self._text, self._position) is not None
                command = self._command()
                is_next_step = joint == "&&" and not is_tested
                nodes += [Branches([command, []], is_next_step)] if joint else command
                joint, is_tested = "", is_test or (is_tested and bool(joint))

    def _command(self) -> list[Node]:
        start = self._position
        if arithmetic := self._arithmetic(r"\(\("):
            return [Word((arithmetic,), start, self._position)]
        if opener := self._take(_OPENER):
            return self._compound(opener[0])
        if function := self._take(_FUNCTION):
            self._skip_lines()
            return [Function(function[1] or function[2], self._command())]
        return [self._simple()]

    def _compound(self, opener: str) -> list[Node]:
        match opener:
            case "(":
                return [Subshell(self.commands(")")[0])]
            case "{":
                return self.commands("}")[0]
            case "[[":
                return [*self._words(rf"\]\]{_END}", between=r"[()<>|&]")]
            case "if":
                return self._if()
            case "while" | "until":
                return [*self.commands("do")[0], Branches([self.commands("done")[0], []])]
            case "for" | "select":
                return self._for()
            case "case":
                return [self._case()]
        return []  # `!`, `time` and `coproc` only stand before a command.

    def _if(self) -> list[Node]:
        condition, _ = self.commands("then")
        body, closer = self.commands("elif", "else", "fi")
        otherwise = self.commands("fi")[0] if closer == "else" else []
        return [*condition, Branches([body, self._if() if closer == "elif" else otherwise])]

    def _for(self) -> list[Node]:
        name = self._token(r"\w+")
        header = [] if name else self._command()  # `((…; …; …))`
        self._skip_lines()
        items = self._simple().words if self._take(rf"in{_END}") else None
        self._token(";")
        self._skip_lines()
        body = self.commands("done")[0] if self._take(rf"do{_END}") else self._command()
        return [*header, For(name[0] if name else "", items, body)]

    def _case(self) -> Case:
        start, branches, closers = self._position, [], list[str]()
        subject = self._word()
        self._skip_lines()
        self._expect("in", start)
        while closers[-1:] not in (["esac"], [""]):
            self._skip_lines()
            if self._take(rf"esac{_END}"):
                break
            patterns = self._words(r"\)", between=r"[(|]")
            body, closer = self.commands(";;", ";&", ";;&", "esac")
            branches.append((patterns, body))
            closers.append(closer)
        return Case(subject, branches, any("&" in each for each in closers))

    def _simple(self) -> Simple:
        command = Simple([], [])
        while True:
            if operator := self._token(_REDIRECTION):
                command.redirections.append(Redirection(operator[1], self._word(), []))
                if operator[1] in ("<<", "<<-"):
                    self._open_heredocs.append(command.redirections[-1])
            elif (word := self._word()).end > word.start:
                command.words.append(word)
            else:
                self.faults += [self._position] if self._peek(r"\(") else []
                return command

    def _heredoc(self, redirection: Redirection) -> None:
        written = self._text[redirection.target.start : redirection.target.end]
        name = re.sub(r"""["'\\]""", "", written)
        indent = r"\t*" if redirection.operator == "<<-" else ""
        # The end of the script closes it too.
        if body := self._take(rf"(?ms)(.*?)(?:^{indent}{re.escape(name)}(?:\n|$|(?=\)))|\Z)"):
            inner = _Parser(self._text, *body.span(1), self.faults)
            redirection.heredoc.extend(inner._parts("", True) if name == written else [body[1]])

    def _words(self, closer: str, between: str = r"(?!)") -> list[Word]:
        words, start = list[Word](), self._position
        while True:
            self._skip_lines()
            if self._take(closer):
                return words
            if (word := self._word()).end > word.start:
                words.append(word)
            elif not self._take(between):
                self.faults.append(start)
                return words

    def _word(self) -> Word:
        self._take(_BLANKS)
        start = self._position
        return Word(tuple(self._parts(r"\s;&|()<>")), start, self._position)

    def _parts(self, stops: str, is_quoted: bool = False) -> Iterator[Part]:
        """Up to a character in `stops` that is not quoted or escaped."""
        escaped = r'[$`"\\]' if is_quoted else "(?s:.)"
        while True:
            if match := self._take(rf"\\(?:\n|({escaped}))"):
                yield match[1] or ""
            elif part := self._expansion():
                yield part
            elif not is_quoted and (grouped := self._grouped(stops)) is not None:
                yield grouped
            elif match := self._take(rf"[^{stops}][\w./-]*" if stops else r"(?s).[^$`\\]*"):
                yield match[0]
            else:
                return

    def _expansion(self) -> Part | None:
        if not self._peek("[$`]"):
            return None
        start = self._position
        if arithmetic := self._arithmetic(r"\$\(\("):
            return arithmetic
        if self._take(r"\$\("):
            return Substitution(self.commands(")")[0], self._text[start : self._position])
        if match := self._take(r"(?s)`((?:\\.|[^`\\])*)`"):
            # Padded to the same length, so that offsets still hold.
            text = self._text[: start + 1] + re.sub(r"\\([\\`])", r" \1", match[1])
            body = _Parser(text, *match.span(1), self.faults).commands()[0]
            return Substitution(body, f"$({match[1]})")
        if match := self._take(_PARAMETER):
            operand = tuple(self._parts("}"))
            self._expect(r"\}", start)
            return Parameter(match[2], match.start(2), match[3] or match[1] or "", operand)
        if match := self._take(r"\$([A-Za-z_]\w*|[-\d@*#?$!])"):
            return Parameter(match[1], match.start(1))
        self.faults += [start] if self._peek("`") else []
        return None

    def _grouped(self, stops: str) -> Part | None:
        """What has a meaning only outside double quotes."""
        start = self._position
        if match := self._take(r"(?s)'([^']*)'|\$'((?:\\.|[^'\\])*)'"):
            return match[1] or match[2] or ""
        if self._take(r'\$?"'):
            parts = tuple(self._parts('"', True))
            self._expect('"', start)
            return Nested(parts, is_string=True)
        if ";" not in stops:  # Inside `${…}` or arithmetic, the rest is plain text.
            return None
        if self._take(r"[<>]\("):
            return Substitution(self.commands(")")[0], self._text[start : self._position])
        if self._take(r"(?<==)\("):
            return Array(self._words(r"\)"))
        if self._take(r"[?*+@!]\("):
            return self._parenthesised()
        if match := self._take(r"\{([\w./-]*,[\w./,-]*)\}"):
            return Braces(match[1].split(","))
        self.faults += [start] if self._peek("'") else []
        return None

    def _arithmetic(self, opener: str) -> Nested | None:
        """`((a) | b)` starts alike, but is a subshell in a subshell."""
        start, faults = self._position, len(self.faults)
        if start in self._not_arithmetic or not self._take(opener):
            return None
        inner = self._parenthesised()
        if self._take(r"\)"):
            return inner
        self._not_arithmetic.add(start)
        self._position = start
        del self.faults[faults:]
        return None

    def _parenthesised(self) -> Nested:
        start, parts = self._position, list(self._parts("()"))
        while self._take(r"\("):
            parts += [self._parenthesised(), *self._parts("()")]
        self._expect(r"\)", start)
        return Nested(tuple(parts))
