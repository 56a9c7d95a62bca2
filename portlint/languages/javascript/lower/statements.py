"""Lowers control flow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from portlint.ir import nodes as ir
from portlint.ir.builder import PathState
from portlint.ir.graph import Conditionality
from portlint.ir.nodes import NodeId
from portlint.languages.javascript.lower.declarations import Declarations, prototype_methods
from portlint.languages.javascript.lower.scopes import block_names, hoisted_names
from portlint.languages.javascript.syntax import field, names_in, parts, text


class Statements(Declarations):
    def function_body(self, body: Node) -> None:
        if body.type not in ("statement_block", "program"):
            self._return(self.lower(body))
            return
        statements = parts(body)
        if self.source.data.find(b"var", body.start_byte, body.end_byte) >= 0:
            self.scopes.declare(hoisted_names(body))
        self.scopes.declare(block_names(statements))
        if body.type == "program":  # Imports are bound before anything runs.
            statements.sort(key=lambda each: each.type != "import_statement")
        self._run(statements)

    def _run(self, statements: Sequence[Node]) -> None:
        classes = prototype_methods(statements)
        absorbed = {statement for methods in classes.values() for statement in methods}
        for statement in statements:
            is_function = classes and statement.type == "function_declaration"
            if is_function and (name := text(field(statement, "name"))) in classes:
                self.constructor_function(statement, list(classes[name].values()))
            elif not (absorbed and statement in absorbed):
                self.lower(statement)

    def on_statement_block(self, node: Node) -> None:
        statements = parts(node)
        with self.scopes.block(block_names(statements)):
            self._run(statements)

    def on_expression_statement(self, node: Node) -> None:
        for part in parts(node):
            if part.type != "string":
                self.lower(part)

    def on_labeled_statement(self, node: Node) -> None:
        """A `break label` may come here from any point in the body."""
        graph = self.graph
        start, first_node = graph.snapshot(), len(graph.nodes)
        self.lower(field(node, "body"))
        graph.merge(start, [graph.any_state_since(start, first_node), graph.snapshot()])

    def on_if_statement(self, node: Node) -> None:
        graph, ends = self.graph, []
        start = graph.snapshot()
        branch: Node | None = node
        with graph.branching():
            while branch and branch.type == "if_statement":
                test = self.lower(field(branch, "condition"))
                tested = graph.snapshot()
                graph.assume(test, True)
                self.lower(field(branch, "consequence"))
                ends.append(graph.snapshot())
                graph.restore(tested)
                graph.assume(test, False)
                otherwise = branch.child_by_field_name("alternative")
                branch = parts(otherwise)[0] if otherwise else None
            if branch:
                self.lower(branch)
        graph.merge(start, [*ends, graph.snapshot()])

    def on_switch_statement(self, node: Node) -> None:
        graph, subject = self.graph, self.lower(field(node, "value"))
        cases = [(c, c.children_by_field_name("body")) for c in parts(field(node, "body"))]
        start = graph.snapshot()
        ends: list[PathState] = [] if any(c.type == "switch_default" for c, _ in cases) else [start]

        def leave_switch() -> None:
            ends.append(graph.snapshot())
            graph.end_path()

        names = block_names(statement for _, body in cases for statement in body)
        with self.scopes.block(names), self.jumping(self.jumps._replace(on_break=leave_switch)):
            for case, body in cases:
                graph.merge(start, [start, graph.snapshot()])  # The previous case may fall through.
                if value := case.child_by_field_name("value"):
                    self.operation("==", (subject, self.lower(value)), value)
                with graph.branching(Conditionality.BRANCH):
                    self._run([statement for statement in body if not statement.is_extra])
        graph.merge(start, [*ends, graph.snapshot()])

    def on_try_statement(self, node: Node) -> None:
        graph = self.graph
        start, first_node = graph.snapshot(), len(graph.nodes)
        handler = node.child_by_field_name("handler")
        is_caught = handler is not None and not _throws_or_exits(field(handler, "body"))
        with graph.branching(Conditionality.CAUGHT if is_caught else Conditionality.NONE):
            self.lower(field(node, "body"))
        tried = graph.snapshot()
        if handler:
            graph.restore(graph.any_state_since(start, first_node))
            error = handler.child_by_field_name("parameter")
            with (
                self.scopes.block(names_in(error) if error else ()),
                graph.branching(Conditionality.BRANCH),
            ):
                if error:
                    self.bind(error, self.opaque())
                self.lower(field(handler, "body"))
            graph.merge(start, [tried, graph.snapshot()])
        if finaliser := node.child_by_field_name("finalizer"):
            after, graph.body.guard = graph.body.guard, start.guard
            self.lower(field(finaliser, "body"))
            graph.body.guard = after

    # Loops

    @contextmanager
    def _loop(self) -> Iterator[None]:
        with self.graph.loop(), self.jumping(self.jumps._replace(on_break=None)):
            yield

    def on_for_in_statement(self, node: Node) -> None:
        """Iterating over an object gives its keys, so `in` and `of` are lowered alike."""
        target, source, keyword = (
            field(node, "left"),
            field(node, "right"),
            node.child_by_field_name("kind"),
        )
        element = self.add(ir.Element(self.lower(source), self.at(source)))
        names = names_in(target) if keyword and keyword.type != "var" else ()
        with self.scopes.block(names), self._loop():
            self.bind(target, element)
            self.lower(field(node, "body"))

    def on_for_statement(self, node: Node) -> None:
        first = node.children_by_field_name("initializer")
        with self.scopes.block(block_names(first)):
            self._fields(node, "initializer")
            with self._loop():
                self._fields(node, "condition", "body", "increment")

    def on_while_statement(self, node: Node) -> None:
        with self._loop():
            self._fields(node, "condition", "body")

    def on_do_statement(self, node: Node) -> None:
        with self._loop():
            self._fields(node, "body", "condition")

    def _fields(self, node: Node, *names: str) -> None:
        for name in names:
            self._run([child for child in node.children_by_field_name(name) if child.is_named])

    # Jumps

    def on_break_statement(self, node: Node) -> None:
        if node.child_by_field_name("label"):
            self._jump_to_label()
        else:
            (self.jumps.on_break or self.graph.break_or_continue)()

    def on_continue_statement(self, node: Node) -> None:
        if node.child_by_field_name("label"):
            self._jump_to_label()
        else:
            self.graph.break_or_continue()

    def _jump_to_label(self) -> None:
        """Any enclosing loop may be the labelled one. The code that is skipped still counts."""
        for loop in self.graph.body.loops:
            loop.exits.append(self.graph.snapshot())

    def on_return_statement(self, node: Node) -> None:
        values = [self.lower(part) for part in parts(node)]
        # Ignore a top-level `return`, so that the exports after it still count.
        if self.graph.body.kind != "top" or self.jumps.on_return:
            self._return(values[0] if values else self.constant(None))

    def _return(self, value: NodeId) -> None:
        (self.jumps.on_return or self.graph.return_)(value)

    def on_throw_statement(self, node: Node) -> None:
        # The `catch` is not followed, so treat the value as passed to an unknown function.
        self.call(self.opaque(), [self.lower(part) for part in parts(node)], node)
        self.graph.end_path()


def _throws_or_exits(block: Node) -> bool:
    """Whether it ends by throwing, or by ending the process."""
    return any(text(last).startswith(("throw", "process.exit")) for last in parts(block)[-1:])
