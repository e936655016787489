"""Worked solutions, each line checked against an interpreter that knows only the prompt."""

import json
import re

import pytest
from outsider import run_python
from suite_files import keyed_tasks, records
from training.trace_readers import blocks_of, check_tape_solution, input_of

from benchfck import InputError, Suite, TaskStream, compile_suite, execute, lower
from benchfck.addons.checking import verify_folder
from benchfck.api.one_program import load_codec
from benchfck.base.errors import Source
from benchfck.tasks.generate.traces.source_trace import source_trace
from benchfck.tasks.generate.traces.tape_trace import TapeTrace
from benchfck.toolchain.encodings.legend import legend


def check_python_solution(text, data, solution):
    *lines, answer = solution.split("\n")
    rows, seen = text.split("\n"), []
    output = run_python(text, data, lambda row, names, out: seen.append((row, dict(names), list(out))))
    assert len(lines) == len(seen) - 1
    for line, (row, _, _), (next_row, after, printed) in zip(lines, seen, seen[1:], strict=False):
        passage, effect = line.rsplit(" | ", 1)
        assert passage == rows[row - 1].strip()
        if passage.startswith(("if", "while")):
            assert effect == ("yes" if next_row == row + 1 else "no")
        elif passage.startswith("write"):
            assert effect == f"print {printed[-1]}"
        else:
            assert effect == f"{passage.split()[0]}={after[passage.split()[0]]}"
    assert json.loads(answer) == {"output": output}


def test_every_line_of_t4(ladder):
    tasks = [task for task in Suite(ladder) if task.tier <= 5 or task.encoding == "python"]
    for task in tasks[::3]:
        if task.encoding == "python":
            check_python_solution(*blocks_of(task.prompt), input_of(task.prompt), task.solution)
            assert task.solution.count("\n") == task.work + 1
        else:
            check_tape_solution(task.encoding, task.prompt, task.solution)
        assert task.solution
        assert task.score(task.solution, "permissive_extract").correct


@pytest.mark.slow
def test_every_line_of_t1_and_t3(grown):
    solved = [task for task in Suite(grown) if task.solution and task.family != "T4"]
    assert {task.family for task in solved} == {"T1", "T3"}
    for task in solved:
        check_tape_solution(task.encoding, task.prompt, task.solution)
        assert task.score(task.solution, "permissive_extract").correct


def test_a_solution_that_would_be_too_long_is_none():
    assert TaskStream("ladder", seed=1, difficulty=13, encodings=["python"])[0].solution is None


def test_worked_examples_are_sound_and_not_from_the_suite(slice_of):
    suite = slice_of("ladder", 4, 'templates = ["t4-examples"]\n[dials]\nwork = [4, 16]')
    programs = {text for item in records(suite, "private/items.jsonl") for text in item["programs"].values()}
    for task in keyed_tasks(suite)[::3]:
        assert len(task["variables"]["examples"]) == 2
        for example in task["variables"]["examples"]:
            text, data, solution = example["program"], example["input"], example["solution"]
            assert text not in programs
            assert solution in task["prompt"]
            if task["encoding"] == "python":
                check_python_solution(text, data, solution)
            else:
                legend = re.split("Example program", task["prompt"])[0]
                check_tape_solution(task["encoding"], f"{legend}```\n{text}\n```\nInput: {data}", solution)
    assert "derived again" in verify_folder(suite, None, lambda *_: None)[1]


def test_a_family_without_solutions_has_no_examples(build):
    own = '{ extends = "t2-plain", examples = 1, text = "{{ legend }}{{ program }}{{ examples }}" }'
    with pytest.raises(InputError, match="T2 has no worked solutions"):
        build(f"templates = [{own}]")


def test_a_tape_trace_folds_comparisons(write, tmp_path):
    ir = "input x; for i in range(5) { if x > 100 { x = x * 3 + i } else { x += 59 }; output x }"
    spec = 'seed = 1\nencodings = ["E0", "python"]\ntemplates = ["t4-plain"]\ncount = 2\n'
    suite = compile_suite(
        write("s.toml", f'{spec}constructors = [{{ name = "own", ir = "{ir}" }}]'), tmp_path / "s"
    )
    tape, python = ([task for task in suite if task.encoding == name] for name in ("E0", "python"))
    assert len(tape) == 2
    for own, other in zip(tape, python, strict=True):
        assert len(own.solution) <= 20 * len(other.solution)
        check_tape_solution("E0", own.prompt, own.solution)


def test_an_operation_is_one_line_even_if_it_makes_one_trip():
    program, codec = lower("input x; output x // 7", "E0"), load_codec("E0", 0)
    once, often = (TapeTrace(codec, program, [x]).lines() for x in (1, 100))
    assert len(once) == len(often)
    assert not any(line.endswith("enter") for line in once)


@pytest.mark.slow
@pytest.mark.parametrize("constructor", ["hanoi", "subset-sum", "stream-cipher"])
def test_recursion_and_arrays_have_a_trace_on_the_tape(write, constructor):
    spec = write(
        "s.toml",
        f'extends = "workloads"\nconstructors = ["{constructor}"]\nencodings = ["E0"]\ndials.work = [32]',
    )
    stream = TaskStream(spec, seed=1)
    for task in (stream[0], stream[4]):
        check_tape_solution("E0", task.prompt, task.solution)


def test_a_folded_loop_can_be_stopped_after_any_step():
    program = lower("input x; output u8(x < 3) + x // 2", "E0")
    codec, steps = load_codec("E0", 0), execute(program, b"\4").steps
    for stop in range(1, steps, 7):
        trace = TapeTrace(codec, program, [4])
        lines = trace.lines(stop)
        answer = json.dumps({"pointer": trace.machine.pointer, "cells": trace.machine.cells(8)})
        prompt = f"{legend(codec)}\n```\n{program}\n```\nInput: [4]\nexactly {stop} steps"
        check_tape_solution("E0", prompt, "\n".join([*lines, answer]))
    assert any(line.count("[") > 1 for line in lines)


def test_a_trace_shows_loops_calls_and_jumps():
    ir = """input x
    proc f(a: array, n) -> u8 { if n == 0 { return a[0] }; a[0] += n; return f(a, n - 1) }
    array m = [x % 9, 1]
    for i in range(3) { if i == 0 { continue }; output f(m, i); break }
    for j in range(1) { }"""
    text = lower(ir, "python")
    lines, output = source_trace(text, load_codec("python", 0).parse(Source(text)), [5])
    assert output == [6]
    assert lines == [
        "x = read() | x=5",
        "m = [x % 9, 1] | m=[5, 1]",
        "for i in range(3): | i=0",
        "if i == 0: | yes",
        "continue | next trip",
        "for i in range(3): | i=1",
        "if i == 0: | no",
        "def f(a, n): | call a=m n=1",
        "if n == 0: | no",
        "a[0] = a[0] + n | a[0]=6",
        "def f(a, n): | call a=m n=0",
        "if n == 0: | yes",
        "return a[0] | return 6",
        "return f(a, n - 1) | return 6",
        "write(f(m, i)) | print 6",
        "break | leave the loop",
        "for j in range(1): | j=0",
        "for j in range(1): | done",
    ]
