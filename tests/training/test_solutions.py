"""Worked solutions, each line checked against an interpreter that knows only the prompt."""

import json
import re

import pytest
from outsider import run_python
from suite_files import keyed_tasks, records
from training.trace_readers import blocks_of, check_tape_solution, input_of

from benchfck import InputError, Suite, TaskStream
from benchfck.api.checking import verify_folder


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
        elif task.solution:
            check_tape_solution(task.encoding, task.prompt, task.solution)
        assert task.solution or task.tier == 5
        assert not task.solution or task.score(task.solution, "permissive_extract").correct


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
