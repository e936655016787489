"""Every key of a suite, from its prompts alone. Nothing here imports the package."""

import functools
import json
import re

import pytest
from outsider import brainfuck_shown, function_table, run_shown
from suite_files import records

table_of = functools.cache(function_table)


@pytest.fixture(scope="module")
def tasks(quick_suite):
    answers = {key["task_id"]: key["answer"] for key in records(quick_suite, "private/keys.jsonl")}
    return [
        task | {"answer": answers[task["task_id"]]} for task in records(quick_suite, "public/tasks.jsonl")
    ]


def of_family(tasks, family, count):
    chosen = [task for task in tasks if task["family"] == family]
    assert len(chosen) == count
    for task in chosen:
        yield task, task["prompt"], re.findall(r"^```\n(.*?)\n```$", task["prompt"], re.M | re.S)


def input_in(prompt):
    return json.loads(re.search(r"Input bytes: (.*)", prompt)[1])


def test_state_keys(tasks):
    for task, prompt, (program,) in of_family(tasks, "T1", 16 * 3 * 4):
        step, cells = map(int, re.search(r"exactly (\d+) steps.* first (\d+) cells", prompt).groups())
        state = run_shown(task["encoding"], prompt, program, input_in(prompt), step)
        assert state.steps == step
        assert not any(state.tape[cells:])
        assert json.loads(task["answer"]) == {"pointer": state.pointer, "cells": state.tape[:cells]}


@pytest.mark.slow
def test_function_keys(tasks):
    for task, prompt, (program,) in of_family(tasks, "T2", 16 * 4 + 8 * 2):
        namespace = {}
        exec(task["answer"], namespace)  # the suite's own key, never a model's reply
        table = table_of(brainfuck_shown(task["encoding"], prompt, program))
        assert [namespace["solve"]([x]) for x in range(256)] == table


@pytest.mark.slow
def test_edit_keys(tasks):
    ends = set()
    for task, prompt, (program, old, new) in of_family(tasks, "T3", 16 * 4):
        assert 0 <= program.find(old) == program.rfind(old)
        edit, edited = task["variables"]["edit"], program.replace(old, new)
        assert (
            edited == program[: edit["offset"]] + edit["new"] + program[edit["offset"] + len(edit["old"]) :]
        )
        state = run_shown(task["encoding"], prompt, edited, input_in(prompt))
        assert json.loads(task["answer"]) == {"output": {"halted": state.output, "cycle": None}[state.end]}
        before = run_shown(task["encoding"], prompt, program, input_in(prompt))
        assert (before.end, before.output) != (state.end, state.output)
        ends.add(state.end)
    assert ends == {"halted", "cycle"}
