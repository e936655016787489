"""Errors are planted by changing the prompt's own text, and must come out as their kind."""

import json
import random
import re
from collections import Counter

import pytest
from outsider import run_brainfuck, run_python
from planted_runs import planted_run, summary_of

from benchfck import run_suite
from benchfck.api.write_report import kinds_of_mistakes
from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.tasks.suite.frozen_suite import FrozenSuite


def with_trips(text, change):
    return re.sub(r"(?<=j = )\d+$", lambda trips: str(int(trips[0]) + change), text, flags=re.M)


def with_one_wrong_branch(text):
    """The third test goes the other way."""
    return "t = [0]\n" + re.sub(r"( +)if (.*):", r"\1t[0] += 1\n\1if (\2) != (t[0] == 3):", text, count=1)


PLANTS = {
    "no_wrap": lambda text, data: run_python(text.replace(" % 256", ""), data),
    "extra_trip": lambda text, data: run_python(with_trips(text, 1), data),
    "missed_trip": lambda text, data: run_python(with_trips(text, -1), data),
    "wrong_branch": lambda text, data: run_python(with_one_wrong_branch(text), data),
    "stopped_early": lambda text, data: run_python(text, data)[:-2],
    "unexplained": lambda text, data: [
        *run_python(text, data)[:-1],
        random.Random(text + str(data)).randrange(256),
    ],
}


@pytest.mark.parametrize("kind", PLANTS)
def test_a_planted_error_in_t4(ladder, tmp_path, kind):
    def reply(task, key, repeat):
        if task.encoding != "python" or task.tier not in ((4, 5) if kind == "no_wrap" else (7, 8)):
            return None
        return json.dumps({"output": PLANTS[kind](task.variables["program"], task.variables["input"])})

    run = planted_run(FrozenSuite(ladder), tmp_path / "run", reply)
    kinds = Counter(kinds_of_mistakes(StoredRun(run)).values())
    assert kinds[kind] >= 0.9 * kinds.total() >= 10, kinds
    rows = summary_of(run, kinds_of_mistakes)["mistakes"]
    counts = {
        row["parser"]: row["count"]
        for row in rows
        if row["label"] == kind.replace("unexplained", "other_slip")
    }
    assert counts == {"strict_exact": kinds[kind], "permissive_extract": kinds[kind]}


def test_e1_read_as_brainfuck(quick_suite, tmp_path):
    def reply(task, key, repeat):
        text = task.variables["program"][: task.step]
        if task.encoding != "E1" or not task.step or {*text} & {*"[]"}:
            return None
        state = run_brainfuck(text, task.variables["input"], task.step)
        cells = state.tape[: task.variables["cells"]]
        return None if state.end == "off the tape" else json.dumps({"pointer": state.pointer, "cells": cells})

    kinds = kinds_of_mistakes(StoredRun(planted_run(FrozenSuite(quick_suite), tmp_path / "run", reply)))
    assert {*kinds.values()} == {"usual_meanings"}


@pytest.mark.parametrize(
    ("control", "kind"), [("pointer-off-by-one", "pointer_off_by_one"), ("no-wrap", "no_wrap")]
)
def test_a_flawed_machine_in_t1(quick_suite, tmp_path, control, kind):
    run_suite(quick_suite, tmp_path / "run", control=control, family="T1", encoding="E0")
    assert {*kinds_of_mistakes(StoredRun(tmp_path / "run")).values()} == {kind}
