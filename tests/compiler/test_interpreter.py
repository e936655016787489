"""The compiled interpreter against a plain walk of the tree, and its faults and measures on worked cases."""

import numpy as np
import pytest
from constructs import CASES, EXAMPLE, example

from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.base.seeds import Rng
from benchfck.toolchain.compiler.population import random_program
from benchfck.toolchain.ir import measures, nodes
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.counters import loop_counters
from benchfck.toolchain.ir.evaluation import TooDeep, Unfinished
from benchfck.toolchain.ir.faults import Fault, outputs_with
from benchfck.toolchain.ir.flat import flatten
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.trace import trace
from benchfck.toolchain.ir.walker import walk


def flat(text):
    return flatten(load_program(Source(text)))


def test_random_programs_run_as_a_walk_of_their_tree_does():
    for index in range(300):
        program, rng = random_program("walk", index), Rng(index)
        columns = np.array([rng.sample(256, 3) for _ in program.inputs], np.uint8).reshape(-1, 3)
        flattened = flatten(program)
        found = interpret(flattened, columns)
        for lane, data in enumerate(columns.T.tolist()):
            walked, run = walk(program, data), trace(flattened, data)
            assert (run.output, run.work, run.work_at) == walked
            assert (found.printed.of(lane), found.work[lane]) == (walked.output, walked.work)
            prints = np.isin(run.statements, flattened.numbers_of(nodes.Output))
            assert run.values[prints].tolist() == walked.output


@pytest.mark.parametrize("name", CASES)
def test_each_construct_has_its_meaning_and_its_work(name):
    text, output, work = CASES[name]
    program = load_program(Source("input x\n" + text))
    run = trace(flatten(program), [5])
    assert (run.output, run.work) == (output, work)
    assert walk(program, [5]) == (output, work, run.work_at)
    assert load_program(Source(print_program(program))) == program


def test_a_program_with_every_construct_prints_what_python_does():
    program = load_program(Source(EXAMPLE))
    printed = interpret(program, domain(1)).printed
    assert [printed.of(x) for x in range(256)] == [example(x) for x in range(256)]
    assert all(walk(program, [x]).output == example(x) for x in range(256))


def test_recursion_past_the_limit_is_a_clear_error():
    program = load_program(Source("input x; proc f(n) { if true { if n > 1 { f(n - 1) } } }; f(x)"))
    for run in (
        lambda x: walk(program, [x]),
        lambda x: trace(flatten(program), [x]),
        lambda x: interpret(program, np.array([[x]], np.uint8)),
    ):
        run(64)
        with pytest.raises(TooDeep, match="deeper than the limit of 64 calls"):
            run(65)


def test_a_program_with_no_input_has_one_lane():
    program = flat("let a = 3; a += 4; output a")
    run = trace(program, [])
    assert interpret(program, domain(0)).printed.of(0) == run.output == [7]
    assert (measures.memory(run), measures.idle_statements(run)) == (1, [])
    assert measures.slip_share(run, Rng(0)) == 1
    assert measures.stays_within(program, domain(0), 7).tolist() == [True]


SUM = """
input x
proc add(a: array, n) -> u8 {
    if n == 0 { return 0 }        # statements 3, 4
    let here = a[n]               # 5
    return add(a, n - 1) + here
}
array m = [9, x, 2, 3]            # 0
for i in range(2) {               # 1
    output add(m, 3) + i          # 2
}"""


def test_faults_and_measures_reach_into_recursion():
    program = flat(SUM)
    run = trace(program, [1])
    assert run.output == [6, 7]
    assert loop_counters(program) == {"i"}
    assert measures.live_data(run, [6]) == [["m[1]", "m[2]", "m[3]", "add#1.here", "add#2.n", "add#2.here"]]
    assert measures.memory(run) == 7
    assert measures.idle_statements(run) == []
    assert measures.first_repeat(run) is None
    assert measures.stays_within(program, domain(1), 9).sum() == 4
    cases = {
        Fault.slip(6, "add#1.here", 10): [16, 7],
        Fault.skip(4): None,  # too deep
        Fault.loops_once(): [6],
        Fault.extra_trip(1): [6, 7, 8],
        Fault.missed_trip(1): [6],
    }
    assert dict(zip(cases, outputs_with(program, [1], list(cases)), strict=True)) == cases


def test_only_a_for_over_numbers_is_a_counter():
    program = flat(
        "input x; proc f(i) { for j in range(3) { output i } }\n"
        "for i in range(4) { for j in range(x) { f(j) }; for k in range(i) { } }"
    )
    assert loop_counters(program) == {"i", "k", "f.j"}


def test_a_jump_that_is_never_taken_is_not_covered():
    found = interpret(flat("input x; for i in range(3) { if x < i { break } }"), domain(1))
    assert found.covering.nonzero()[0].tolist() == [0, 1]


def test_a_trace_holds_the_value_of_each_unit():
    run = trace(flat("input x; array m = [5, 6]; m[x] = 9; x = m[0]; output x"), [3])
    assert run.values.tolist() == [9, 5, 5]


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
    assert measures.memory(trace(flat(text), [2])) == memory


@pytest.mark.parametrize(("step", "low", "high"), [("x * 3 + 1", 1, 1), ("x * 2 + 1", 0.01, 0.2)])
def test_slips_fade_in_a_loop_that_forgets(step, low, high):
    run = trace(flat(f"input x; let i = 100; while i != 0 {{ x = {step}; i -= 1 }}; output x"), [7])
    assert low <= measures.slip_share(run, Rng(0)) <= high


@pytest.mark.parametrize(("step", "work"), [("x += 64", 13), ("x += 1", None), ("m[i] += 128", 13)])
def test_a_return_to_an_earlier_state_is_found(step, work):
    run = trace(flat(f"input x; array m[2]; let i = 100; while i != 0 {{ {step}; i -= 1 }}; output x"), [7])
    assert measures.first_repeat(run) == work


def test_a_value_too_large_for_the_log_is_not_small():
    assert measures.stays_within(flat("input x; output x << 32"), domain(1), 99).sum() == 1  # only 0
