"""The compiled interpreter against a plain walk of the tree, and its faults and measures on worked cases."""

import operator
from collections import Counter

import numpy as np
import pytest

from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.base.seeds import Rng
from benchfck.compiler.population import random_program
from benchfck.ir import measures, nodes
from benchfck.ir.checker import load_program
from benchfck.ir.evaluation import Unfinished
from benchfck.ir.faults import Fault, outputs_with, prints
from benchfck.ir.flat import flatten
from benchfck.ir.interpreter import interpret
from benchfck.ir.trace import trace

OPERATORS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "and": operator.and_, "or": operator.or_},
    **{"//": lambda a, b: a // b if b else 0, "%": lambda a, b: a % b if b else a},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge},
}


class Walk:
    """`units` gets each unit's statement and value."""

    def __init__(self, program, data):
        self.program, self.units = program, []
        self.parameters = {p.name: p.value for p in program.parameters}
        self.block(
            program.body, self.parameters | dict(zip((b.name for b in program.inputs), data, strict=True))
        )

    def unit(self, statement, expression, names):
        value = self.value(expression, names)
        self.units.append((statement, value))
        return value

    def block(self, block, names):
        for s in block:
            match s:
                case nodes.Let() | nodes.Assign():
                    names[s.name] = self.unit(s, s.value, names)
                case nodes.Array():
                    names[s.name] = list(s.values)
                case nodes.Store():
                    index = self.value(s.index, names) % len(names[s.name])
                    names[s.name][index] = self.unit(s, s.value, names)
                case nodes.Output():
                    self.unit(s, s.value, names)
                case nodes.If():
                    self.block(s.then if self.unit(s, s.condition, names) else s.otherwise, names)
                case nodes.While():
                    while self.unit(s, s.condition, names):
                        self.block(s.body, names)

    def value(self, e, names):
        match e:
            case nodes.Constant():
                return e.value
            case nodes.Name():
                return names[e.name]
            case nodes.Element():
                return names[e.name][self.value(e.index, names) % len(names[e.name])]
            case nodes.Unary():
                return ((e.operator == "not") - self.value(e.operand, names)) % 256
            case nodes.Binary():
                return OPERATORS[e.operator](self.value(e.left, names), self.value(e.right, names)) % 256
        values = [self.value(argument, names) for argument in e.arguments]
        if e.name == "u8":
            return values[0]
        procedure = next(p for p in self.program.procedures if p.name == e.name)
        own = self.parameters | dict(zip((a.name for a in procedure.arguments), values, strict=True))
        self.block(procedure.body, own)
        return self.value(procedure.result, own)


def flat(text):
    return flatten(load_program(Source(text)))


def test_random_programs_run_as_a_walk_of_their_tree_does():
    for index in range(300):
        program, rng = random_program("walk", index), Rng(index)
        columns = np.array([rng.sample(256, 3) for _ in program.inputs], np.uint8).reshape(-1, 3)
        flattened = flatten(program)
        found = interpret(flattened, columns, detailed=True)
        for lane, data in enumerate(columns.T.tolist()):
            units, run = Walk(program, data).units, trace(flattened, data)
            printed = [(at, v) for at, (s, v) in enumerate(units, 1) if isinstance(s, nodes.Output)]
            assert [(unit.statement, unit.value) for unit in run.units()] == units
            assert found.work[lane] == run.work == len(units)
            assert list(zip(found.work_at[:, lane], found.printed.of(lane), strict=False)) == printed
            assert list(zip(run.work_at, run.output, strict=True)) == printed
            ran = Counter(id(s) for s, _ in units)
            held = Counter(id(s) for s, v in units if v and isinstance(s, nodes.If | nodes.While))
            assert found.ran[:, lane].tolist() == [ran[id(s)] for s in flattened.statements]
            assert found.held[:, lane].tolist() == [held[id(s)] for s in flattened.statements]


def test_a_trace_names_what_each_unit_sets():
    units = list(trace(flat("input x; array m = [5, 6]; m[x] = 9; x = m[0]; output x"), [3]).units())
    assert [unit.target for unit in units] == ["m[1]", "x", None]
    assert units[0].variables == {"x": 3, "m[0]": 5, "m[1]": 9}
    assert units[1].variables == {"x": 5, "m[0]": 5, "m[1]": 9}


def test_work_of_exactly_the_limit_is_within_it():
    program = flat("input x; while x != 0 { x -= 1 }")
    assert interpret(program, domain(1), max_work=511).work.max() == trace(program, [255], max_work=511).work
    for run in (
        lambda: interpret(program, domain(1), max_work=510),
        lambda: trace(program, [255], max_work=510),
    ):
        with pytest.raises(Unfinished):
            run()


def test_many_numbers_are_all_kept():
    program = flat("input x; while x != 0 { output x; x -= 1 }")
    assert (
        interpret(program, domain(1)).printed.of(200) == trace(program, [200]).output == [*range(200, 0, -1)]
    )


NESTED = """
input x
let i = 2                     # statement 0
while i != 0 {                # 1
    let j = 3                 # 2
    while j != 0 {            # 3
        x += 50               # 4
        j -= 1                # 5
    }
    if x < 100 { output 0 } else { output x }   # 6, 7, 8
    i -= 1                    # 9
}"""


def test_each_fault_on_a_worked_case():
    cases = {
        Fault.stop(10_000): [151, 0],
        Fault.skip(4): [0, 0],
        Fault.skip(6): [],
        Fault.skip(9): None,
        Fault.slip(0, "x", 60): [211, 105],
        Fault.slip(15, "x", 60): [151, 105],
        Fault.wrong_branch(13): [0, 0],
        Fault.wrong_branch(4): [151, 0],  # not a test
        Fault.wrong_branch(1): [],
        Fault.extra_trip(3, at=0): [201, 0],
        Fault.extra_trip(3): [201, 145],
        Fault.extra_trip(1): [151, 0, 195],
        Fault.missed_trip(3, at=0): [101, 251],
        Fault.missed_trip(3, at=15): [151, 251],
        Fault.missed_trip(3): [101, 201],
        Fault.missed_trip(1): [151],
        Fault.no_wrap(): [151, 301],
        Fault.loops_once(): [0],
        Fault.stop(14): [],
        Fault.stop(15): [151],
    }
    program, faults = flat(NESTED), list(cases)
    assert dict(zip(faults, outputs_with(program, [1], faults, 5000), strict=True)) == cases
    for output in ([151, 0], [151], [], [101, 201]):
        assert prints(program, [1], faults, output, 5000).tolist() == [o == output for o in cases.values()]


def test_idle_statements_are_those_that_change_nothing():
    run = trace(flat("input x; let y = 1; y = 2; x += 0; if x < 9 { x += y } else { x = 0 }; output x"), [1])
    assert measures.idle_statements(run) == [0, 2, 5]
    assert measures.branch_shares(run) == {3: 1.0}


@pytest.mark.parametrize(
    ("text", "memory"),
    [
        ("input x; output x", 1),
        ("input x; let y = x; let z = y + 1; output x; z += y; if z < 3 { z = 0 }", 1),
        ("input x; let y = 5; let i = 3; while i != 0 { x += y; i -= 1 }; output x", 2),
        ("input x; array m = [1, 2, 3, 4]; m[0] = 9; output m[x] + m[0] + m[1]", 4),
        ("input x; array m = [1, 2, 3, 4]; output m[0] + m[1]", 2),
    ],
)
def test_memory_counts_live_data(text, memory):
    assert measures.memory(trace(flat(text), [2]), {"i"}) == memory


@pytest.mark.parametrize(("step", "low", "high"), [("x * 3 + 1", 1, 1), ("x * 2 + 1", 0.01, 0.2)])
def test_slips_fade_in_a_loop_that_forgets(step, low, high):
    run = trace(flat(f"input x; let i = 100; while i != 0 {{ x = {step}; i -= 1 }}; output x"), [7])
    assert low <= measures.slip_share(run, {"i"}, Rng(0)) <= high


@pytest.mark.parametrize(("step", "work"), [("x += 64", 13), ("x += 1", None), ("m[i] += 128", 13)])
def test_a_return_to_an_earlier_state_is_found(step, work):
    run = trace(flat(f"input x; array m[2]; let i = 100; while i != 0 {{ {step}; i -= 1 }}; output x"), [7])
    assert measures.first_repeat(run, {"i"}) == work
    assert measures.first_repeat(run) is None
