"""Lowers control flow."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import libcst as cst

from portlint.ir import nodes as ir
from portlint.ir.graph import Conditionality
from portlint.ir.nodes import NodeId
from portlint.languages.python.lower.assignments import Assignments
from portlint.languages.python.lower.expressions import identifier, last_name

_OTHER_ERRORS = frozenset(
    """AttributeError ConnectionError FileNotFoundError ImportError IndexError KeyboardInterrupt
    ModuleNotFoundError OSError TimeoutError TypeError ValueError""".split()  # noqa: SIM905
)


class Statements(Assignments):
    def block(self, statements: Sequence[cst.CSTNode]) -> None:
        tested_outside = self.tested_keys
        for statement in statements:
            lower = _LOWERINGS.get(type(statement).__name__, Statements.unknown)
            with self.graph.branching() if type(statement) is cst.If else nullcontext():
                lower(self, statement)
            self.tested_keys = tested_outside

    def _conditional_block(self, conditionality: Conditionality, block: cst.BaseSuite) -> None:
        with self.graph.branching(conditionality):
            self.block(block.body)

    def _line(self, node: cst.SimpleStatementLine) -> None:
        self.block(node.body)

    def _if(self, node: cst.If) -> None:
        graph, ends = self.graph, []
        start = graph.snapshot()
        branch: cst.If | cst.Else | None = node
        while isinstance(branch, cst.If):
            test = self.expression(branch.test)
            tested = graph.snapshot()
            graph.assume(test, True)
            with graph.when_true(test):
                self.block(branch.body.body)
            ends.append(graph.snapshot())
            graph.restore(tested)
            graph.assume(test, False)
            branch = branch.orelse
        if branch:
            self.block(branch.body.body)
        graph.merge(start, [*ends, graph.snapshot()])

    def _for(self, node: cst.For) -> None:
        element = self.add(ir.Element(self.expression(node.iter), self.at(node.iter)))
        with self.graph.loop():
            self.bind(node.target, element)
            self.block(node.body.body)
        self._optional(node.orelse)

    def _while(self, node: cst.While) -> None:
        with self.graph.loop():
            self.expression(node.test)
            tested = self.graph.snapshot()
            # The test may fail, and what it assigned outlives the loop.
            self.graph.break_or_continue()
            self.graph.restore(tested)
            self.block(node.body.body)
        self._optional(node.orelse)

    def _optional(self, node: cst.Else | None) -> None:
        if node:
            start = self.graph.snapshot()
            self._conditional_block(Conditionality.BRANCH, node.body)
            self.graph.merge(start, [start, self.graph.snapshot()])

    def _try(self, node: cst.Try | cst.TryStar) -> None:
        graph = self.graph
        start, first_node, jumps = graph.snapshot(), len(graph.nodes), graph.jumps()
        is_caught = any(map(_may_swallow_missing_key, node.handlers))
        self._conditional_block(
            Conditionality.CAUGHT if is_caught else Conditionality.NONE, node.body
        )
        failed = graph.any_state_since(start, first_node) if node.handlers else start
        if node.orelse:
            self._conditional_block(
                Conditionality.BRANCH if is_caught else Conditionality.NONE, node.orelse.body
            )
        ends = [graph.snapshot()]
        for handler in node.handlers:
            graph.restore(failed)
            if handler.name:
                self.bind(handler.name.name, self.add(ir.Opaque()))
            if handler.type and not isinstance(handler.type, cst.Name):
                self.expression(handler.type)
            self._conditional_block(Conditionality.BRANCH, handler.body)
            ends.append(graph.snapshot())
        graph.merge(start, ends)
        if node.finalbody:
            with graph.finally_block(graph.any_state_since(start, first_node), jumps):
                self.block(node.finalbody.body.body)

    def _with(self, node: cst.With) -> None:
        graph, is_caught = self.graph, any(_swallows_errors(item.item) for item in node.items)
        with graph.shadowing() as names:
            for item in node.items:
                manager = self.expression(item.item)
                if item.asname:
                    self.bind(item.asname.name, self.add(ir.Entered(manager, self.at(item.item))))
                self._rebind_in_context_manager(manager, names)
            start, first_node = graph.snapshot(), len(graph.nodes)
            self._conditional_block(
                Conditionality.CAUGHT if is_caught else Conditionality.NONE, node.body
            )
        if is_caught:
            graph.restore(graph.any_state_since(start, first_node))

    def _rebind_in_context_manager(self, manager: NodeId, names: dict[str, NodeId]) -> None:
        """Inside `with env.prefixed(...)`, `env` itself may mean something else."""
        nodes = self.graph.nodes
        call = nodes[manager]
        if isinstance(call, ir.Call) and isinstance(method := nodes[call.callee], ir.Attribute):
            name = self.graph.name_read_by(method.base)
            if name and not self.graph.is_receiver(method.base):
                names[name] = self.add(
                    ir.Changed(method.base, "in_context_manager", None, manager, call.span)
                )

    def _match(self, node: cst.Match) -> None:
        subject, graph = self.expression(node.subject), self.graph
        start = graph.snapshot()
        unmatched, ends = start, []
        for case in node.cases:
            graph.restore(unmatched)
            first_node = len(graph.nodes)
            self._pattern(case.pattern, subject)
            if case.guard:  # When it fails, the pattern's names stay bound.
                self.expression(case.guard)
                unmatched = graph.any_state_since(unmatched, first_node)
            elif isinstance(case.pattern, cst.MatchAs) and not case.pattern.pattern:
                unmatched = unmatched._replace(reachable=False)
            self._conditional_block(Conditionality.BRANCH, case.body)
            ends.append(graph.snapshot())
        graph.merge(start, [unmatched, *ends])

    def _pattern(self, node: cst.CSTNode, subject: NodeId) -> None:
        if isinstance(node, cst.MatchValue):
            self.add(
                ir.Operation("==", (subject, self.expression(node.value)), self.at(node.value))
            )
            return
        if isinstance(node, cst.MatchMappingElement):
            entry = ir.Item(subject, self.expression(node.key), self.at(node.key), True)
            self._pattern(node.pattern, self.add(entry))
            return
        if isinstance(node, cst.MatchKeywordElement):
            part = self.graph.attribute(subject, identifier(node.key), self.at(node.key))
            self._pattern(node.pattern, part)
            return
        capture = getattr(node, "name", None) or getattr(node, "rest", None)
        if isinstance(capture, cst.Name):
            self.bind(capture, subject if isinstance(node, cst.MatchAs) else self.add(ir.Opaque()))
        for child in node.children:
            if type(child).__name__.startswith("Match"):
                whole = isinstance(node, (cst.MatchAs, cst.MatchOr, cst.MatchOrElement))
                whole |= isinstance(child, (cst.MatchMappingElement, cst.MatchKeywordElement))
                self._pattern(child, subject if whole else self.add(ir.Opaque()))

    def _return(self, node: cst.Return) -> None:
        self.graph.return_(self.expression(node.value) if node.value else self.constant(None))

    def _raise(self, node: cst.Raise) -> None:
        if node.exc:
            self.expression(node.exc)
        if node.cause:
            self.expression(node.cause.item)
        self.graph.end_path()

    def _assert(self, node: cst.Assert) -> None:
        self.expression(node.test)
        if node.msg:
            self.expression(node.msg)

    def _break_or_continue(self, node: cst.Break | cst.Continue) -> None:
        self.graph.break_or_continue()

    def _global_or_nonlocal(self, node: cst.Global | cst.Nonlocal) -> None:
        for item in node.names:
            self.graph.declare_nonlocal(identifier(item.name))

    def _type_alias(self, node: cst.TypeAlias) -> None:
        self.bind(node.name, self.annotation(node.value))

    def _nothing(self, node: cst.Pass) -> None:
        pass


def _may_swallow_missing_key(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> bool:
    """Whether the handler may catch the error for a missing key, and then carry on.

    Libraries raise their own errors for a missing key, so any error type counts that is not in
    `_OTHER_ERRORS`.
    """
    caught = [each.value for each in getattr(handler.type, "elements", ())] or [handler.type]
    may_catch_it = any(not each or last_name(each) not in _OTHER_ERRORS for each in caught)
    return may_catch_it and not _raises_or_exits(handler.body.body[-1])


def _raises_or_exits(statement: cst.CSTNode) -> bool:
    if isinstance(statement, cst.SimpleStatementLine):
        return _raises_or_exits(statement.body[-1])
    if isinstance(statement, cst.Expr) and isinstance(statement.value, cst.Call):
        return last_name(statement.value.func) in ("exit", "_exit", "abort", "error", "die")
    return isinstance(statement, cst.Raise)


def _swallows_errors(manager: cst.BaseExpression) -> bool:
    return isinstance(manager, cst.Call) and last_name(manager.func) == "suppress"


_LOWERINGS: dict[str, Callable[[Statements, Any], object]] = {
    "SimpleStatementLine": Statements._line,
    "Expr": Statements.expression_statement,
    "Assign": Statements.assignment,
    "AnnAssign": Statements.annotated_assignment,
    "AugAssign": Statements.augmented_assignment,
    "Del": Statements.deletion,
    "Import": Statements.import_,
    "LazyImport": Statements.import_,
    "ImportFrom": Statements.import_from,
    "LazyImportFrom": Statements.import_from,
    "FunctionDef": Statements.function,
    "ClassDef": Statements.class_,
    "If": Statements._if,
    "For": Statements._for,
    "While": Statements._while,
    "Try": Statements._try,
    "TryStar": Statements._try,
    "With": Statements._with,
    "Match": Statements._match,
    "Return": Statements._return,
    "Raise": Statements._raise,
    "Assert": Statements._assert,
    "Break": Statements._break_or_continue,
    "Continue": Statements._break_or_continue,
    "Global": Statements._global_or_nonlocal,
    "Nonlocal": Statements._global_or_nonlocal,
    "TypeAlias": Statements._type_alias,
    "Pass": Statements._nothing,
}
