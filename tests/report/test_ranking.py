"""Which horizons can be told apart, and the top of a report of several runs."""

import random
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from benchfck.measuring.page.figures.charts import Curves, Point, Series, Trend
from benchfck.measuring.page.figures.drawing.looks import look_of
from benchfck.measuring.page.figures.exhibits import Plot
from benchfck.measuring.page.figures.outline import outline
from benchfck.measuring.page.figures.tables import as_csv
from planted_ladders import planted_ladder, slipping_at
from planted_runs import planted_run, report_of
from respondents import LEVELS, Respondent, ladder, placed

from benchfck.measuring.page.figures.drawing import draw
from benchfck.measuring.report import ranking
from benchfck.measuring.report.run_labels import RunLabel, entries_of, names_of
from benchfck.measuring.statistics.horizon import Crossing, fit_decline
from benchfck.measuring.statistics.intervals import IntervalEstimate


def horizon(value, times=1.3, status="within_range", **ends):
    inside = {"steps": value, "low": value / times, "high": value * times} if status == "within_range" else {}
    crossing = Crossing(0.5, status, **inside | ends)
    return SimpleNamespace(crossings=[crossing], items=40, first_step=2, last_step=value)


def test_a_gap_that_is_clear_between_two_is_not_among_many():
    pair = [horizon(160), horizon(100)]
    assert ranking.told_apart(pair) == {(0, 1)}
    assert ranking.told_apart([pair[0], *[horizon(126)] * 8, pair[1]]) == set()


def test_open_intervals_and_horizons_beyond_the_tasks():
    beyond = horizon(1000, status="above_range")
    assert ranking.told_apart([beyond, beyond, horizon(100)]) == {(0, 2), (1, 2)}
    assert ranking.told_apart([horizon(1000, low=None), horizon(10)]) == set()
    assert ranking.told_apart([horizon(1000, status="above_range", low=110), horizon(100)]) == {(0, 1)}
    assert ranking.told_apart([horizon(1000, status="above_range", low=90), horizon(100)]) == set()


def test_two_share_a_group_just_if_they_are_not_apart():
    rng = random.Random(0)
    for _ in range(100):
        pairs = list(combinations(range(7), 2))
        apart = {pair for pair in pairs if rng.random() < 0.5}
        groups = ranking.groups(7, apart)
        assert all(groups)
        assert {(a, b) for a, b in pairs if not set(groups[a]) & set(groups[b])} == apart
    assert ranking.letters([0, 1, 3, 4, 5, 6, 26]) == "a b d–g a2"


@pytest.mark.slow
def test_equal_models_are_seldom_told_apart_however_many_there_are():
    rng, respondent, fits = np.random.default_rng(1), Respondent("per-step", 100, spread=0.5), []
    for _ in range(60):
        work, item = ladder(rng)
        correct = respondent.answers(rng, work, item)
        at = tuple(np.transpose(placed(correct, 40)))
        crossings = fit_decline(work[at], correct[at], item[at], LEVELS).crossings
        ends = {"first_step": work[at].min(), "last_step": work[at].max()}
        fits.append(SimpleNamespace(crossings=crossings, items=len(set(item[at])), **ends))
    fits, draws = list(filter(ranking.place, fits)), random.Random(1)
    for count in (2, 20):
        studies = [sorted(draws.sample(fits, count), key=ranking.place, reverse=True) for _ in range(200)]
        assert np.mean([bool(ranking.told_apart(study)) for study in studies]) <= 0.05


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    folder = tmp_path_factory.mktemp("four")
    suite = planted_ladder(folder / "suite", programs=2)

    def slipping(work):
        def reply(task, key, repeat):
            usage = {"prompt_tokens": 10, "completion_tokens": work}
            return {"response": slipping_at(work, key), "usage": usage} if task.encoding == "python" else None

        return planted_run(suite, folder / str(work), reply, model="m")

    return report_of(*map(slipping, (20, 200, 210, 4000)))


def exhibits_of(report, entries):
    found = outline(report, "permissive_extract", entries).exhibits()
    return {(exhibit.name, isinstance(exhibit, Plot)): exhibit for exhibit in found}


def lines(exhibits, name):
    chart = exhibits[f"horizon-by-{name}", True].chart
    assert isinstance(chart, Trend)
    return {line.label: [point.x for point in line.points] for line in chart.lines}


def test_models_by_settings_are_sorted_grouped_and_plotted(four):
    entries = [RunLabel(label=label, varied={"max_tokens": n}) for label in ("small", "big") for n in (1, 9)]
    exhibits = exhibits_of(four, entries)
    grid = exhibits["horizons-by-setting", False]
    assert [grid.header, [row[0].text for row in grid.rows]] == [["Model", "1", "9"], ["big", "small"]]
    rows = exhibits["ranking", True].chart.rows
    assert [(row.label, row.groups) for row in rows[::3]] == [("big, 9", "a"), ("small, 1", "c")]
    assert rows[1].groups == rows[2].groups == "b"
    assert lines(exhibits, "max-tokens") == {"big": [1, 9], "small": [1, 9]}
    assert lines(exhibits, "cost") == {"big": [210, 4000], "small": [20, 200]}
    header, first, *_ = as_csv(exhibits["horizons", False]).splitlines()
    assert header.startswith("Model,max_tokens,50% horizon,50% horizon low,50% horizon high,Group")
    assert header.endswith("Tasks,Unit,Suite,Parser")
    assert f"T4 python,work,ladder ({four.runs[0].identity.suite_id[:12]}),permissive_extract" in first
    ratios = [row[3].numbers[0] for row in exhibits["horizon-ratios", False].rows]
    assert ratios == sorted(ratios, reverse=True)
    assert min(ratios) >= 1


def test_checkpoints_are_joined_whether_or_not_they_share_a_label(four):
    apart = [RunLabel(label=f"checkpoint-{step}", step=step) for step in (1, 2, 3, 4)]
    assert lines(exhibits_of(four, apart), "step") == {"": [1, 2, 3, 4]}
    shared = [RunLabel(label=label, step=step) for label in "ab" for step in (1, 2)]
    assert lines(exhibits_of(four, shared), "step") == {"b": [1, 2], "a": [1, 2]}


def test_runs_of_one_model_are_named_by_their_settings():
    def run(model, **settings):
        return SimpleNamespace(
            name=f"{model} (folder)", identity=SimpleNamespace(model=model, settings=settings)
        )

    runs = [run("a", effort="low", seed=1), run("a", effort="high", seed=1), run("b", seed=2)]
    assert names_of(entries_of(runs)) == ["a, effort=low", "a, effort=high", "b"]
    assert names_of(entries_of([*runs, runs[0]]))[0] == "a (folder)"


def test_eight_tied_runs_differ_in_colour_and_no_click_opens_another():
    assert len({look_of(style)["color"] for style in range(8)}) == 8
    points = tuple(Point(2**rung, IntervalEstimate(1, 0.9, 1)) for rung in range(1, 9))
    marks = draw(Curves("", "", "", tuple(Series(str(style), style, points) for style in range(8)))).marks
    for a, b in combinations(marks, 2):
        assert min(a.left + a.width, b.left + b.width) - max(a.left, b.left) < 1e-6
    assert min(mark.width for mark in marks) >= 1.99
