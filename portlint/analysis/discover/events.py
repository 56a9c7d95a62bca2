"""Makes what hooks receive. Discovery only hands those objects on; the API defines them."""

from typing import Protocol

from portlint.analysis.values.atoms import Arguments, Class, Invocation, Outside, Table
from portlint.analysis.values.frames import Frame
from portlint.ir.nodes import NodeId


class Events(Protocol):
    def call(self, call: Invocation, callee: Outside | None) -> object: ...

    def reference(self, node: NodeId, frame: Frame, thing: Outside) -> object: ...

    def literal(self, node: NodeId, frame: Frame) -> object: ...

    def mapping(self, node: NodeId, frame: Frame, table: Table) -> object: ...

    def binding(self, node: NodeId, frame: Frame) -> object: ...

    def of_class(self, cls: Class, arguments: Arguments | None) -> object: ...
