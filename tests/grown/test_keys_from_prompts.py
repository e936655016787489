"""Every key of a slice of each grown suite, from its prompts alone. Nothing here imports the package."""

import ast
import functools
import json
import re

import pytest
from outsider import brainfuck_function, brainfuck_shown, run_python, run_shown
from suite_files import keyed_tasks

compiled = functools.cache(brainfuck_function)


def blocks(task):
    return re.findall(r"^```\n(.*?)\n```$", task["prompt"], re.M | re.S)


def runner(task, text):
    if "The program is Python 3" in task["prompt"]:
        return functools.partial(run_python, text)
    return compiled(brainfuck_shown(task["encoding"], task["prompt"], text))


def input_in(task):
    return json.loads(re.search(r"Input bytes: (.*)", task["prompt"])[1])


def check_state(task):
    step, cells = map(int, re.search(r"exactly (\d+) steps.* first (\d+) cells", task["prompt"]).groups())
    state = run_shown(task["encoding"], task["prompt"], *blocks(task), input_in(task), step)
    assert json.loads(task["answer"]) == {"pointer": state.pointer, "cells": state.tape[:cells]}


def check_function(task):
    namespace, run = {}, runner(task, *blocks(task))
    exec(task["answer"], namespace)  # the suite's own key, never a model's reply
    assert [namespace["solve"]([x]) for x in range(256)] == [run([x]) for x in range(256)]


def check_edit(task):
    program, old, new = blocks(task)
    assert program.count(old) == 1
    assert json.loads(task["answer"]) == {"output": runner(task, program.replace(old, new))(input_in(task))}


def check_output(task):
    assert json.loads(task["answer"]) == {"output": runner(task, *blocks(task))(input_in(task))}


def check_input(task):
    """With two inputs, the search for others is along the key's own row and column."""
    run, count = runner(task, *blocks(task)), int(re.search(r"reads (\d) input", task["prompt"])[1])
    wanted = json.loads(re.search(r"exactly these bytes: (.*)", task["prompt"])[1])
    own = json.loads(task["answer"])["input"]
    assert own in task["inputs"] and len(own) == count
    assert all(run(data) == wanted for data in task["inputs"])
    assert len(task["inputs"]) <= 0.02 * 256**count
    if count == 1 or task["encoding"] == "E0":
        near = [[*own[:place], value, *own[place + 1 :]] for place in range(count) for value in range(256)]
        assert all(run(data) != wanted for data in near if data not in task["inputs"])


CHECKS = {"T1": check_state, "T2": check_function, "T3": check_edit, "T4": check_output, "T5": check_input}


def test_grown(grown):
    tasks = keyed_tasks(grown)
    assert {task["family"] for task in tasks} == {*CHECKS}
    assert {len(task["inputs"][0]) for task in tasks if task["family"] == "T5"} == {1, 2}
    for task in tasks:
        CHECKS[task["family"]](task)


@pytest.mark.parametrize(
    ("name", "dials"),
    [
        ("ladder", "work = [2, 4, 8, 16, 64, 256, 2048]"),
        ("ladder-size", "size = [8, 64, 1024]"),
        ("ladder-memory", "memory = [2, 16]"),
        ("ladder-held-out", "work = [16, 128]"),
    ],
)
def test_a_ladder(slice_of, name, dials):
    dial, values = dials.split()[0], json.loads(dials.partition("=")[2])
    tasks = keyed_tasks(slice_of(name, len(values), f"inputs_per_item = 1\n[dials]\n{dials}"))
    assert len(tasks) == 5 * len(values)
    for task in tasks:
        check_output(task)
        assert abs(task[dial] - values[task["tier"] - 1]) <= values[task["tier"] - 1] / 4


def test_work_and_size_are_what_cpython_counts(ladder):
    for task in (task for task in keyed_tasks(ladder) if task["encoding"] == "python"):
        (text,), lines = blocks(task), []
        run_python(text, input_in(task), lambda line, *_, lines=lines: line and lines.append(line))
        statements = sum(isinstance(node, ast.stmt) for node in ast.walk(ast.parse(text)))
        assert (task["work"], task["size"]) == (len(lines) - 1, statements - 1)  # less the read


@pytest.mark.optin
def test_the_whole_ladder(slice_of):
    for task in keyed_tasks(slice_of("ladder", 256)):
        if task["encoding"] == "python" or (task["question"] == 0 and task["work"] < 5000):
            check_output(task)
