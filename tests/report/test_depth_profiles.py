"""Three readers that `ladder-depth` gives one horizon, and `depth-profile` three profiles."""

import json
from itertools import groupby

import pytest
from dials.chain_text import Chain, is_sum
from planted_runs import contents_for, headline_of, table_in
from suite_files import keyed_tasks

from benchfck import horizons, run_suite
from benchfck.measuring.page.figures.plots import plots_of
from benchfck.measuring.run.scoring.verify_run import verify_run

KINDS = ["sums", "products", "look-ups", "branches"]
REQUESTS = 18


def only_adds(steps):
    return steps if all(map(is_sum, steps)) else []


def takes_two(steps):
    return steps[:2]


def takes_one_but_adds_at_once(steps):
    are_sums, run = next(groupby(steps, is_sum))
    return list(run) if are_sums else steps[:1]


@pytest.fixture(scope="module")
def runs(depth_profile, tmp_path_factory):
    """Each reader carries out some of the steps in the prompt's own text, and gives the value it has then."""
    chains = {task["messages"][-2]["content"]: Chain(task) for task in keyed_tasks(depth_profile)}

    def run_of(reader):
        def respond(messages):
            chain = chains[messages[-2]["content"]]
            return json.dumps([chain.after(reader(chain.steps), chain.start)])[1:] + "}"

        folder = tmp_path_factory.mktemp("profile") / "run"
        return run_suite(
            depth_profile, folder, respond=respond, model=reader.__name__, adaptive=REQUESTS
        ).path

    return [run_of(reader) for reader in (only_adds, takes_two, takes_one_but_adds_at_once)]


def test_the_three_get_three_profiles(runs):
    profiles = [
        [int(row["horizon"]) if row["horizon"] else row["status"] for row in horizons(run)] for run in runs
    ]
    assert profiles == [["above_range", *["below_range"] * 3], [2, 2, 2, 2], ["above_range", 1, 1, 1]]


def test_each_kind_has_its_own_requests_sentence_curve_and_blind_guess(runs, depth_profile):
    assert [(row["kind"], row["responses"]) for row in horizons(runs[1])] == [(k, REQUESTS) for k in KINDS]
    assert f"{4 * REQUESTS} choices, made again" in verify_run(runs[1])
    contents = contents_for(runs[1])
    assert [sentence.split(" is depth 2.")[0] for sentence in contents.answer] == [
        f"The horizon in {k}" for k in KINDS
    ]
    assert "72 of 72 replies continued the prefill" in headline_of(runs[1])
    [plot] = plots_of(contents)
    assert [text.get_text().split(":")[0] for text in plot.figure.legends[0].texts[:4]] == KINDS
    frozen = json.loads((depth_profile / "public/validation.json").read_text())["rung_baselines"]
    best = {(row["kind"], row["rung"]): max(row["baselines"].values()) for row in frozen}
    for row in table_in(contents, "by-difficulty"):
        assert float(row["blind_guess"]) == pytest.approx(best[row["kind"], int(row["rung"])], abs=1e-5)


def test_each_kind_has_its_own_ranking(runs):
    rankings = contents_for(*runs).rankings
    assert [ranking.factors["kind"] for ranking in rankings] == KINDS
    sums, products = ([run.view.name for run in ranking.placed] for ranking in rankings[:2])
    assert (sums[-1], products[0], products[-1]) == ("takes_two", "takes_two", "only_adds")
