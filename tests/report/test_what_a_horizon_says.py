"""What stands beside a horizon: its template, what was seen, and whether the model thought."""

import json
import re

import pytest
from planted_ladders import TEMPLATE, planted_ladder, slipping_at
from planted_runs import PERMISSIVE, STRICT, contents_for, headline_of, one, planted_run, summary_of, table_in

from benchfck import run_suite
from benchfck.measuring.report.findings import doubts
from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.suite.templates import Template

IN_PYTHON = {"family": "T4", "encoding": "python"}
CUT_OFF = {"response": "Step 1", "finish_reason": "length"}


def in_python(folder, **options):
    return planted_ladder(folder / "suite", encodings=["python"], **options)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return in_python(tmp_path_factory.mktemp("ladder"), programs=6)


def holds(crossing, truth):
    return (crossing["low"] or 0) <= truth <= crossing["high"]


def test_each_template_is_climbed_and_fitted_by_itself(tmp_path):
    steps = Template(id="steps", family="T4", text="Step by step: {{ program }}")
    suite = in_python(tmp_path, templates=[TEMPLATE, steps])
    reach = {"output": 24, "steps": 768}
    replies = {
        task.prompt: slipping_at(reach[task.template_id], key)
        for task, key in zip(suite.tasks(), suite.keys(), strict=True)
    }
    run = tmp_path / "run"
    run_suite(suite.folder, run, respond=replies.__getitem__, adaptive=40)
    summary = summary_of(run)
    for template, truth in reach.items():
        horizon = one(summary["horizons"], where=IN_PYTHON | {"template": template})
        assert (horizon["responses"], holds(horizon["crossings"][0], truth)) == (40, True)
    assert holds(one(summary["horizon_ratios"], kind="template", where=IN_PYTHON)["ratio"], 32)
    assert re.search(r"steps reaches [\d.]+ times as far as output", headline_of(run))
    assert "80 choices" in verify_run(run)


def test_depth_is_the_unit_and_its_rungs_are_not_rounded(tmp_path):
    suite = in_python(tmp_path, dial="depth", rungs=[1, 2, 3, 5, 6, 11], programs=12)
    replies = {
        task.prompt: key.answer if task.depth <= 5 else output_answer([0])
        for task, key in zip(suite.tasks(), suite.keys(), strict=True)
    }
    run_suite(suite.folder, tmp_path / "run", respond=replies.__getitem__, adaptive=40)
    summary = summary_of(tmp_path / "run")
    horizon = one(summary["horizons"])
    assert (horizon["unit"], summary["slips"]) == ("depth", [])
    assert 5 < horizon["crossings"][0]["steps"] < 6


def first_two(key):
    return output_answer(json.loads(key.answer)["output"][:2])


@pytest.mark.parametrize(
    ("failure", "ending", "words"),
    [
        (lambda key: slipping_at(300, key), "slipped", "wrong answer"),
        (first_two, "stopped", "right but incomplete"),
        (lambda key: CUT_OFF, "cut_off", "cut off"),
        (lambda key: {"error": {"code": "context_length_exceeded", "message": "no"}}, "cut_off", "no reply"),
        (lambda key: "About 7.", "unreadable", "no answer"),
    ],
)
def test_what_was_seen_is_named_under_both_parsers(suite, tmp_path, failure, ending, words):
    run = planted_run(suite, tmp_path / "run", lambda task, key, _: failure(key) if task.work > 700 else True)
    summary = summary_of(run)
    for parser in (STRICT, PERMISSIVE):
        assert one(summary["causes"], parser)["label"] == ending
        assert list(one(summary["horizons"], parser)["endings"]) == [ending]
    failed = sum(task.work > 700 for task in suite.index())
    assert f"requests: {words} ({failed})." in headline_of(run)
    assert "slip" not in headline_of(run)


def test_a_reply_that_is_cut_off_is_evidence_up_to_its_last_whole_number(suite, tmp_path):
    def reply(task, key, repeat):
        return {"response": '<think>{"output": [9, </think>{"output": [11, 22, 3', "finish_reason": "length"}

    slips = one(summary_of(planted_run(suite, tmp_path / "run", reply))["slips"])
    assert (slips["slips"], slips["work_seen"]) == (0, sum(task.work // 2 for task in suite.index()))


def test_a_control_that_slips_gets_its_own_rate(ladder, tmp_path):
    run_suite(ladder, tmp_path / "run", control="slip-every-100", family="T4", encoding="python")
    assert holds(one(summary_of(tmp_path / "run")["slips"]), 100)


def test_a_control_that_only_stops_gets_a_lower_bound_far_past_its_horizon(suite, tmp_path):
    run_suite(suite.folder, tmp_path / "run", control="stop-at-350")
    summary = summary_of(tmp_path / "run")
    slips, horizon = one(summary["slips"]), one(summary["horizons"])
    assert (slips["slips"], slips["work_between"], slips["high"]) == (0, None, None)
    assert slips["low"] > 5 * 350
    assert (list(horizon["endings"]), holds(horizon["crossings"][0], 350)) == (["stopped"], True)
    assert "stop-at-N runs the program without error" in headline_of(tmp_path / "run")
    assert "slips" not in headline_of(tmp_path / "run")


def test_reasoned_replies_count_as_wrong_and_the_horizon_is_given_both_ways(tmp_path):
    direct = Template(id="direct", family="T4", text="{{ program }}", direct=True)
    suite = in_python(tmp_path, templates=[direct])

    def reply(task, key, repeat):
        usage = {"completion_tokens": 14, "completion_tokens_details": {"reasoning_tokens": 0}}
        if task.question == 0:
            return {"response": slipping_at(90, key), "usage": usage}
        return {"response": key.answer, "reasoning": "Hm."} if task.work > 3000 else key.answer

    run = planted_run(suite, tmp_path / "run", reply)
    horizon = one(summary_of(run)["horizons"])
    assert horizon["witnesses"] == {"clean": 88, "unwitnessed": 72, "reasoned": 16}
    clean, not_reasoned = horizon["subsets"]
    assert (holds(clean["crossing"], 90), not_reasoned["responses"]) == (True, 160)
    said = headline_of(run)
    assert "16 of 176 replies showed thinking." in said
    assert "without thinking: 88 of 176; thought first, counted wrong: 16; the server gave no count" in said
    assert "From the replies known to be without thinking, the horizon is" in said


def test_each_kind_with_replies_enough_is_set_against_the_mix(tmp_path):
    suite = in_python(tmp_path, kinds=["bits"] * 3 + ["sorting"] * 4 + ["rare"])
    reach = {"bits": 1500, "sorting": 90, "rare": 90}
    run = planted_run(suite, tmp_path / "run", lambda task, key, _: slipping_at(reach[task.kind], key))
    bits, sorting = one(summary_of(run)["horizons"])["kinds"]
    assert (holds(bits["crossing"], 1500), holds(sorting["crossing"], 90)) == (True, True)
    assert bits["ratio"]["value"] > 1 > sorting["ratio"]["value"]
    assert [row["kind"] for row in table_in(contents_for(run), "kinds")] == ["bits", "sorting"]


def test_a_t5_horizon_in_work_comes_with_a_warning(suite, tmp_path):
    run = planted_run(suite, tmp_path / "run", lambda task, key, _: slipping_at(90, key))
    horizon = contents_for(run).views[0].run.horizons[0]
    assert doubts(horizon) == {}
    horizon.where["family"] = "T5"
    assert "a suite that varies forks" in doubts(horizon)["not in forks"]


@pytest.mark.parametrize(("knows_the_rest", "mix"), [(False, [2, 8]), (True, None)])
def test_a_horizon_where_algorithms_are_still_joining_is_flagged(tmp_path, knows_the_rest, mix):
    """The rungs up to 32 hold only two of the eight algorithms."""
    suite = in_python(tmp_path, constructor=lambda rung, number: f"a{number % 2 if rung <= 32 else number}")

    def reply(task, key, repeat):
        return task.work < 1500 and (knows_the_rest or task.constructor in ("a0", "a1"))

    run = planted_run(suite, tmp_path / "run", reply)
    assert one(summary_of(run)["horizons"])["partial_mix"] == mix
    assert ("only 2 of the 8 algorithms" in headline_of(run)) == bool(mix)
