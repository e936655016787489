"""What a program holds, found once for all the rewrites that ask."""

from benchfck.base.plain import lazy
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph


class Survey:
    def __init__(self, program: nodes.Program) -> None:
        self.program = program
        every = list(nodes.nodes_in(program))
        # A procedure's closing `return` is no node.
        self.kinds = set(map(type, every))
        self.operators = {node.operator for node in every if isinstance(node, nodes.Binary)}

    @lazy
    def graph(self) -> CallGraph:
        return CallGraph(self.program)
