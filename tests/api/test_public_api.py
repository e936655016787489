import itertools
import json
import pickle
import subprocess
import sys

import pytest
from outsider import run_shown

import benchfck
from benchfck import CheckFailed, InputError, Suite, TaskStream, execute, lower, reward


@pytest.fixture(scope="module")
def tasks(quick_suite):
    return list(Suite(quick_suite))


def test_each_public_name_is_what_it_says_and_no_other_is_offered():
    """test_released_interface.py checks their arguments."""
    assert [getattr(benchfck, name).__name__ for name in benchfck.__all__] == benchfck.__all__
    assert issubclass(InputError, benchfck.BenchfckError) and issubclass(CheckFailed, benchfck.BenchfckError)
    assert not hasattr(benchfck, "score_reply")


def test_scoring_does_not_load_the_compiler():
    code = "import sys; from benchfck import Suite, reward; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_suite_gives_tasks_that_score(quick_suite, tasks):
    assert len(Suite(quick_suite)) == len(tasks) == 336
    assert all(task.score(task.answer).correct for task in tasks)
    wordy = f"So the answer is:\n```json\n{tasks[0].answer}\n```"
    assert tasks[0].score(wordy).outcome == "unparsed"
    assert tasks[0].score(wordy, "permissive_extract").correct
    assert tasks[0].score(tasks[1].answer).outcome == "wrong"


def test_lower_and_execute():
    text = lower("input x\noutput x * x", "E1", seed="any")
    assert execute(text, b"\x0f", encoding="E1", seed="any").output == b"\xe1"
    with pytest.raises(CheckFailed, match="step cap"):
        execute("+[]", step_cap=100)
    with pytest.raises(InputError, match="1:8"):
        lower("output y", "E0")


def test_reward_as_grpo_calls_it(tasks):
    rows = [task.row(chat=True) for task in tasks[:5]]
    completions = [
        tasks[0].answer,
        [{"role": "assistant", "content": f"<think>hm</think>It is {tasks[1].answer}"}],
        [{"role": "assistant", "content": tasks[2].answer}, {"role": "assistant", "content": "no idea"}],
        [{"role": "assistant", "content": [{"type": "text", "text": tasks[3].answer}]}],
        [{"role": "assistant", "tool_calls": []}],
    ]
    columns = {name: [row[name] for row in json.loads(json.dumps(rows))] for name in rows[0]}
    given = {"prompts": columns.pop("prompt"), "completion_ids": [[1]] * 5, "trainer_state": None, **columns}
    assert reward(completions=completions, **given) == [1.0, 1.0, 0.0, 1.0, 0.0]
    with pytest.raises(InputError, match="`key` column"):
        reward(prompts=["p"], completions=["c"])


def test_a_stream_is_indexable_endless_and_the_same_everywhere():
    stream = TaskStream(seed=1)
    first = list(itertools.islice(stream, 24))
    assert [stream[index] for index in (5, 0)] == [first[5], first[0]]
    assert pickle.loads(pickle.dumps(stream))[7] == first[7] != TaskStream(seed=2)[7]
    assert len({task.item_id[-8:] for task in [*first, stream[10**15]]}) == 25
    assert {task.family for task in first} == {"T1", "T2", "T3"}
    assert all(task.score(task.answer).correct for task in first)


def test_difficulty_lengthens_programs_and_probes():
    found = []
    for difficulty in (1, 5, 10):
        task = TaskStream(seed=0, difficulty=difficulty, families=["T1"], encodings=["E2"])[3]
        program, rest = task.prompt.split("```\n")[1:]
        data, step = (
            json.loads(rest.split("Input bytes: ")[1].split("\n")[0]),
            int(rest.split("exactly ")[1].split()[0]),
        )
        state, key = run_shown("E2", task.prompt, program.strip(), data, step), json.loads(task.answer)
        assert key == {"pointer": state.pointer, "cells": state.tape[: len(key["cells"])]}
        found.append((len(program), step))
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in itertools.pairwise(found))


@pytest.mark.parametrize(
    "settings", [{"difficulty": 11}, {"families": ["T4"]}, {"encodings": ["E9"]}, {"seed": -1}]
)
def test_a_stream_refuses_bad_arguments(settings):
    with pytest.raises(InputError):
        TaskStream(**{"seed": 0} | settings)
