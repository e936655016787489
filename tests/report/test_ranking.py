"""What the top of a report of several runs says."""

import math
import random

import pytest
from harness.loopback import completion, serving
from harness.small import lines, write_lines
from planted_ladders import planted_ladder, slipping_at
from planted_runs import contents_for, headline_of, planted_run, summary_of, table_in, write_report

from benchfck import run_suite
from benchfck.addons.study.horizon_table import rows_of
from benchfck.measuring.page.figures.plots import plots_of
from benchfck.measuring.report.ranking import letters
from benchfck.measuring.report.run_labels import RunLabel
from benchfck.measuring.report.verify_report import verify_reports
from benchfck.measuring.run.exchange.importing import imported
from benchfck.measuring.run.scoring.scores import score_run
from benchfck.tasks.suite.templates import Template

DIRECT = Template(id="direct", family="T4", text="{{ program }}", direct=True)


def in_depth(folder, **options):
    options = {"dial": "depth", "rungs": [1, 2, 4, 8, 32], "programs": 20, "encodings": ["python"]} | options
    return planted_ladder(folder, **options)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return in_depth(tmp_path_factory.mktemp("ranking") / "suite")


@pytest.fixture
def runs(suite, tmp_path):
    """From each model's name to its chance of being right at a depth."""

    def planted(name, chance):
        rng = random.Random(name)
        return planted_run(
            suite, tmp_path / name, lambda task, *_: rng.random() < chance(task.depth), model=name
        )

    return lambda **models: [planted(*model) for model in models.items()]


def up_to(reach):
    return lambda depth: depth <= reach


def test_a_model_that_is_mostly_right_at_every_depth_comes_first(runs):
    contents = contents_for(*runs(guesser=lambda _: 0.05, some=up_to(4), steady=lambda _: 0.88))
    rows = table_in(contents, "ranking")
    assert [(row["run"], row["horizon_status"], row["groups"]) for row in rows] == [
        ("steady", "above_range", "a"),
        ("some", "within_range", "b"),
        ("guesser", "below_range", "c"),
    ]
    assert contents.answer[0].startswith("steady has the highest horizon, over depth 32")
    assert [row["groups"] for row in rows_of(contents.views)] == ["c", "b", "a"]


def test_a_verdict_names_the_runs_that_it_could_not_place(runs):
    coin, *others = runs(coin=lambda _: 0.5, low=up_to(1), high=up_to(8))
    for placed in (others, others[:1]):
        contents = contents_for(coin, *placed)
        assert contents.answer[0].endswith("The ranking leaves out coin, for which no horizon was found.")
        assert rows_of(contents.views)[0]["groups"] == ""


@pytest.mark.parametrize(
    ("reach", "words"), [(32, "Tied for the lead: all runs."), (0, "Every horizon is under")]
)
def test_eight_runs_that_tie_have_no_winner(runs, reach, words):
    [answer] = contents_for(*runs(**{f"model{n}": up_to(reach) for n in range(8)})).answer
    assert words in answer
    assert "model" not in answer


def test_a_long_run_of_letters_is_shortened():
    assert letters([0, 1, 3, 4, 5, 6, 26]) == "a b d–g a2"


def test_a_verdict_that_rests_on_unseen_thinking_says_so(tmp_path):
    suite = in_depth(tmp_path / "suite", templates=[DIRECT])
    counted = {"completion_tokens": 14, "completion_tokens_details": {"reasoning_tokens": 0}}

    def reaching(name, reach, uncounted):
        def reply(task, key, repeat):
            if uncounted and task.item_id[-1] not in "01":
                return True
            return {"response": key.answer if task.depth <= reach else "{}", "usage": counted}

        return planted_run(suite, tmp_path / name, reply, model=name)

    first, second = contents_for(reaching("opaque", 1, True), reaching("open", 4, False)).answer
    assert first.startswith("opaque has the highest")
    assert "without thinking, that changes. open has the highest" in second


def answering(suite, reach, **more):
    replies = {
        t.prompt: key.answer if t.depth <= reach else "{}"
        for t, key in zip(suite.tasks(), suite.keys(), strict=True)
    }
    return lambda prompt: {"response": replies[prompt], **more}


def test_unlike_settings_and_a_run_that_never_thought_are_named(suite, tmp_path):
    with serving(suite) as server:
        for name, limit in {"brief": 500, "roomy": 4000}.items():
            usage = {
                "completion_tokens": 14,
                "completion_tokens_details": {"reasoning_tokens": limit // 1000},
            }
            server.script = lambda task_id, _, usage=usage: completion(server.answers[task_id], usage=usage)
            run_suite(
                suite.folder,
                tmp_path / name,
                model=name,
                base_url=server.url,
                max_tokens=limit,
                temperature=0,
                adaptive=6,
            )
    said = headline_of(tmp_path / "brief", tmp_path / "roomy")
    assert "not asked alike: max_tokens is 500 in brief, but 4000 in roomy." in said
    assert "temperature" not in said
    assert "6 of 12 replies showed thinking. None did in brief." in said


def test_one_model_on_two_suites_gets_a_ratio_and_two_models_do_not(suite, tmp_path):
    other = in_depth(tmp_path / "other", name="start-last")
    for name, model, tasks, reach in ("a", "m", suite, 8), ("b", "m", other, 2), ("c", "n", other, 2):
        run_suite(tasks.folder, tmp_path / name, respond=answering(tasks, reach), model=model, adaptive=40)
    assert "m, suite=start-last reaches 0.1" in headline_of(tmp_path / "a", tmp_path / "b")
    assert "reaches" not in headline_of(tmp_path / "a", tmp_path / "c")


def test_one_model_in_two_encodings_gets_a_ratio(tmp_path):
    suite = in_depth(tmp_path / "suite", encodings=["E0", "python"])
    for name, reach in ("E0", 1), ("python", 4):
        run_suite(suite.folder, tmp_path / name, respond=answering(suite, reach), encoding=name, adaptive=40)
    assert "encoding=python reaches 4 times as far" in headline_of(tmp_path / "E0", tmp_path / "python")


def test_a_study_gives_the_ratios_within_each_run(tmp_path):
    suite = planted_ladder(tmp_path / "suite", programs=2, encodings=["E0", "python"])

    def reply(task, key, repeat):
        return slipping_at(800 if task.encoding == "python" else 50, key)

    runs = [planted_run(suite, tmp_path / name, reply, model=name) for name in "abcd"]
    said = [line for line in headline_of(*runs).splitlines() if "as far as" in line]
    assert [line[:18] for line in said] == [f"{name}: python reaches " for name in "abcd"]


def lines_of(contents, name):
    [plot] = [plot for plot in plots_of(contents) if plot.name == name]
    drawn = [line.get_xydata().tolist() for line in plot.axes.lines if line.get_linestyle() != ":"]
    return [line for line in drawn if len({x for x, _ in line}) > 1]


def test_checkpoints_are_joined_whether_or_not_they_share_a_label(runs):
    four = runs(a=up_to(0), b=up_to(1), c=up_to(2), d=up_to(4))
    apart = contents_for(*four, labels=[RunLabel(label=f"at-{step}", step=step) for step in (1, 2, 3, 4)])
    assert [[x for x, _ in line] for line in lines_of(apart, "horizon-by-step")] == [[1, 2, 3, 4]]
    assert [[y for _, y in line] for line in lines_of(apart, "easiest-by-step")] == [
        [0, 1, 1, 1],
        [0, 0, 1, 1],
    ]
    shared = contents_for(*four, labels=[RunLabel(label=name, step=step) for name in "ab" for step in (1, 2)])
    assert [[x for x, _ in line] for line in lines_of(shared, "horizon-by-step")] == [[1, 2], [1, 2]]


def test_checkpoints_with_no_horizon_are_plotted_by_the_chance_of_the_key(tmp_path):
    suite = in_depth(
        tmp_path / "suite", templates=[DIRECT], rungs=[1, 2], printed=lambda item: [int(item.item_id[-1])]
    )

    def checkpoint(step):
        run = planted_run(suite, tmp_path / str(step), lambda *_: "{}")
        replies = lines(run / "responses.jsonl")
        for task, reply in zip(suite.index(), replies, strict=True):
            # The mean of the chances is not the chance of the mean logarithm.
            reply["key_logprob"] = math.log(step / 10 / task.depth * (0.5 + int(task.item_id[-1]) % 2))
        write_lines(run / "responses.jsonl", replies)
        with imported(suite, run / "responses.jsonl", run, None) as writer:
            score_run(writer)
        return run

    contents = contents_for(
        checkpoint(1), checkpoint(3), labels=[RunLabel(label="m", step=n) for n in (1, 3)]
    )
    first, second = ([y for _, y in line] for line in lines_of(contents, "easiest-by-step"))
    assert [*first, *second] == pytest.approx([0.1, 0.3, 0.05, 0.15])
    row = table_in(contents, "ranking")[0]
    # Of the 39 other tasks on a rung, 3 have the same key.
    assert (row["chance_of_the_key_at_depth_1"], float(row["random_guess"])) == (
        "0.1",
        pytest.approx(3 / 39, abs=1e-6),
    )
    easiest, _ = summary_of(tmp_path / "3")["key_probabilities"]
    assert easiest["where"] == {"family": "T4", "encoding": "python", "depth": 1}
    assert 0.2 < easiest["probability"]["low"] < 0.3 < easiest["probability"]["high"] < 0.4
    assert "30.0% (" in headline_of(tmp_path / "3")
    write_report([tmp_path / "3"])
    assert "match the rows" in verify_reports(tmp_path / "3")
