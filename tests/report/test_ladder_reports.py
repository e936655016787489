"""What a report says of a ladder: where replies go wrong, and which limit ended a model's reach."""

import pytest
from planted_ladders import planted_ladder, slipping_at
from planted_runs import headline_of, one, planted_run, summary_of

IN_PYTHON = {"family": "T4", "encoding": "python"}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return planted_ladder(tmp_path_factory.mktemp("ladder") / "suite", programs=4)


def test_the_share_still_right_falls_where_the_slip_was_planted(suite, tmp_path):
    summary = summary_of(planted_run(suite, tmp_path / "run", lambda task, key, _: slipping_at(255, key)))
    for work_from, share in {16: 1, 128: 1, 256: 0, 4096: 0}.items():
        assert one(summary["still_right"], where=IN_PYTHON, work_from=work_from)["share"]["value"] == share
    horizon = one(summary["horizons"], where=IN_PYTHON)
    assert (horizon["unit"], horizon["limits"]) == ("work", [])
    assert horizon["crossings"][0]["low"] <= 255 <= horizon["crossings"][0]["high"]


@pytest.mark.parametrize(
    ("stopped", "cause", "words"),
    [
        ({"response": "Step 1", "finish_reason": "length"}, "output_limit", "were cut off by"),
        ({"error": {"code": "context_length_exceeded", "message": "no"}}, "context", "were too long for"),
        ({"error": {"code": 504, "message": "Gateway timeout"}}, "missing", "near it have no reply"),
        (None, "missing", "near it have no reply"),
    ],
)
def test_a_horizon_that_a_limit_bears_on_names_the_limit(suite, tmp_path, stopped, cause, words):
    run = planted_run(
        suite, tmp_path / "run", lambda task, key, _: stopped if task.work > 600 else key.answer
    )
    [limit] = one(summary_of(run)["horizons"], where=IN_PYTHON)["limits"]
    assert limit["cause"] == cause
    assert words in headline_of(run)


def test_a_limit_far_past_the_horizon_is_not_blamed(suite, tmp_path):
    def reply(task, key, repeat):
        return {"response": "Step 1", "finish_reason": "length"} if task.work > 3000 else slipping_at(50, key)

    assert (
        one(summary_of(planted_run(suite, tmp_path / "run", reply))["horizons"], where=IN_PYTHON)["limits"]
        == []
    )


@pytest.mark.parametrize(("one_in", "causes"), [(10, ["missing"]), (40, [])])
def test_a_gateway_that_takes_a_few_replies_is_flagged_from_5_percent(suite, tmp_path, one_in, causes):
    lost = set([task.task_id for task in suite.index() if task.encoding == "python"][::one_in])

    def reply(task, key, repeat):
        return {"error": {"code": 504, "message": "no"}} if task.task_id in lost else slipping_at(300, key)

    horizon = one(summary_of(planted_run(suite, tmp_path / "run", reply))["horizons"], where=IN_PYTHON)
    assert [limit["cause"] for limit in horizon["limits"]] == causes


def test_levels_are_contrasted_on_the_same_programs(suite, tmp_path):
    def reply(task, key, repeat):
        return slipping_at(1000 if task.encoding == "python" else 60, key)

    summary = summary_of(planted_run(suite, tmp_path / "run", reply))
    contrast = one(summary["contrasts"], kind="level", second="python")
    assert contrast["first"] == "E0"
    assert contrast["difference"]["low"] > 0
    ratio = one(summary["horizon_ratios"], first="E0", second="python")["ratio"]
    assert ratio["low"] <= 1000 / 60 <= ratio["high"]
