"""Planted replies go through scoring and the report, and the numbers are worked out again by other means."""

import json
import random
from collections import Counter
from dataclasses import asdict

import numpy as np
import pytest
from planted_runs import (
    PERMISSIVE,
    STRICT,
    WRONG,
    always_right,
    one,
    planted_run,
    planted_suite,
    report_of,
    summary_of,
)
from question_files import HEADER, build
from scipy import stats
from scipy.special import expit

from benchfck.measuring.page.report_writer import without_keys
from benchfck.measuring.report import wording
from benchfck.tasks.families.state.answer import state_answer

T1, T2, T3 = ({"family": family} for family in ("T1", "T2", "T3"))


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return planted_suite(tmp_path_factory.mktemp("planted") / "suite", 12)


def number_of(task):
    return int(task.item_id[1:])


def test_every_cell_matches_a_plain_count_of_the_scores(suite, tmp_path):
    rng = random.Random(1)

    def reply(task, key, repeat):
        cut, refused = {"response": "Let me", "finish_reason": "length"}, {"response": None}
        return rng.choice([True, True, False, f"So: {key.answer}", "No idea", cut, refused, None])

    run = planted_run(suite, tmp_path / "run", reply, repeats=2)
    scores = [json.loads(line) for line in (run / "scores.jsonl").read_text().splitlines()]
    outcome = {(s["task_id"], s["repeat"], s["parser"]): s["outcome"] for s in scores}
    tasks = [asdict(t) | {"template": t.template_id, "steps": t.step} for t in suite.index()]
    cells = summary_of(run)["accuracy"]
    for cell in cells:
        inside = [t for t in tasks if ({"twin": ""} | cell["where"]).items() <= t.items()]
        slots = [
            (t, outcome.get((t["task_id"], r, cell["parser"]), "missing")) for t in inside for r in (0, 1)
        ]
        counts = Counter(found for _, found in slots)
        came = len(slots) - counts["missing"]
        assert {name: count for name, count in cell["outcomes"].items() if count} == counts
        assert (cell["expected"], cell["responses"], cell["correct"]) == (len(slots), came, counts["correct"])
        assert cell["items"] == len({t["item_id"] for t, found in slots if found != "missing"})
        assert cell["accuracy"]["value"] == counts["correct"] / came
        assert cell["coverage"] == came / len(slots)
        assert (cell["unparsed"], cell["truncated"]) == (
            counts["unparsed"] / came,
            counts["truncated"] / came,
        )
    assert all("family" in cell["where"] for cell in cells)
    factors = {factor for cell in cells for factor in cell["where"]}
    assert factors == {"family", "encoding", "template", "tier", "constructor", "steps", "twin"}
    assert one(cells, STRICT, T1)["correct"] < one(cells, PERMISSIVE, T1)["correct"]
    assert [one(cells, where=family)["baseline"] for family in (T1, T2, T3)] == [0.04, 0.0, None]


def test_an_interval_counts_items_and_stays_open_at_100_percent(suite, tmp_path):
    cell = one(
        summary_of(planted_run(suite, tmp_path / "run", always_right, repeats=2))["accuracy"], where=T1
    )
    assert cell["responses"] == 720
    assert cell["accuracy"]["low"] == pytest.approx(
        stats.binomtest(12, 12).proportion_ci(method="wilson").low
    )


def test_a_family_with_no_replies_has_no_accuracy(suite, tmp_path):
    summary = summary_of(planted_run(suite, tmp_path / "run", lambda t, k, r: t.family == "T3" or None))
    cell = one(summary["accuracy"], where=T1)
    assert (cell["accuracy"], cell["coverage"], summary["horizons"]) == (None, 0, [])
    assert {contrast["where"]["family"] for contrast in summary["contrasts"]} == {"T3"}


def test_a_planted_horizon_is_recovered_for_each_encoding(tmp_path):
    rng, half = random.Random(2), {"plain": 200, "E2": 25, "E1": 10**7}

    def reply(task, key, repeat):
        return rng.random() < expit(-np.log2(task.step / half[task.encoding])) if task.step else None

    fits = summary_of(planted_run(planted_suite(tmp_path / "suite", 80), tmp_path / "run", reply))["horizons"]
    found = {fit["where"]["encoding"]: fit["crossings"] for fit in fits if fit["parser"] == STRICT}
    for encoding in ("plain", "E2"):
        at_50, at_80 = found[encoding]
        assert at_50["low"] < half[encoding] < at_50["high"] < 1.8 * at_50["low"]
        assert at_80["low"] < half[encoding] / 2 ** np.log(4) < at_80["high"]
    assert [(at["status"], at["steps"]) for at in found["E1"]] == [("above_range", None)] * 2


def test_twins_tell_an_effect_of_length_from_one_of_encoding(suite, tmp_path):
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: task.prompt_tokens < 20)
    summary = summary_of(run)
    found = {c["kind"]: c for c in summary["contrasts"] if (c["parser"], c["where"]) == (STRICT, T2)}
    assert {kind: (c["first"], c["second"], c["difference"]["value"]) for kind, c in found.items()} == {
        "symbols": ("plain", "E2", 0),
        "raw": ("plain", "E1", -1),
        "length": ("plain", "plain padded to E1", -1),
        "length_matched": ("plain padded to E1", "E1", 0),
    }
    assert found["raw"]["token_ratio"] > 3
    assert found["length_matched"]["token_ratio"] == 1
    assert one(summary["accuracy"], where=T2 | {"encoding": "plain"})["accuracy"]["value"] == 1
    # Twelve items all lean one way, and this is among the smallest of the parser's nine p-values.
    assert found["raw"]["p"] == pytest.approx(2 / 2**12)
    assert found["raw"]["p_holm"] == pytest.approx(9 * 2 / 2**12)


def test_a_contrast_takes_only_pairs_and_averages_repeats(suite, tmp_path):
    def reply(task, key, repeat):
        if task.template_id != "edit-brief":
            return number_of(task) >= 4
        return None if number_of(task) < 4 or (task.question and repeat) else bool(task.question or repeat)

    summary = summary_of(planted_run(suite, tmp_path / "run", reply, repeats=2))
    contrast = one(summary["contrasts"], kind="template")
    assert (contrast["first"], contrast["second"]) == ("edit", "edit-brief")
    assert (contrast["items"], contrast["pairs"]) == (8, 8 * 3 * 2)
    assert (contrast["first_accuracy"], contrast["second_accuracy"]) == (1, 0.75)
    assert contrast["difference"]["value"] == -0.25


def test_runs_are_compared_on_shared_tasks_of_one_suite_only(suite, tmp_path):
    def later(task, key, repeat):
        return number_of(task) % 4 == 1 if task.encoding == "E2" else None

    runs = [
        planted_run(suite, tmp_path / "a", lambda task, key, repeat: task.encoding == "E2", model="m"),
        planted_run(planted_suite(tmp_path / "suite", 2), tmp_path / "other", always_right),
        planted_run(suite, tmp_path / "b", later, model="m"),
    ]
    report = report_of(*runs)
    assert [run.name for run in report.runs] == ["m (a)", "other", "m (b)"]
    assert len(report.contrasts) == 6
    assert {(c.first, c.second, c.difference.value) for c in report.contrasts} == {("m (a)", "m (b)", -0.75)}
    assert [run.identity.items for run in report.runs] == [12, 2, 12]
    assert [(u.first, u.second, u.reason) for u in report.unpaired] == [
        ("m (a)", "other", "different_suites"),
        ("other", "m (b)", "different_suites"),
    ]


def test_nine_runs_keep_every_contrast_and_runs_with_no_common_task_say_so(tmp_path):
    suite = planted_suite(tmp_path / "suite", 2)
    families = ["T3"] * 9 + ["T2"]
    runs = [
        planted_run(suite, tmp_path / f"r{n}", lambda task, key, repeat, f=family: task.family == f or None)
        for n, family in enumerate(families)
    ]
    report = report_of(*runs)
    assert len({(c.first, c.second) for c in report.contrasts}) == 36
    assert {(u.second, u.reason) for u in report.unpaired} == {("r9", "no_common_task")}
    assert len(report.unpaired) == 9


def test_wrong_fields_first_failures_and_kinds_of_mistakes(suite, tmp_path):
    def reply(task, key, repeat):
        number = number_of(task)
        if task.family != "T1" or task.encoding != "plain":
            return None
        if number >= 8 or task.step < 4 << number:
            return True
        return state_answer(2, [7001, number]) if number % 4 else state_answer(2, [0, 99, 0])

    def explain(run):
        wrong = [row.task for row in run.scored() if row.permissive_extract.outcome == "wrong"]
        return {(task.task_id, 0): "no-wrap" if number_of(task) < 2 else "unexplained" for task in wrong}

    summary = summary_of(planted_run(suite, tmp_path / "run", reply), explain)
    # Program n fails its last 10 - n probes: 52 in all, of which 10 + 6 have wrong cells.
    fields = {
        w["label"]: (w["count"], w["responses"]) for w in summary["wrong_fields"] if w["parser"] == STRICT
    }
    assert fields == {"pointer": (52, 52), "cells": (16, 52), "len(cells)": (16, 52)}
    assert {w["label"]: w["count"] for w in summary["mistakes"]} == {"no-wrap": 19, "other_slip": 33}
    first = one(summary["first_failures"])
    assert (first["ladders"], first["failed"], first["at_first_probe"]) == (12, 8, 1)
    assert (first["steps"], first["outcomes"]) == ([8, 32, 128], {"wrong": 8})
    assert first["wrong_fields"] == {"cells": 2, "len(cells)": 2, "pointer": 8}


def test_cost_is_over_the_responses_that_report_it(suite, tmp_path):
    def reply(task, key, repeat):
        number = number_of(task)
        usage = {"completion_tokens": 10 + 10 * number, "completion_tokens_details": {"reasoning_tokens": 3}}
        return {"response": key.answer, "usage": usage if number < 5 else {"completion_tokens": "many"}}

    summary = summary_of(planted_run(suite, tmp_path / "run", reply))
    cost = one(summary["cost"], where=T2 | {"encoding": "plain"})
    assert cost["amounts"]["output_tokens"] == {
        "responses": 5,
        "total": 150,
        "mean": 30,
        "median": 30,
        "p95": 48,
    }
    assert cost["amounts"]["reasoning_tokens"]["total"] == 15
    assert cost["amounts"]["prompt_tokens"]["responses"] == 12
    assert "latency_seconds" not in cost["amounts"]


def test_agreement_between_repeats(suite, tmp_path):
    patterns = [
        (True, True, True),
        (True, WRONG["T2"], WRONG["T2"]),
        ("No idea", "No idea", WRONG["T2"]),
        (True, True, None),
    ]
    run = planted_run(suite, tmp_path / "run", lambda t, k, r: patterns[number_of(t) % 4][r], repeats=3)
    found = one(summary_of(run)["agreement"], where=T2 | {"encoding": "plain"}, across="repeats")
    assert found["sets"] == 9
    shares = [found[name]["value"] for name in ("same_answer", "same_verdict", "all_correct")]
    assert shares == pytest.approx([4 / 9, 7 / 9, 1 / 3])


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    rows = "".join(f"{'ab'[n % 2]},Q{n},w,x,y,z,{'AB'[n % 2]}\n" for n in range(8))
    top = 'templates = ["choice-en", "choice-en-brief"]'
    return build(tmp_path_factory.mktemp("exam"), "S," + HEADER + rows, 'rotate = true\ngroup = "S"', top)


def test_a_model_that_always_picks_one_label(exam, tmp_path):
    summary = summary_of(planted_run(exam, tmp_path / "run", lambda task, key, repeat: "B"))
    choice = {"family": "choice"}
    by_key = [one(summary["accuracy"], where=choice | {"key_label": label}) for label in "ABCD"]
    assert [(cell["correct"], cell["responses"]) for cell in by_key] == [(0, 16), (16, 16), (0, 16), (0, 16)]
    labels = [one(summary["chosen_labels"], where=choice, label=label) for label in "ABCD"]
    assert [(c["chosen"]["value"], c["keyed"]) for c in labels] == [
        (0, 0.25),
        (1, 0.25),
        (0, 0.25),
        (0, 0.25),
    ]
    assert one(summary["agreement"], across="rotations")["same_answer"]["value"] == 0
    assert one(summary["agreement"], across="templates")["same_answer"]["value"] == 1


def test_a_model_that_follows_one_option_and_talks_under_one_template(exam, tmp_path):
    def reply(task, key, repeat):
        label = key.labels[task.variables["options"].index("w")]
        return label if task.template_id == "choice-en" else f"The answer is {label}."

    summary = summary_of(planted_run(exam, tmp_path / "run", reply))
    rotations = one(summary["agreement"], across="rotations")
    assert (rotations["same_answer"]["value"], rotations["all_correct"]["value"]) == (1, 0.5)
    assert one(summary["agreement"], STRICT, across="templates")["same_answer"]["value"] == 0
    assert [gap["gap"]["value"] for gap in summary["parser_gaps"]] == [0.25, 0, 0.5]
    groups = [one(summary["accuracy"], where={"family": "choice", "group": name}) for name in "ab"]
    assert [cell["accuracy"]["value"] for cell in groups] == [1, 0]


def test_without_keys_two_sets_of_keys_give_the_same_cells(tmp_path):
    """A model that always says B gets two of six right under both, but in other groups."""
    reports = []
    for keys in ("BBAACD", "DDCDBB"):
        rows = "".join(f"g{n},Q{n},w,x,y,z,{key}\n" for n, key in enumerate(keys))
        (tmp_path / keys).mkdir()
        exam = build(tmp_path / keys, "S," + HEADER + rows, 'group = "S"')
        reports.append(report_of(planted_run(exam, tmp_path / keys / "run", lambda task, key, repeat: "B")))
    assert reports[0].runs[0].accuracy != reports[1].runs[0].accuracy
    first, second = (asdict(without_keys(report).runs[0]) | {"identity": None} for report in reports)
    assert first == second
    assert one(first["accuracy"], where={"family": "choice"})["correct"] == 2


def test_rounding_never_shows_all_or_none_falsely():
    shown = [wording.percent(share) for share in (0, 0.0001, 0.5, 0.9999, 1)]
    assert shown == ["0%", "<0.1%", "50.0%", ">99.9%", "100%"]
    assert [wording.p_value(p) for p in (1e-9, 0.05, 0.0502, 1)] == ["<0.001", "0.050", "0.0502", "1"]
