"""Planted truths, drawn from seeded streams, against what the estimators report."""

import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from benchfck.statistics.horizon import fit_decline
from benchfck.statistics.intervals import difference_interval, share_interval
from benchfck.statistics.significance import holm, sign_flip_p

LADDER = 2.0 ** np.arange(2, 14)


@pytest.fixture
def rng():
    return np.random.RandomState(7)  # the one numpy generator whose stream is frozen


@pytest.mark.parametrize(
    ("items", "tasks", "truth", "likeness"),
    [
        (100, 1, 0.3, 0.5),
        (100, 12, 0.5, 0.3),
        (100, 12, 0.03, 0.5),
        (30, 8, 0.7, 0.3),
        (30, 8, 0.97, 0.8),
        (20, 40, 0.5, 0.9),
        (200, 4, 0.5, 0.01),
    ],
)
def test_share_intervals_cover_95_percent(rng, items, tasks, truth, likeness):
    concentration = 1 / likeness - 1
    covered = []
    for _ in range(2000):
        totals = rng.randint((tasks + 1) // 2, tasks + 1, items)
        hits = rng.binomial(totals, rng.beta(truth * concentration, (1 - truth) * concentration, items))
        interval = share_interval(hits.astype(float), totals.astype(float))
        covered.append(interval.low <= truth <= interval.high)
    print(f"coverage {np.mean(covered):.3f}")
    assert 0.93 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("right", [0, 1, 7, 20])
@pytest.mark.parametrize("copies", [1, 50])
def test_copies_of_a_response_add_no_certainty(right, copies):
    hits = np.array([1.0] * right + [0.0] * (20 - right))
    wilson = stats.binomtest(right, 20).proportion_ci(method="wilson")
    interval = share_interval(hits * copies, np.full(20, float(copies)))
    assert (interval.low, interval.high) == pytest.approx((wilson.low, wilson.high))


def paired_items(rng, items, tasks, effect):
    """Items differ in difficulty and in how much the condition matters; the mean effect is exact."""
    base, own_effect = rng.uniform(0.35, 0.85, items), effect + rng.uniform(-0.15, 0.15, items)
    differences = rng.binomial(tasks, base) - rng.binomial(tasks, base - own_effect)
    return differences.astype(float), np.full(items, float(tasks))


@pytest.mark.parametrize(
    ("items", "tasks", "effect"), [(100, 12, 0.15), (30, 1, 0.1), (30, 8, 0), (12, 8, 0.2)]
)
def test_a_planted_effect_is_recovered_and_covered(rng, items, tasks, effect):
    intervals = [difference_interval(*paired_items(rng, items, tasks, effect)) for _ in range(2000)]
    coverage = np.mean([interval.low <= effect <= interval.high for interval in intervals])
    print(f"coverage {coverage:.3f}")
    assert np.mean([interval.value for interval in intervals]) == pytest.approx(effect, abs=0.01)
    assert 0.93 <= coverage <= 0.98


def test_agreement_on_every_pair_still_leaves_doubt():
    interval = difference_interval(np.zeros(20), np.full(20, 12.0))
    assert interval.value == 0
    assert interval.high == -interval.low > 0.12


def test_the_test_keeps_its_level_and_finds_a_real_effect(rng):
    null = [sign_flip_p(paired_items(rng, 40, 8, 0)[0]) for _ in range(1000)]
    real = [sign_flip_p(paired_items(rng, 40, 8, 0.15)[0]) for _ in range(200)]
    assert 0.02 <= np.mean(np.array(null) <= 0.05) <= 0.06
    assert np.mean(np.array(real) <= 0.05) > 0.9


@pytest.mark.parametrize(
    "differences", [[3, -1, 2, 0, 5, -2, 1, 1], [0.5, 1, 1.5, -0.5, 1, 1], [100, 200, -100, 300]]
)
def test_p_values_match_a_full_enumeration(differences):
    flips = np.array(list(itertools.product((1, -1), repeat=len(differences))))
    expected = np.mean(np.abs(flips @ differences) >= abs(sum(differences)))
    assert sign_flip_p(np.array(differences, float)) == pytest.approx(expected)


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (9, 9), (5200, 4800)])
def test_one_pair_an_item_gives_mcnemars_exact_test(wins, losses):
    differences = np.array([1.0] * wins + [-1.0] * losses + [0.0] * 5)
    assert sign_flip_p(differences) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([0.6, 0.7]) == [1, 1]


def ladder(items):
    return np.tile(LADDER, items), np.repeat(np.arange(items), len(LADDER))


@pytest.mark.parametrize(("items", "one_failure_dooms_the_rest"), [(20, False), (20, True), (100, True)])
def test_a_planted_horizon_is_recovered_and_covered(rng, items, one_failure_dooms_the_rest):
    steps, item = ladder(items)
    half, slope = 150, 0.9
    truths = {level: half * 2 ** (-logit(level) / slope) for level in (0.5, 0.8)}
    found = []
    for _ in range(400):
        luck = rng.uniform(size=items)[item] if one_failure_dooms_the_rest else rng.uniform(size=len(steps))
        correct = luck < expit(-slope * np.log2(steps / half))
        found += fit_decline(steps, correct.astype(float), item, (0.5, 0.8)).crossings
    for level, truth in truths.items():
        crossings = [crossing for crossing in found if crossing.level == level]
        coverage = np.mean([(c.low or 0) <= truth <= (c.high or np.inf) for c in crossings])
        print(f"coverage {coverage:.3f}")
        assert np.median([crossing.steps for crossing in crossings]) == pytest.approx(truth, rel=0.08)
        assert 0.92 <= coverage <= 0.98


@pytest.mark.parametrize("last_right", [4, 64, 4096])
def test_a_cliff_is_placed_between_its_probes_and_no_more_closely(last_right):
    steps, item = ladder(200)
    [crossing] = fit_decline(steps, (steps <= last_right).astype(float), item, (0.5,)).crossings
    assert last_right < crossing.steps < 2 * last_right
    assert (crossing.low, crossing.high) == pytest.approx((last_right, 2 * last_right))


def test_a_cliff_seen_on_few_items_has_a_useful_interval_that_copies_do_not_narrow():
    steps, item = ladder(3)
    [once], [copied] = (
        fit_decline(
            np.tile(steps, n), np.tile(steps <= 64, n).astype(float), np.tile(item, n), (0.5,)
        ).crossings
        for n in (1, 50)
    )
    assert 8 < once.low < 64 < 128 < once.high < 1024
    assert (copied.steps, copied.low, copied.high) == pytest.approx((once.steps, once.low, once.high))


@pytest.mark.parametrize(
    ("chance", "status"),
    [
        (lambda steps: 0 * steps, "below_range"),
        (lambda steps: 0 * steps + 1, "above_range"),
        (lambda steps: expit(-np.log2(steps / 1.5)), "below_range"),
        (lambda steps: expit(-np.log2(steps / 40_000)), "above_range"),
        (lambda steps: expit(np.log2(steps / 100)), "no_decline"),
    ],
)
def test_nothing_is_extrapolated(rng, chance, status):
    steps, item = ladder(100)
    correct = rng.uniform(size=len(steps)) < chance(steps)
    [crossing] = fit_decline(steps, correct.astype(float), item, (0.5,)).crossings
    assert (crossing.status, crossing.steps) == (status, None)


def test_one_item_or_one_step_gives_no_fit():
    one_item = fit_decline(LADDER, (LADDER < 99).astype(float), np.zeros(len(LADDER), int), (0.5,))
    one_step = fit_decline(np.full(4, 8.0), np.array([1.0, 0, 1, 0]), np.arange(4), (0.5,))
    assert {one_item.crossings[0].status, one_step.crossings[0].status} == {"too_few_probes"}
