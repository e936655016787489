import json
import warnings
from collections import Counter
from pathlib import Path

import pytest
from question_files import build

from benchfck import InputError, Suite, TaskStream, compute_score, reward


def key_of(family, answer):
    return json.dumps({"task_id": "t", "family": family, "answer": json.dumps(answer)})


STATE = key_of("T1", {"pointer": 2, "cells": [6, 0, 3, 1, 40, 9, 77, 6]})
OUTPUT = key_of("T4", {"output": [17, 4, 250, 8]})
RIGHT = '{"output": [17, 4, 250, 8]}'


def earned(key, reply, **options):
    (score,) = reward(completions=[reply], key=[key], **options)
    if isinstance(reply, str):
        assert compute_score("benchfck", reply, key, {"index": 0}, **options) == score
    return score


@pytest.mark.parametrize(
    ("reply", "share"),
    [
        (RIGHT, 1),
        ('{"output": [17, 4, 251, 8]}', 0.5),
        ('{"output": [17]}', 0.25),
        ('{"output": [0, 4, 250, 8]}', 0),
        ('{"output": [17, 4, 250, 8, 1]}', 0.8),
        ('{"output": []}', 0),
        (json.dumps({"output": list(range(256))}), 0),
        (" ".join(f'{{"output": [{guess}]}}' for guess in range(256)), 0),
        ("17, 4, 250", 0),
    ],
    ids=range(9),
)
def test_partial_pays_for_the_right_prefix(reply, share):
    assert earned(OUTPUT, reply, partial=True) == share
    assert earned(OUTPUT, reply) == (share == 1)


@pytest.mark.parametrize(
    ("pointer", "cells", "share"),
    [
        (2, [6, 0, 3, 1, 40, 9, 77, 6], 1),
        (1, [6, 0, 3, 1, 40, 9, 77, 6], 0.75),
        (2, [6, 0, 3, 1, 40, 0, 0, 6], 0.5),
        (2, [6, 0, 0, 1, 0, 0, 0, 6], 0),
        (0, [0] * 8, 0),
        (2, [6, 0, 3, 1, 40, 9, 77, 6, *range(256)], 0),
    ],
)
def test_partial_pays_for_the_right_fields_beyond_a_blind_guess(pointer, cells, share):
    assert earned(STATE, json.dumps({"pointer": pointer, "cells": cells}), partial=True) == share


def test_an_empty_tape_earns_nothing_on_real_tasks(quick_suite):
    tasks = [task for task in Suite(quick_suite) if task.family == "T1"]
    empty = [json.dumps({"pointer": 0, "cells": [0] * len(json.loads(t.answer)["cells"])}) for t in tasks]
    assert set(reward(completions=empty, key=[task.key for task in tasks], partial=True)) == {0}


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        (f"Perhaps {RIGHT}. But wait", 0),
        (RIGHT, 0),
        (f"Perhaps {RIGHT}.</think>", 0),
        (f"Let me see.</think>{RIGHT}", 1),
        (f"Let me see.</think>Hm.<think>Perhaps {RIGHT}", 0),
        ([{"role": "assistant", "content": f"Perhaps {RIGHT}. But wait"}], 0),
        # As TRL hands it over when it can parse the model's replies.
        ([{"role": "assistant", "reasoning_content": "Let me see.", "content": RIGHT}], 1),
        ([{"role": "assistant", "reasoning_content": f"Perhaps {RIGHT}", "content": ""}], 0),
        ([{"role": "assistant", "content": RIGHT}], 1),
        ([{"role": "assistant", "reasoning_content": "", "content": f"It is {RIGHT}"}], 1),
        ([{"role": "assistant", "reasoning_content": None, "content": f"Perhaps {RIGHT}"}], 0),
        (
            [{"content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": f"So {RIGHT}"}]}],
            1,
        ),
        ([{"content": [{"type": "thinking", "thinking": f"Perhaps {RIGHT}"}]}], 0),
        ([{"reasoning": "Hm.", "content": None}, {"content": f"So {RIGHT}"}], 1),
    ],
    ids=range(14),
)
@pytest.mark.filterwarnings("ignore:thinking=True")
def test_reasoning_that_the_prompt_opened_must_be_closed(reply, score):
    assert earned(OUTPUT, reply, thinking=True) == earned(OUTPUT, reply, thinking=True, partial=True) == score


@pytest.mark.parametrize(
    "arguments",
    [
        {"completion": [RIGHT], "keys": [OUTPUT]},
        {"responses": [RIGHT], "key": []},
        {"completions": [RIGHT], "answer": [OUTPUT]},
        {"completions": RIGHT, "key": OUTPUT},
        {"completions": [RIGHT], "key": [OUTPUT], "partal": True},
        {"completions": [RIGHT], "key": [OUTPUT], "think": True},
    ],
)
def test_wrong_argument_names_raise(arguments):
    with pytest.raises(InputError):
        reward(**arguments)


def test_a_trainers_own_arguments_are_ignored():
    assert reward(completions=[], key=[]) == []
    assert reward(completions=[RIGHT], key=[OUTPUT], thinking=["a column"], trainer_state=None) == [1]
    given = {"data_source": "benchfck", "solution_str": RIGHT, "ground_truth": OUTPUT, "extra_info": {}}
    assert compute_score(**given, reward_router_address="router", reward_model_tokenizer=None) == 1


def filled(value, task):
    texts = {"@KEY@": task.key, "@ANSWER@": task.answer, "@SINGLE@": task.answer.replace('"', "'")}
    text = json.dumps(value)
    for name, given in texts.items():
        text = text.replace(name, json.dumps(given)[1:-1])
    return json.loads(text)


@pytest.mark.parametrize(
    "case", json.loads((Path(__file__).parents[1] / "cases/trainer-calls.json").read_text())
)
def test_the_calls_that_trainers_make(case):
    task = TaskStream("ladder", seed=1, encodings=["python"])[0]
    call = {"reward": reward, "compute_score": compute_score}[case["call"]]
    assert call(**filled(case["kwargs"], task)) == case["want"]


def test_a_stripped_closing_mark_is_warned_of():
    with pytest.warns(UserWarning, match="special token"):
        assert reward(completions=[f"17, then 4. So {RIGHT}"], key=[OUTPUT], thinking=True) == [0]
    with warnings.catch_warnings(action="error"):
        reward(completions=[f"Perhaps {RIGHT}. But wait"], key=[OUTPUT], thinking=True)
        reward(completions=[f"So {RIGHT}", f"Hm.</think>{RIGHT}"], key=[OUTPUT] * 2, thinking=True)


def test_a_prompt_that_comes_back_with_its_reply_earns_nothing(quick_suite, tmp_path):
    never_halts = [task for task in Suite(quick_suite) if "null" in task.answer]
    choices = list(Suite(build(tmp_path).folder))
    assert never_halts
    for task in (*never_halts, *choices):
        chat = f"user\n{task.prompt}\nassistant\n"
        assert earned(task.key, chat) == earned(task.key, task.messages) == 0
        assert earned(task.key, chat + task.answer) == 1


@pytest.mark.slow
def test_a_blind_state_earns_next_to_nothing():
    stream = TaskStream("grown", seed=1, difficulty=[4, 5], families=["T1"], encodings=["E0"])
    tasks = [stream[index] for index in range(60)]
    states = [json.loads(task.answer) for task in tasks]

    def commonest(values):
        return Counter(values).most_common(1)[0][0]

    def guess(length):
        cells = [commonest(s["cells"][n] for s in states if n < len(s["cells"])) for n in range(length)]
        return json.dumps({"pointer": commonest(s["pointer"] for s in states), "cells": cells})

    guesses = [guess(len(state["cells"])) for state in states]
    assert sum(reward(completions=guesses, key=[task.key for task in tasks], partial=True)) < 0.03 * len(
        tasks
    )
