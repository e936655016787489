import json

import pytest

from benchfck import InputError, Suite, compute_score, reward


def key_of(family, answer):
    return json.dumps({"task_id": "t", "family": family, "answer": json.dumps(answer)})


STATE = key_of("T1", {"pointer": 2, "cells": [6, 0, 3, 0, 0, 9]})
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
        (2, [6, 0, 3, 0, 0, 9], 1),
        (1, [6, 0, 3, 0, 0, 9], 0.75),
        (2, [6, 0, 0, 0, 0, 0], 0.5),
        (2, [6, 1, 0, 0, 0, 0], 0.25),
        (0, [0] * 6, 0),
        (1, [1] * 6, 0),
        (2, [6, 0, 3, 0, 0, 9, *range(256)], 0),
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
    ],
    ids=range(8),
)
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
