import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from outsider import run_brainfuck

from benchfck.base.domain import domain
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.toolchain.machine import lanes, stepper
from benchfck.toolchain.machine import loop_tables as tables
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.lanes import run_plan
from benchfck.toolchain.machine.program import Malformed, Outcome, Status, arithmetic_runs
from benchfck.toolchain.machine.variants import End, Variants

runs = st.builds(str.__mul__, st.sampled_from("+-"), st.sampled_from([1, 1, 1, 2, 3, 5, 128, 256]))
leaves = runs | runs | st.sampled_from(",.")


def _programs(pieces):
    def grow(inner):
        block = st.lists(inner, max_size=4).map("".join)
        away = st.builds(lambda body, n: ">" * n + body + "<" * n, block, st.integers(1, 3))
        counting = st.builds("[{}{}]".format, runs, away)
        return away | counting | block.map("[{}]".format)

    return st.lists(st.recursive(pieces, grow, max_leaves=12), max_size=6).map(lambda p: "," + "".join(p))


steady, roaming = _programs(leaves), _programs(leaves | st.sampled_from("<>"))
inputs = st.lists(st.tuples(st.integers(0, 255), st.integers(0, 255)), min_size=1, max_size=6)
caps = st.integers(0, 60) | st.just(20_000)


def assert_lanes_match_the_stepper(program, columns, cap):
    plan = plan_program(program)
    if plan is None:  # lanes take no program whose pointer roams
        return
    found = run_plan(plan, columns, cap)
    for lane, column in enumerate(columns.T):
        expected = stepper.run(program, column.tobytes(), cap)
        assert found.halted[lane] == (expected.status == Status.HALTED)
        if found.halted[lane]:
            assert found.output[: found.written[lane], lane].tobytes() == expected.output
            assert found.steps[lane] == expected.steps
            assert found.tape[:, lane].tobytes().rstrip(b"\0") == expected.cells


@pytest.mark.parametrize(
    ("program", "data", "expected"),
    [
        ("", b"", Outcome(Status.HALTED, b"", 0, 0, b"")),
        ("-.+.", b"", Outcome(Status.HALTED, b"\xff\0", 4, 0, b"")),
        (",>+,", b"\7", Outcome(Status.HALTED, b"", 4, 1, b"\7")),
        ("[+++].", b"", Outcome(Status.HALTED, b"\0", 2, 0, b"")),
        ("++[-]", b"", Outcome(Status.HALTED, b"", 7, 0, b"")),
        (",[->>+++<<]>>.", b"\2", Outcome(Status.HALTED, b"\6", 23, 2, b"\0\0\6")),
        ("+.<", b"", Outcome(Status.LEFT_TAPE, b"\1", 2, 0, b"\1")),
        (">" * 29_999, b"", Outcome(Status.HALTED, b"", 29_999, 29_999, b"")),
        (">" * 30_000, b"", Outcome(Status.LEFT_TAPE, b"", 29_999, 29_999, b"")),
        ("+[]", b"", Outcome(Status.OVER_STEP_CAP, b"", 8_000_000, 0, b"\1")),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_fixed_runs(program, data, expected):
    assert stepper.run(program, data) == expected
    assert_lanes_match_the_stepper(program, np.frombuffer(data, np.uint8).reshape(-1, 1), 8_000_000)


def test_a_run_of_exactly_the_cap_is_within_it():
    assert [stepper.run("++[-]", b"", cap).status for cap in (6, 7)] == [Status.OVER_STEP_CAP, Status.HALTED]
    assert [run_plan(plan_program("++[-]"), domain(0), cap).halted[0] for cap in (6, 7)] == [False, True]


@pytest.mark.parametrize(("program", "index"), [("+]", 1), ("[[]", 0), ("[]][", 2)])
def test_unmatched_brackets_are_placed(program, index):
    with pytest.raises(Malformed) as error:
        stepper.run(program, b"")
    assert error.value.index == index


@given(roaming, st.binary(max_size=2), caps)
def test_the_stepper_matches_an_independent_interpreter(program, data, cap):
    found, other = stepper.run(program, data, cap), run_brainfuck(program, data, cap)
    status = {"halted": Status.HALTED, "paused": Status.OVER_STEP_CAP, "off the tape": Status.LEFT_TAPE}
    cells = bytes(other.tape).rstrip(b"\0")
    assert found == Outcome(status[other.end], bytes(other.output), other.steps, other.pointer, cells)


@settings(max_examples=300)
@given(steady | roaming, inputs, caps)
@example(",[.-]", [(200, 0), (3, 0)], 20_000)
def test_the_tuned_path_matches_the_stepper(program, pairs, cap):
    assert_lanes_match_the_stepper(program, np.array(pairs, np.uint8).T, cap)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_programs(runs), inputs)
@example(",>,<[->[[->+<]>>+<<]>[-<+>]<-<]", [(200, 7), (3, 90)])
def test_tables_change_nothing(monkeypatch, body, pairs):
    monkeypatch.setattr(tables, "_TRIPS_BEFORE", {1: 0, 2: 0})
    # The body runs 9 times on changing cells, so that tables are made, used, and found not to fit.
    program = (
        ",>>,<<" + ">" * 20 + "+++++++++[-" + "<" * 20 + "+++" + body.replace(",", "") + "." + ">" * 20 + "]"
    )
    assert_lanes_match_the_stepper(program, np.array(pairs, np.uint8).T, 300_000)


def test_a_table_stands_in_for_trips_and_counts_their_steps(monkeypatch):
    less = "[->[[->+<]>>+<<]>[-<+>]<-<]"
    program = ",>,>>>-[-<<<<" + less + ">>>[-<<+>>]<<[->+<<+++>]>[-<+>]<+<+>>>>]<<<."
    columns = np.array([range(256), range(255, -1, -1)], np.uint8)
    monkeypatch.setattr(lanes, "MAX_TRIPS", 80_000)
    found = run_plan(plan_program(program), columns, 10**9)
    for lane in (0, 77, 255):
        expected = stepper.run(program, columns[:, lane].tobytes(), 10**9)
        assert (found.output[:, lane].tobytes(), found.steps[lane]) == (expected.output, expected.steps)
    monkeypatch.setattr(tables, "_TRIPS_BEFORE", {1: 10**9, 2: 10**9})
    assert not run_plan(plan_program(program), columns, 10**9).halted.any()


def test_lanes_cover_two_inputs():
    found = run_plan(plan_program(",>,[-<+++>]<."), domain(2))
    x, y = domain(2).astype(int)
    assert (found.output[0] == (x + 3 * y) % 256).all()
    assert (found.steps == 6 + 7 * y).all()


@settings(max_examples=300)
@given(steady, st.binary(max_size=2), st.data())
def test_a_changed_op_runs_as_the_edited_program(program, data, draw):
    program += "+."
    start, end = draw.draw(st.sampled_from(arithmetic_runs(program).tolist()))
    new = draw.draw(st.sampled_from("+-,." if end - start == 1 else "+-")) * (end - start)
    variants, edited = (
        Variants(plan_program(program), list(data), 20_000),
        program[:start] + new + program[end:],
    )
    before = variants.unchanged(20_000)
    found, expected = (
        variants.changed(start, new, 20_000, find_cycles=True),
        stepper.run(edited, data, 20_000),
    )
    assert (found.end == End.HALTED) == (expected.status == Status.HALTED)
    if found.end == End.HALTED:
        assert (found.output, found.steps) == (expected.output, expected.steps)
    if found.end == End.CYCLE:
        assert stepper.repeats_forever(edited, data, found.steps, found.period)
    assert variants.unchanged(20_000) == before


@pytest.mark.parametrize(
    ("program", "start", "period", "holds"),
    [("+[++]", 2, 384, True), ("+[++]", 2, 383, False), ("+[]", 2, 0, False), ("+", 5, 5, False)],
)
def test_a_proof_of_never_halting_is_checked(program, start, period, holds):
    assert stepper.repeats_forever(program, b"", start, period) == holds


@pytest.mark.skipif(not shutil.which("beef"), reason="Debian's beef is not installed")
def test_beef_agrees_with_the_keys(quick_suite, tmp_path):
    for item in FrozenSuite(quick_suite).items():
        # beef takes the byte 255 for the end of the input, and writes bytes whole only to a file.
        for value in {min(item.input[0], 254), 0}:
            (tmp_path / "p.b").write_text(item.programs["E0"])
            subprocess.run(["beef", "-o", "out", "p.b"], input=bytes([value]), cwd=tmp_path, check=True)
            assert (tmp_path / "out").read_bytes() == bytes.fromhex(item.drawn.table)[value : value + 1]
