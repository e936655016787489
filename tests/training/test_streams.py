import json
import pickle
from collections import Counter

import pyarrow.parquet
import pytest
from suite_files import records

from benchfck import InputError, TaskStream, compute_score, reward


def test_a_task_depends_only_on_the_arguments_and_its_index():
    stream = TaskStream("ladder", seed=1, difficulty={2: 3, 5: 1})
    tasks = [stream[index] for index in range(200)]
    again = pickle.loads(pickle.dumps(stream))
    assert [again[index] for index in (199, 3, 70)] == [tasks[index] for index in (199, 3, 70)]
    assert len({task.task_id for task in tasks}) == 200
    assert 120 <= Counter(task.tier for task in tasks)[2] <= 180
    assert all(abs(task.row()["work"] / 2**task.tier - 1) <= 0.25 for task in tasks)
    assert len({task.encoding for task in tasks}) == 5


@pytest.mark.parametrize(
    ("spec", "tier", "family"),
    [("ladder", 1, "T4"), ("ladder", 2, "T4")]
    + [
        pytest.param("grown", tier, family, marks=pytest.mark.optin)
        for tier in range(1, 5)
        for family in ("T1", "T2", "T3", "T4", "T5")
    ],
)
def test_no_fixed_answer_earns_over_5_percent(spec, tier, family):
    stream = TaskStream(spec, seed=2, difficulty=tier, families=[family], encodings=["E0"])
    tasks = [stream[index] for index in range(600)]
    common = Counter(task.answer for task in tasks).most_common(1)[0][0]
    assert sum(reward(completions=[common] * 600, key=[task.key for task in tasks])) <= 30


def test_a_test_suites_programs_are_avoided(ladder):
    tested = {item["programs"]["python"] for item in records(ladder, "private/items.jsonl")}

    def repeats(**options):
        stream = TaskStream("ladder", seed=3, encodings=["python"], **options)
        return sum(stream[index].prompt.split("```")[1].strip() in tested for index in range(0, 600, 4))

    assert repeats() > 0 == repeats(avoid=ladder)


def test_a_tier_that_lacks_the_family_is_named():
    with pytest.raises(InputError, match="tier 9 of grown does not ask T2"):
        TaskStream("grown", seed=1, difficulty=9, families=["T2"])


@pytest.mark.parametrize("kind", ["sft", "grpo", "verl"])
def test_exports_hold_what_their_trainer_reads(call, tmp_path, kind):
    command = ["export", "tasks", "ladder", "--count", 40, "--format", kind, "--difficulty", "1-2,4:2", "-o"]
    assert call(*command, tmp_path / "t.jsonl").returncode == 0
    rows = records(tmp_path, "t.jsonl")
    stream = TaskStream("ladder", seed=0, difficulty={1: 1, 2: 1, 4: 2})
    assert [row["prompt"] for row in rows] == [stream[n].row(chat=True)["prompt"] for n in range(40)]
    if kind == "verl":
        assert call(*command, tmp_path / "t.parquet", "--jobs", 2).returncode == 0
        assert pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pylist() == rows
        truth = rows[7]["reward_model"]["ground_truth"]
        assert [compute_score(rows[7]["data_source"], stream[n].answer, truth) for n in (7, 20)] == [1.0, 0.0]
    else:
        replies = [row["completion"] if kind == "sft" else json.loads(row["key"])["answer"] for row in rows]
        assert reward(completions=replies, key=[row["key"] for row in rows]) == [1.0] * 40
