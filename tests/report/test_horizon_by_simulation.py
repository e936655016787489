"""Simulated models with a known horizon, against what the fit and the adaptive placement make of them.

`pytest -s -m optin tests/report` runs the full simulations, whose results are in docs/statistics.md.
"""

import hashlib
from collections import Counter
from functools import partial
from itertools import product

import numpy as np
import pytest
from respondents import RUNGS, Respondent, adaptive, ladder, placed, probes, simulate, whole_ladder
from scipy.special import expit

from benchfck.legacy.reports.methods import Method2
from benchfck.measuring.run.policies.ladders import policy_rules
from benchfck.measuring.statistics.horizon import Crossing, fit_decline, ratio_of
from benchfck.measuring.statistics.placement import WEIGHTS, Rung, next_rung, unrounded_tables

SHAPES = ("logistic", "per-step", "cliff")
STEPS = 2.0 ** np.arange(2, 14)


@pytest.fixture
def rng():
    return np.random.RandomState(7)  # the one numpy generator whose stream is frozen


def test_the_fit_recovers_horizons_under_a_low_ceiling_and_gives_no_level_above_it(rng):
    result, fits = simulate(rng, whole_ladder, list(product(SHAPES, [0.7], [0.5])), 20)
    assert abs(result.bias) <= 0.15
    assert result.coverage >= 0.9
    # With a horizon near the first rung, the ceiling is not seen: all that is known is that 80% is not met.
    assert {fit.crossings[1] for fit in fits} <= {
        Crossing(0.8, "above_ceiling"),
        Crossing(0.8, "below_range"),
    }
    assert fits[-1].crossings[1].status == "above_ceiling"
    assert np.median([fit.ceiling.value for fit in fits]) == pytest.approx(0.7, abs=0.03)


def test_120_requests_find_the_horizon(rng):
    result, _ = simulate(rng, adaptive, list(product(SHAPES, [0.85], [0.5])), 16)
    assert abs(result.bias) <= 0.15
    assert result.coverage >= 0.9
    assert result.width <= 2.5


def fit_by_method_2(difficulty, correct, items, levels):
    return Method2().fit(difficulty, correct, items, "work")


def against_method_2(design, conditions, runs):
    """The result, and the median interval's width over that of method 2 and policy 1 for the same models."""
    older = {"fit": fit_by_method_2} | ({"version": 1} if design is adaptive else {})
    before, _ = simulate(np.random.RandomState(7), partial(design, **older), conditions, runs)
    result, _ = simulate(np.random.RandomState(7), design, conditions, runs)
    return result, result.width / before.width


@pytest.mark.optin
@pytest.mark.parametrize("ceiling", [0.7, 0.85, 1])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("design", [whole_ladder, probes])
def test_the_fit_in_full(design, shape, ceiling):
    result, widening = against_method_2(design, [(shape, ceiling, spread) for spread in (0, 1)], 50)
    assert abs(result.bias) <= 0.15
    assert result.coverage >= 0.9
    assert widening <= 1.1


@pytest.mark.optin
@pytest.mark.parametrize("ceiling", [0.85, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_placement_in_full(shape, ceiling):
    result, widening = against_method_2(adaptive, [(shape, ceiling, spread) for spread in (0, 0.5)], 60)
    assert abs(result.bias) <= 0.15
    assert result.coverage >= 0.9
    assert widening <= 1.1


@pytest.mark.optin
@pytest.mark.parametrize(
    "condition", [("per-step", 0.7, 0.5), ("per-step", 0.85, 1), ("logistic", 0.9, 0.5, 0.2)], ids=str
)
def test_harder_cases_widen_the_interval_and_keep_its_coverage(rng, condition):
    _, fits = simulate(rng, adaptive, [condition], 200)
    found = [(fit.crossings[0], h) for fit, h in zip(fits, np.geomspace(8, 8000, 200), strict=True)]
    covered = [(at.low or 0) <= truth <= (at.high or np.inf) for at, truth in found if at.steps]
    print(f"; of those reported {np.mean(covered):.1%}", end="")
    assert np.mean(covered) >= 0.9


@pytest.mark.optin
def test_the_ratio_of_two_horizons_is_covered(rng):
    ratios = [
        ratio_of(*(adaptive(rng, Respondent("per-step", h * k, 0.9, 0.5)).crossings[0] for k in (1, 3)))
        for h in np.geomspace(8, 2500, 200)
    ]
    coverage = np.mean([r is not None and (r.low or 0) <= 3 <= (r.high or np.inf) for r in ratios])
    print(f"\nratio: coverage {coverage:.1%}", end="")
    assert coverage >= 0.9


@pytest.mark.parametrize("runs", [2, pytest.param(60, marks=pytest.mark.optin)])
def test_accuracy_that_ignores_the_dial_gets_no_horizon(rng, runs):
    statuses = Counter(
        (accuracy, design(rng, Respondent("flat", 1, accuracy)).crossings[0].status)
        for design, accuracy, _ in product((whole_ladder, probes, adaptive), (0.4, 0.6, 0.8), range(runs))
    )
    print(f"\nflat: {dict(statuses)}", end="")
    fair = [*product((0.4, 0.6, 0.8), ["undetermined"]), *product((0.6, 0.8), ["above_range"])]
    assert sum(statuses[each] for each in fair) >= 0.95 * statuses.total()


def test_a_guessing_floor_and_the_80_percent_level(rng):
    model = Respondent("logistic", 300, ceiling=0.95, floor=0.2)
    fits = [whole_ladder(rng, model) for _ in range(12)]
    for place, level in enumerate((0.5, 0.8)):
        found = [fit.crossings[place].steps for fit in fits]
        assert np.median(found) == pytest.approx(model.truth(level), rel=0.15)
    assert 2 ** (-fits[0].intercept / fits[0].slope) == pytest.approx(fits[0].crossings[0].steps)
    assert fits[0].curve[-1][1] == pytest.approx(0.2, abs=0.06)


def every_probe(items):
    return np.tile(STEPS, items), np.repeat(np.arange(items), len(STEPS))


@pytest.mark.parametrize("last_right", [4, 64, 4096])
def test_a_cliff_is_placed_between_its_probes_and_no_more_closely(last_right):
    steps, item = every_probe(200)
    [at] = fit_decline(steps, (steps <= last_right).astype(float), item, (0.5,)).crossings
    assert last_right < at.steps < 2 * last_right
    assert 0.85 * last_right < (at.low or STEPS[0]) <= last_right
    assert 2 * last_right <= (at.high or STEPS[-1]) < 2.3 * last_right


def test_copies_of_a_reply_do_not_narrow_the_interval(rng):
    steps, item = every_probe(12)
    correct = Respondent("per-step", 200, 0.9).answers(rng, steps, item)
    [once], [copied] = (
        fit_decline(np.tile(steps, n), np.tile(correct, n), np.tile(item, n), (0.5,)).crossings
        for n in (1, 8)
    )
    assert (copied.steps, copied.low, copied.high) == pytest.approx(
        (once.steps, once.low, once.high), rel=0.1
    )


@pytest.mark.parametrize(
    ("chance", "status"),
    [
        (lambda steps: 0 * steps, "below_range"),
        (lambda steps: 0 * steps + 1, "above_range"),
        (lambda steps: expit(-np.log2(steps / 40_000)), "above_range"),
        (lambda steps: 0.35 * (steps < 500), "above_ceiling"),
        (lambda steps: expit(np.log2(steps / 100)), "above_range"),
        (lambda steps: 0 * steps + 0.88, "above_range"),
        (lambda steps: 0 * steps + 0.5, "undetermined"),
        (lambda steps: expit(-np.log2(steps / 1.5)), "below_range"),
    ],
)
def test_nothing_is_extrapolated(rng, chance, status):
    steps, item = every_probe(100)
    correct = rng.uniform(size=len(steps)) < chance(steps)
    [at] = fit_decline(steps, correct.astype(float), item, (0.5,)).crossings
    assert (at.status, at.steps) == (status, None)


def test_one_item_or_one_step_gives_no_fit():
    one_item = fit_decline(STEPS, (STEPS < 99).astype(float), np.zeros(len(STEPS), int), (0.5,))
    one_step = fit_decline(np.full(4, 8.0), np.array([1.0, 0, 1, 0]), np.arange(4), (0.5,))
    assert {one_item.crossings[0].status, one_step.crossings[0].status} == {"too_few_probes"}


def test_a_ratio_adds_margins_and_stays_open_where_a_bound_is():
    first = Crossing(0.5, "within_range", 100, 100 / 2**0.3, 100 * 2**0.3)
    ratio = ratio_of(first, Crossing(0.5, "within_range", 400, 400 / 2**0.4, None))
    assert (ratio.value, ratio.low, ratio.high) == (4, pytest.approx(4 / 2**0.5), None)
    assert ratio_of(first, Crossing(0.5, "above_range")) is None


@pytest.mark.parametrize("concurrency", [1, 4, 120])
def test_a_weak_model_never_meets_a_long_task(rng, concurrency):
    work, _ = ladder(rng)
    for reach, hardest in ((0, 4), (5, 16)):
        asked = placed(work <= reach, 120, concurrency)
        assert asked[0] == (0, 0)
        assert len(set(asked)) == 120
        assert max(RUNGS[rung] for rung, _ in asked) <= hardest


def test_many_requests_in_flight_still_go_near_the_horizon(rng):
    work, item = ladder(rng)
    asked = placed(Respondent("per-step", 2000).answers(rng, work, item), 120, concurrency=120)
    assert sum(256 <= RUNGS[rung] <= 8192 for rung, _ in asked) >= 60


@pytest.mark.parametrize("reach", [0, 20, 10**6])
def test_a_small_ladder_is_used_up_and_no_task_is_asked_twice(reach):
    correct = np.tile(RUNGS[:8, None] <= reach, 3)
    assert sorted(placed(correct, 100)) == list(product(range(8), range(3)))


def test_rungs_far_apart_are_climbed():
    assert next_rung([Rung(8, 6, 0, 0, 10), Rung(4096, 0, 0, 0, 16), Rung(10**6, 0, 0, 0, 16)]) == 1


@pytest.mark.parametrize(("version", "expected"), [(1, "4dfc6486cccb"), (2, "0fd188998003")])
def test_the_choices_are_the_same_on_every_machine(rng, version, expected):
    # Maths libraries differ by about 1e-13 here, which cannot change how any entry is rounded.
    tables = unrounded_tables(policy_rules(version).shapes)
    assert min(np.abs(table % 1 - 0.5).min() for table in [*tables, WEIGHTS]) > 1e-7
    correct = rng.uniform(size=(16, 64)) < 0.9 / (1 + RUNGS[:, None] / 300)
    choices = bytes(rung for rung, _ in placed(correct, 120, version=version))
    assert hashlib.sha256(choices).hexdigest()[:12] == expected, "stored runs replay these choices"
