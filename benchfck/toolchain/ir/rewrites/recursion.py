"""Recursion becomes a loop over numbered places, with an explicit stack.

A procedure is cut at each recursive call. The call saves the place to come back to and the variables that
are still wanted, sets the arguments, and goes to the callee's first place. An array argument is not saved:
a procedure gets other places for each way in which the outer call's arrays can be handed to it.
"""

from dataclasses import dataclass, replace

from benchfck.base.errors import InputError
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.call_order import has_call_of
from benchfck.toolchain.ir.calls import CallGraph, calls_in
from benchfck.toolchain.ir.flow import falls_through, jumps_out_of
from benchfck.toolchain.ir.nodes import Assign, Binary, Block, Constant, If, Name, Procedure, Statement
from benchfck.toolchain.ir.rewrites.editing import FreshNames, renamed, step, with_whole
from benchfck.toolchain.ir.rewrites.hoisting import Hoister
from benchfck.toolchain.ir.rewrites.stack import Stack, as_byte, from_byte, room_for

MAX_PLACES = 255
_DONE, _FIRST = 0, 1


def remove(program: nodes.Program) -> nodes.Program:
    """Each recursive procedure that is called from outside its group becomes a loop. The others go."""
    graph, room = CallGraph(program), room_for(program)
    entries = {call.name for call in calls_in(program.body)}
    for name, callees in graph.callees.items():
        entries.update(callee for callee in callees if callee not in graph.group_of[name])
    procedures = tuple(
        _Machine(program, graph, name, room).procedure() if name in graph.recursive else procedure
        for name, procedure in graph.procedures.items()
        if name in entries or name not in graph.recursive
    )
    return replace(program, procedures=procedures)


@dataclass(frozen=True)
class _Position:
    """What the statements being cut must know of those around them."""

    procedure: Procedure
    # Where to go after the block, and for a `break` and a `continue`.
    onward: Block
    on_break: Block = ()
    on_continue: Block = ()
    # The variables that exist, and the names that may be used after the block.
    known: tuple[str, ...] = ()
    wanted: frozenset[str] = frozenset()


class _Machine:
    def __init__(self, program: nodes.Program, graph: CallGraph, entry: str, room: int) -> None:
        self._graph, self._entry = graph, entry
        self._names = FreshNames(parameter.name for parameter in program.parameters)
        self._stack = Stack(graph, self._names, room)
        group = dict.fromkeys([entry, *graph.group_of[entry]])
        hoister = Hoister(graph, group, FreshNames.beside(program))
        self._members: dict[str, Procedure] = {}
        for name in group:
            procedure = with_whole(graph.procedures[name], hoister.block(graph.procedures[name].whole))
            self._members[name] = self._stack.adopted(procedure)
        self._place, self._returned = self._names.new("place"), self._names.new("returned")
        # What is done at each place, from _FIRST on.
        self._places: list[Block] = []
        # The first place of a procedure, by its name and the arrays that it has.
        self._starts: dict[tuple[str, ...], int] = {}
        self._uncut: list[tuple[int, Procedure]] = []
        self._leave: Block = ()

    def procedure(self) -> Procedure:
        entry = self._members[self._entry]
        self._start(entry, [argument.name for argument in entry.arguments if argument.type == "array"])
        is_outermost = Binary("==", Name(self._stack.depth), Constant(0))
        back = step(self._stack.depth, "-"), Assign(self._place, self._stack.top(self._place))
        self._leave = self._go(self._new_place((If(is_outermost, self._go(_DONE), back),)))
        while self._uncut:
            place, member = self._uncut.pop(0)
            known = tuple(argument.name for argument in member.arguments if argument.type != "array")
            self._places[place - _FIRST] = self._cut(
                member.whole, _Position(member, self._leave, known=known)
            )
        turns = tuple(
            If(Binary("==", Name(self._place), Constant(place)), block, ())
            for place, block in enumerate(self._places, _FIRST)
        )
        body: Block = (
            *self._stack.declarations({argument.name for argument in entry.arguments}),
            nodes.Let(self._place, None, Constant(_FIRST)),
            nodes.While(Binary("!=", Name(self._place), Constant(_DONE)), turns),
        )
        if any(member.type for member in self._members.values()):
            body = nodes.Let(self._returned, None, Constant(0)), *body
        result = from_byte(Name(self._returned), entry.type) if entry.type else None
        return replace(entry, body=body, result=result)

    def _new_place(self, block: Block = ()) -> int:
        if len(self._places) == MAX_PLACES:
            raise InputError(f"as a loop, '{self._entry}' passes the limit of {MAX_PLACES} places")
        self._places.append(block)
        return len(self._places) - 1 + _FIRST

    def _go(self, place: int) -> Block:
        return (Assign(self._place, Constant(place)),)

    def _start(self, member: Procedure, arrays: list[str]) -> int:
        key = member.name, *arrays
        if key not in self._starts:
            own = [argument.name for argument in member.arguments if argument.type == "array"]
            self._starts[key] = self._new_place()
            self._uncut.append((self._starts[key], renamed(member, dict(zip(own, arrays, strict=True)))))
        return self._starts[key]

    def _cut(self, block: Block, at: _Position) -> Block:
        """What to do now, ending with where to go next. All that must wait gets a place of its own."""
        now: list[Statement] = []
        for index, statement in enumerate(block):
            if has_call_of(self._members, statement) or any(jumps_out_of((statement,))):
                return *now, *self._cut_at(statement, block[index + 1 :], at)
            if isinstance(statement, nodes.Let | nodes.Array):
                now += self._stack.in_place_of(statement)
                at = replace(at, known=(*at.known, statement.name))
            else:
                now.append(statement)
        return *now, *at.onward

    def _cut_at(self, statement: Statement, rest: Block, at: _Position) -> Block:
        inside = replace(at, wanted=at.wanted.union(nodes.names_in(rest)))
        match statement:
            case nodes.Return(value):
                type = at.procedure.type
                keep = (Assign(self._returned, as_byte(value, type)),) if value and type else ()
                return *keep, *self._leave
            case nodes.Break():
                return at.on_break
            case nodes.Continue():
                return at.on_continue
            case nodes.Perform(call):
                return self._call(call, self._cut(rest, at), inside)
            case nodes.Let(name, _, nodes.Call() as call):
                result = from_byte(Name(self._returned), self._stack.types[name])
                return self._call(call, self._cut((nodes.Let(name, None, result), *rest), at), inside)
            case If(condition, then, ()) if not falls_through(then):
                return (If(condition, self._cut(then, at), self._cut(rest, at)),)
            case If(condition, then, otherwise):
                inside = replace(inside, onward=self._later(rest, at))
                return (If(condition, self._cut(then, inside), self._cut(otherwise, inside)),)
            case nodes.While(condition, body):
                head, done = self._new_place(), self._later(rest, at)
                wanted = inside.wanted.union(nodes.names_in(statement))
                inside = _Position(at.procedure, self._go(head), done, self._go(head), at.known, wanted)
                self._places[head - _FIRST] = (If(condition, self._cut(body, inside), done),)
                return self._go(head)
            case _:
                raise AssertionError(f"a recursive call should have been hoisted from {statement!r:.200}")

    def _later(self, rest: Block, at: _Position) -> Block:
        return self._go(self._new_place(self._cut(rest, at))) if rest else at.onward

    def _call(self, call: nodes.Call, afterwards: Block, at: _Position) -> Block:
        callee, saved = self._members[call.name], [name for name in at.known if name in at.wanted]
        resume = self._new_place((*self._stack.restore(saved), *afterwards))
        # Every argument is worked out before any is set, since one may read another.
        lets, sets = [], []
        for argument, value in zip(callee.arguments, call.arguments, strict=True):
            if argument.type != "array" and value != Name(argument.name):
                lets.append(nodes.Let(self._names.new(f"next_{argument.name}"), None, value))
                sets.append(Assign(argument.name, Name(lets[-1].name)))
        start = self._start(callee, [outer for _, outer in self._graph.arrays_passed(call)])
        save = *self._stack.save(saved), self._stack.put(self._place, Constant(resume))
        return *lets, *save, step(self._stack.depth, "+"), *sets, *self._go(start)
