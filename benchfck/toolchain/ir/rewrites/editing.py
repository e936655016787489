"""What the rewrites share: new names, renaming, and changing each body of a program."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block, Declaration, Procedure, Program, Use

TRUE, FALSE = nodes.Constant(1, "bool"), nodes.Constant(0, "bool")


class FreshNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {"u8", *taken}
        self._next_number: dict[str, int] = {}

    @classmethod
    def beside(cls, program: Program) -> "FreshNames":
        return cls(node.name for node in nodes.nodes_in(program) if isinstance(node, nodes.Definition))

    def new(self, wish: str) -> str:
        """`wish` if it is free, and else that with a number."""
        name = wish
        while name in self._taken:
            number = self._next_number.get(wish, 2)
            name, self._next_number[wish] = f"{wish}{number}", number + 1
        self._taken.add(name)
        return name


def declared_in(tree: object) -> list[str]:
    return [node.name for node in nodes.nodes_in(tree) if isinstance(node, Declaration)]


def renamed(tree: nodes.Tree, names: Mapping[str, str]) -> nodes.Tree:
    def rename(node: nodes.Node) -> nodes.Node:
        if isinstance(node, Declaration | Use) and node.name in names:
            return replace(node, name=names[node.name])
        return node

    return nodes.transformed(tree, rename)


def with_whole(procedure: Procedure, whole: Block) -> Procedure:
    return nodes.new_procedure(procedure.name, procedure.arguments, procedure.type, whole)


def with_own_jumps(block: Block, instead: Callable[[nodes.Break | nodes.Continue], Block]) -> Block:
    """A loop's body, with other statements for each `break` and `continue` of that loop."""
    changed: list[nodes.Statement] = []
    for statement in block:
        if isinstance(statement, nodes.Break | nodes.Continue):
            changed += instead(statement)
        elif isinstance(statement, nodes.If):
            then = with_own_jumps(statement.then, instead)
            changed.append(nodes.If(statement.condition, then, with_own_jumps(statement.otherwise, instead)))
        else:
            changed.append(statement)
    return tuple(changed)


def step(name: str, operator: str) -> nodes.Assign:
    """`name += 1`, or `name -= 1`."""
    return nodes.Assign(name, nodes.Binary(operator, nodes.Name(name), nodes.Constant(1)))
