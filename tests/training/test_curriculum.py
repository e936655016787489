import json
import pickle
import random
from itertools import islice
from statistics import mean

import pytest

from benchfck import Curriculum, InputError, TaskStream
from benchfck.addons.training import curriculum as module


def ladder(seed=1, **arguments):
    return Curriculum("ladder-short", seed=seed, **{"encodings": ["python"], **arguments})


def chance(work, horizon):
    """A learner that slips at a steady rate, and is right half of the time at work `horizon`."""
    return 0.5 ** (work / horizon)


def answer(curriculum, tasks, horizon, rng, replies=4):
    asked = [task for task in tasks for _ in range(replies)]
    said = [task.answer if rng.random() < chance(task.work, horizon) else "no" for task in asked]
    return curriculum.reward(completions=said, key=[task.key for task in asked])


def test_it_follows_a_learner_that_improves_although_rewards_come_late():
    curriculum, rng, waiting, chances = ladder(), random.Random(0), [], []
    for step in range(50):
        horizon = 2 * 2 ** (5 * step / 50)
        waiting.append(list(islice(curriculum, 8)))
        chances += [chance(task.work, horizon) for task in waiting[-1]]
        if len(waiting) > 2:
            answer(curriculum, waiting.pop(rng.randrange(2)), horizon, rng)
    assert mean(0.15 < each < 0.85 for each in chances) >= 0.8
    assert 0.4 < mean(chances) < 0.65
    assert 5 < curriculum.levels["all"] < 6.5  # work 64 is tier 6


def test_it_goes_back_down():
    curriculum, rng = ladder(difficulty=7), random.Random(0)
    assert curriculum.levels == {"all": 7}
    for _ in range(16):
        answer(curriculum, list(islice(curriculum, 8)), 4, rng)
    assert 1.3 < curriculum.levels["all"] < 2.7


def test_each_encoding_has_a_level_of_its_own():
    curriculum = ladder(difficulty=[1, 2, 3, 4], encodings=None)
    for task in islice(curriculum, 120):
        curriculum.record([task.key], [float(task.encoding == "python")])
    assert curriculum.levels == {"E0": 1, "python": 4}


def test_the_order_of_rewards_changes_nothing_even_in_a_copy_that_never_drew_the_tasks():
    first, second, rng = ladder(), ladder(), random.Random(0)
    results = [(task.key, float(rng.random() < 0.8)) for task in islice(first, 120) for _ in range(2)]
    second.load_state_dict(first.state_dict())
    for curriculum in (first, second):
        rng.shuffle(results)
        curriculum.record(*zip(*results, strict=True))
    assert first.state_dict() == second.state_dict()
    assert first.levels["all"] > 1.5
    assert list(islice(first, 12)) == list(islice(second, 12))


def test_a_saved_state_goes_on_exactly_from_the_middle_of_a_program():
    first, second = ladder(), ladder()
    answer(first, list(islice(first, 22)), 32, random.Random(0))
    second.load_state_dict(json.loads(json.dumps(first.state_dict())))
    copied = pickle.loads(pickle.dumps(first))
    assert list(islice(first, 10)) == list(islice(second, 10)) == list(islice(copied, 10))
    with pytest.raises(InputError, match="another spec, seed"):
        ladder(seed=2).load_state_dict(first.state_dict())
    with pytest.raises(InputError, match="state_dict"):
        second.load_state_dict({"given": -1})


def test_only_its_own_tasks_count_and_only_when_wholly_right():
    curriculum = ladder(difficulty=3)
    others = [next(ladder(seed=2)), TaskStream("ladder-short", seed=1)[0]]
    assert curriculum.reward(completions=[t.answer for t in others], key=[t.key for t in others]) == [1, 1]
    curriculum.record([None, "7"], [None, None])
    assert curriculum.levels == {"all": 3}
    curriculum.record([task.key for task in islice(curriculum, 8)], [0.9] * 8)
    assert curriculum.levels["all"] < 2.5


def test_it_warns_when_no_reward_reaches_it(monkeypatch):
    monkeypatch.setattr(module, "_WARN_AFTER", 4)
    with pytest.warns(UserWarning, match="seen no reward"):
        list(islice(ladder(), 4))


def test_rows_hold_conversations_on_the_depth_ladder():
    curriculum = Curriculum("ladder-depth", seed=1, difficulty=2)
    row = next(curriculum.rows(chat=True))
    assert [message["role"] for message in row["prompt"][-3:]] == ["user", "assistant", "user"]
    for task in islice(curriculum, 24):
        reply = task.answer.removeprefix(task.messages[-1]["content"])
        assert curriculum.reward(completions=[reply], key=[task.key]) == [1]
    assert curriculum.levels["all"] > 4


def test_a_stream_warns_of_its_default_suite_and_follows_its_difficulty(recwarn):
    TaskStream("release", seed=1)
    assert not recwarn
    with pytest.warns(UserWarning, match="one fixed answer"):
        TaskStream(seed=1)
    stream = TaskStream("ladder-short", seed=1)
    stream.difficulty += 2
    assert stream[0] == TaskStream("ladder-short", seed=1, difficulty=3)[0]
    with pytest.raises(InputError, match="out of range"):
        stream.difficulty = 99


@pytest.mark.slow
def test_each_kind_of_workload_has_a_level_of_its_own():
    """The learner's horizon grows fourfold, and is four times as long for one kind as for the others."""
    curriculum, rng = Curriculum("workloads", seed=1, difficulty=[1, 2, 3, 4, 5, 6]), random.Random(0)
    best, chances = min(curriculum.levels), []
    for step in range(120):
        tasks = list(islice(curriculum, 4))
        horizon = 16 * 4 ** (step / 120) * (4 if tasks[0].kind == best else 1)
        chances += [chance(task.work, horizon) for task in tasks]
        answer(curriculum, tasks, horizon, rng)
    levels = curriculum.levels
    assert len(levels) == 6
    assert levels.pop(best) > max(levels.values()) + 1
    assert mean(0.15 < each < 0.85 for each in chances) >= 0.8


@pytest.mark.optin
def test_trl_draws_rows_from_it_and_gives_it_rewards(tmp_path):
    datasets, transformers, trl = map(pytest.importorskip, ("datasets", "transformers", "trl"))
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=len(tokenizer), **shape))
    curriculum = ladder(difficulty=5)
    rows = datasets.IterableDataset.from_generator(curriculum.rows, gen_kwargs={"chat": True})
    settings = trl.GRPOConfig(
        tmp_path,
        max_steps=6,
        shuffle_dataset=False,
        num_generations=2,
        per_device_train_batch_size=8,
        max_completion_length=2,
        use_cpu=True,
        bf16=False,
        report_to="none",
        save_strategy="no",
    )
    trl.GRPOTrainer(
        model, curriculum.reward, settings, train_dataset=rows, processing_class=tokenizer
    ).train()
    (results,) = curriculum.state_dict()["results"]
    tiers = [tier for _, tier, _, _ in results]
    assert len(tiers) == 24
    assert tiers[0] >= 4 > tiers[-1]  # the model knows nothing


@pytest.mark.parametrize("change", [{"tier": 99}, {"results": [[[0, 99, 1, 1]]]}])
def test_a_state_with_a_tier_that_it_lacks_is_refused(change):
    curriculum = Curriculum("ladder-short", seed=1, encodings=["python"])
    next(curriculum)
    with pytest.raises(InputError, match="names a tier"):
        curriculum.load_state_dict(curriculum.state_dict() | change)
