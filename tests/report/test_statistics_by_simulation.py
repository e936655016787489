"""Planted truths, drawn from seeded streams, against what the estimators report."""

import itertools

import numpy as np
import pytest
from scipy import stats

from benchfck.measuring.statistics.intervals import difference_interval, mean_chance_interval, share_interval
from benchfck.measuring.statistics.significance import holm, sign_flip_p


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


@pytest.mark.parametrize(
    ("shape", "least"), [((2, 50), 0.93), ((2, 4), 0.93), ((0.3, 3), 0.9), ((0.2, 0.2), 0.93)]
)
def test_the_mean_chance_of_the_key_is_covered_and_repeats_do_not_narrow_it(shape, least):
    """A guesser, a model that half knows, one that is now and then sure, and one that is always sure."""
    draws, items = np.random.RandomState(7).beta(*shape, size=(1000, 40)), np.arange(40)
    found = [mean_chance_interval(chances, items) for chances in draws]
    coverage = np.mean([at.low <= shape[0] / sum(shape) <= at.high for at in found])
    print(f"\nchances from Beta{shape}: coverage {coverage:.1%}", end="")
    assert coverage >= least
    assert mean_chance_interval(np.tile(draws[0], 5), np.tile(items, 5)).low == pytest.approx(found[0].low)
