"""Respondents that one falling curve does not describe, and the short ladder of depths.

`pytest -s -m optin tests/report` runs the full simulations, whose results are in docs/statistics.md.
"""

import numpy as np
import pytest
from respondents import (
    LEVELS,
    RUNGS,
    Respondent,
    adaptive,
    adaptive_depth,
    depth_ladder,
    every_depth,
    ladder,
    placed,
    simulate,
    whole_ladder,
)

from benchfck.measuring.report.measures.slips import work_between_slips
from benchfck.measuring.statistics.horizon import fit_decline
from benchfck.measuring.statistics.priors import SHORT_LADDER

# A shape, a ceiling, the spread of programs, a floor, and a careless stretch of work.
TWO_MODES = ("two-modes", 1, 0.5)
CARELESS = ("per-step", 0.97, 0.5, 0, (6, 40))
# The widest median interval. With a gentle fall, 120 replies cannot give 1.6, wherever they are asked.
DEPTH_WIDTHS = {"cliff": 1.6, "steep": 1.6, "logistic": 2, "per-step": 2.2}


@pytest.fixture
def rng():
    return np.random.RandomState(7)  # the one numpy generator whose stream is frozen


def in_full(quick, full):
    return pytest.mark.parametrize("runs", [quick, pytest.param(full, marks=pytest.mark.optin)])


def test_120_requests_find_a_depth_over_a_guessing_floor(rng):
    result, _ = simulate(rng, adaptive_depth, [("steep", 0.97, 0, 0.08)], 10, (1.5, 16))
    assert (abs(result.bias) <= 0.1, result.coverage >= 0.9, result.width <= 1.6) == (True, True, True)


@pytest.mark.optin
@pytest.mark.parametrize("shape", DEPTH_WIDTHS)
def test_depths_in_full(rng, shape):
    conditions = [(shape, 1, 0, 0.05), (shape, 0.95, 0, 0.1)]
    result, _ = simulate(rng, adaptive_depth, conditions, 100, (1.5, 16))
    assert abs(result.bias) <= 0.1
    assert result.coverage >= 0.9
    assert result.width <= DEPTH_WIDTHS[shape]


def test_a_cliff_between_two_depths_is_placed_no_more_closely(rng):
    at = every_depth(rng, Respondent("cliff", 1.4, 1, 0, 0.07)).crossings[0]
    assert (at.low or 1) < 1.15 < at.steps < 1.75 < at.high < 2.2


@pytest.mark.parametrize("accuracies", [(0.3, 0.3), (0.3, 0.05), (0.06, 0.06)])
def test_a_model_that_cannot_take_one_step_is_under_one(rng, accuracies):
    depth, item = (column.ravel() for column in depth_ladder())
    correct = rng.uniform(size=len(depth)) < np.where(depth <= 4, *accuracies)
    fit = fit_decline(depth, correct.astype(float), item, LEVELS, SHORT_LADDER)
    assert {at.status for at in fit.crossings} == {"below_range"}


@in_full(4, 100)
def test_two_modes_are_covered_and_named_on_the_whole_ladder(rng, runs):
    result, fits = simulate(rng, whole_ladder, [TWO_MODES], runs, (32, 2000))
    assert result.coverage >= 0.9
    assert sum(fit.two_falls for fit in fits) >= 0.75 * runs


@pytest.mark.optin
@pytest.mark.parametrize("condition", [TWO_MODES, ("two-cliffs", 1, 0)], ids=str)
def test_two_modes_are_covered_in_an_adaptive_run(rng, condition):
    result, _ = simulate(rng, adaptive, [condition], 200, (32, 2000))
    assert result.coverage >= 0.9


@in_full(4, 200)
@pytest.mark.parametrize("design", [whole_ladder, adaptive])
def test_a_model_that_is_careless_when_tasks_are_easy_gets_its_real_horizon(rng, design, runs):
    result, fits = simulate(rng, design, [CARELESS], runs, (500, 4000))
    assert result.coverage >= 0.9 or runs < 10  # a few runs cannot show it
    assert abs(result.bias) <= 0.25
    assert min(fit.crossings[0].high or np.inf for fit in fits) > 100
    if design is whole_ladder:
        assert all(fit.dip[0] <= 16 and 24 <= fit.dip[1] <= 64 for fit in fits)


def test_the_policy_looks_above_a_dip_where_its_first_version_did_not():
    # Only every fifth task of rungs 8 to 32 is right, and never the first.
    careless = (RUNGS[:, None] >= 8) & (RUNGS[:, None] <= 32) & (np.arange(64) % 5 != 4)
    correct = (RUNGS[:, None] <= 512) & ~careless
    first, second = (max(RUNGS[rung] for rung, _ in placed(correct, 120, version=n)) for n in (1, 2))
    assert first <= 32
    assert second >= 1024


def test_a_fit_that_the_points_contradict_is_flagged(rng):
    work, item = (column.ravel() for column in ladder(rng))
    three_steps = np.select([work < 12, work < 200, work < 6000], [1, 0, 0.4], 0)
    misfit = fit_decline(work, (rng.uniform(size=len(work)) < three_steps) * 1.0, item, LEVELS).misfit
    assert 12 <= misfit.first <= misfit.last < 6000
    assert abs(misfit.measured - misfit.fitted) > 0.15


def test_the_ceiling_is_the_fitted_accuracy_on_the_easiest_tasks(rng):
    model = Respondent("logistic", 2.3)
    fit = whole_ladder(rng, model)
    assert fit.ceiling.value == fit.curve[0][1]
    assert fit.ceiling.low < 0.55 < fit.ceiling.high < 0.75


@in_full(40, 1000)
@pytest.mark.parametrize("mean", [30, 3000, 100_000])
def test_the_work_between_slips_is_covered_though_replies_stop(rng, mean, runs):
    """Each reply stops of its own accord after 4,000 units of work."""
    found = []
    for _ in range(runs):
        work = np.minimum(2 ** rng.uniform(4, 14, 120), 4000)
        found.append(work_between_slips(work, rng.exponential(mean, 120) < work, np.arange(120)))
    coverage = np.mean([(low or 0) <= mean <= (high or np.inf) for _, low, high in found])
    print(f"\nslips every {mean}: coverage {coverage:.1%}", end="")
    assert coverage >= 0.9
