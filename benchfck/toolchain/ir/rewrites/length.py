"""`len(m)` becomes a number. A procedure is copied for each set of lengths that its arrays are given."""

from dataclasses import replace

from benchfck.base.errors import InputError
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.nodes import Procedure, Program
from benchfck.toolchain.ir.rewrites.editing import FreshNames

MAX_COPIES = 64


def remove(program: Program) -> Program:
    return _Specialiser(program).program()


class _Specialiser:
    def __init__(self, program: Program) -> None:
        self._program, self._graph = program, CallGraph(program)
        self._names = FreshNames.beside(program)
        # For each procedure, the name of its copy for each tuple of lengths.
        self._copies: dict[str, dict[tuple[int, ...], str]] = {name: {} for name in self._graph.procedures}
        self._pending: list[tuple[str, str, dict[str, int]]] = []

    def program(self) -> Program:
        """A procedure that is never called has no lengths, and is dropped."""
        body = self._with_lengths(self._program.body, {})
        written: dict[str, Procedure] = {}
        while self._pending:
            name, copy, lengths = self._pending.pop()
            written[copy] = replace(self._with_lengths(self._graph.procedures[name], lengths), name=copy)
        procedures = tuple(written[copy] for copies in self._copies.values() for copy in copies.values())
        return replace(self._program, procedures=procedures, body=body)

    def _with_lengths(self, tree: nodes.Tree, lengths: dict[str, int]) -> nodes.Tree:
        def change(node: nodes.Node) -> nodes.Node:
            # No name hides another, so a name means its latest declaration in the text.
            if isinstance(node, nodes.NewArray):
                lengths[node.name] = len(node.values)
            if isinstance(node, nodes.ArrayOf):
                return nodes.new_array(node.name, node.values)
            if isinstance(node, nodes.Length):
                return nodes.Constant(lengths[node.name])
            if isinstance(node, nodes.Call) and node.name != "u8":
                given = {inner: lengths[outer] for inner, outer in self._graph.arrays_passed(node)}
                return replace(node, name=self._copy(node.name, given))
            return node

        return nodes.transformed(tree, change)

    def _copy(self, name: str, lengths: dict[str, int]) -> str:
        copies, key = self._copies[name], tuple(lengths.values())
        if key not in copies:
            if len(copies) == MAX_COPIES:
                raise InputError(f"'{name}' passes the limit of {MAX_COPIES} sets of array lengths")
            copies[key] = self._names.new(name) if copies else name
            self._pending.append((name, copies[key], lengths))
        return copies[key]
