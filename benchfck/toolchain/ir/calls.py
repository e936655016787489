"""Which procedures call which, and what follows from that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchfck.base.plain import lazy
from benchfck.toolchain.ir import nodes


def calls_in(tree: object) -> Iterator[nodes.Call]:
    """The calls of procedures, so not of `u8`."""
    return (node for node in nodes.nodes_in(tree) if isinstance(node, nodes.Call) and node.name != "u8")


class CallGraph:
    def __init__(self, program: nodes.Program) -> None:
        self._program = program
        self.procedures = {procedure.name: procedure for procedure in program.procedures}
        self.callees = {
            name: [call.name for call in calls_in(procedure) if call.name in self.procedures]
            for name, procedure in self.procedures.items()
        }
        # Procedures that can all reach each other form a group. A group comes after those that it calls.
        self.groups = _groups(self.callees)
        self.group_of = {name: group for group in self.groups for name in group}
        self.recursive = {
            name for name, group in self.group_of.items() if len(group) > 1 or name in self.callees[name]
        }

    @lazy
    def printing(self) -> set[str]:
        """The procedures that may output, themselves or through a call."""
        printing: set[str] = set()
        for group in self.groups:
            for name in group:
                statements = nodes.statements_in(self.procedures[name].body)
                prints = any(isinstance(statement, nodes.Output) for statement in statements)
                if prints or printing.intersection(self.callees[name]):
                    printing.update(group)
        return printing

    @lazy
    def acting(self) -> set[str]:
        """The procedures that may output or change an array of their caller's."""
        acting = set(self.printing)
        for group in self.groups:
            if any(self._changes_argument(self.procedures[name], acting) for name in group):
                acting.update(group)
        return acting

    def _changes_argument(self, procedure: nodes.Procedure, acting: set[str]) -> bool:
        changed = {each.name for each in nodes.statements_in(procedure.body) if isinstance(each, nodes.Store)}
        for call in calls_in(procedure):
            if call.name in acting:
                changed.update(array for _, array in self.arrays_passed(call))
        return any(argument.name in changed for argument in procedure.arguments)

    def arrays_passed(self, call: nodes.Call) -> list[tuple[str, str]]:
        """Each array of the call: its name in the procedure, and in the caller."""
        pairs = zip(self.procedures[call.name].arguments, call.arguments, strict=True)
        return [
            (argument.name, given.name)
            for argument, given in pairs
            if argument.type == "array" and isinstance(given, nodes.Name)
        ]

    @lazy
    def lengths(self) -> dict[tuple[str, str], set[int]]:
        """For a procedure and one of its array arguments, every length that it may be given."""
        lengths: dict[tuple[str, str], set[int]] = defaultdict(set)
        if not self.procedures:
            return lengths
        pending: list[tuple[tuple[str, str], int]] = []
        passed_on: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for caller, tree in [("", self._program.body), *self.procedures.items()]:
            # No name hides another, so a name means its latest declaration in the text.
            declared: dict[str, int] = {}
            for node in nodes.nodes_in(tree):
                if isinstance(node, nodes.NewArray):
                    declared[node.name] = len(node.values)
                elif isinstance(node, nodes.Call) and node.name != "u8":
                    for inner, outer in self.arrays_passed(node):
                        if outer in declared:
                            pending.append(((node.name, inner), declared[outer]))
                        else:
                            passed_on[caller, outer].append((node.name, inner))
        while pending:
            argument, length = pending.pop()
            if length not in lengths[argument]:
                lengths[argument].add(length)
                pending += [(further, length) for further in passed_on[argument]]
        return lengths


def _groups(callees: Mapping[str, Sequence[str]]) -> list[tuple[str, ...]]:
    """The strongly connected components, by Gabow's path-based search."""
    groups: list[tuple[str, ...]] = []
    path: list[str] = []
    # Where on the path each name stands, and where each group that is still open starts.
    place: dict[str, int] = {}
    starts: list[int] = []
    grouped: set[str] = set()
    pending = [(name, "enter") for name in reversed([*callees])]
    while pending:
        name, step = pending.pop()
        if step == "leave":
            if starts[-1] == place[name]:
                groups.append(tuple(path[starts.pop() :]))
                grouped.update(groups[-1])
                del path[place[name] :]
        elif name not in place:
            place[name] = len(path)
            starts.append(len(path))
            path.append(name)
            pending.append((name, "leave"))
            pending += [(callee, "enter") for callee in reversed(callees[name])]
        elif name not in grouped:
            while starts[-1] > place[name]:
                starts.pop()
    return groups
