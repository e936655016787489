"""Planted models that differ, that are equal, and whose curves cross.

`pytest -s -m optin tests/report` runs the full simulations, whose results are in docs/statistics.md.
"""

import random
from itertools import combinations

import numpy as np
import pytest
from respondents import DEPTHS, LEVELS, RUNGS, Respondent, depth_ladder, ladder, placed

from benchfck.measuring.statistics.horizon import fit_decline
from benchfck.measuring.statistics.priors import LONG_LADDER, SHORT_LADDER
from benchfck.measuring.statistics.separation import Contender, groups, told_apart

# The accuracies of SmolLM2 135M, 360M and 1.7B on `ladder-depth`: at depth 1, at 2, and from 3.
SMALL, MEDIUM, LARGE = (9 / 160, 2 / 40, 1 / 40), (62 / 77, 6 / 111, 0), (1, 37 / 94, 0)


@pytest.fixture
def rng():
    return np.random.RandomState(7)  # the one numpy generator whose stream is frozen


def in_full(quick, full):
    return pytest.mark.parametrize("studies", [quick, pytest.param(full, marks=pytest.mark.optin)])


def contender(values, difficulty, correct, item, prior, requests=120, repeats=1):
    at = tuple(np.tile(np.transpose(placed(correct, requests, values=values)), repeats))
    fit = fit_decline(difficulty[at], correct[at], item[at], LEVELS, prior)
    half, ends = fit.crossings[0], {"below_range": difficulty[at].min(), "above_range": difficulty[at].max()}
    replies = np.stack([values[at[0]], correct[at], item[at]]).astype(np.intp)
    return Contender(half, ends.get(half.status, half.steps), np.transpose(fit.curve), replies)


def in_depth(rng, *models, **options):
    depth, item = depth_ladder()
    chances = [np.array(model)[np.minimum(depth, len(model)).astype(int) - 1] for model in models]
    answers = [(rng.uniform(size=depth.shape) < chance) * 1.0 for chance in chances]
    return [contender(DEPTHS, depth, correct, item, SHORT_LADDER, **options) for correct in answers]


def in_work(rng, *models, **options):
    work, item = ladder(rng)
    programs = rng.normal(size=item.max() + 1)
    answers = [model.answers(rng, work, item, programs) for model in models]
    return [contender(RUNGS, work, correct, item, LONG_LADDER, **options) for correct in answers]


def verdicts(study):
    """Each pair that is told apart, as the numbers of the higher model and of the lower."""
    order = sorted((n for n, run in enumerate(study) if run.place), key=lambda n: study[n].height)[::-1]
    return {(order[a], order[b]) for a, b in told_apart([study[n] for n in order])}


def share(name, found):
    print(f"\n{name}: {np.mean(found):.1%} of {len(found)}", end="")
    return np.mean(found)


@in_full(3, 200)
def test_three_small_models_are_told_apart(rng, studies):
    found = [verdicts(in_depth(rng, SMALL, MEDIUM, LARGE)) for _ in range(studies)]
    assert share("360M over 135M", [(1, 0) in each for each in found]) >= 0.9
    assert share("1.7B over 360M", [(2, 1) in each for each in found]) >= 0.9


@pytest.mark.optin
@pytest.mark.parametrize(("ceiling", "spread", "power"), [(1, 0, 0.33), (0.95, 0.5, 0.26)])
def test_work_300_against_200(rng, ceiling, spread, power):
    """More power than this costs more than 5% of false separations."""
    models = [Respondent("per-step", horizon, ceiling, spread) for horizon in (200, 200, 300, 600)]
    studies = [in_work(rng, *models) for _ in range(400)]
    assert share("300 over 200", [(1, 0) in verdicts([s[n], s[2]]) for s in studies for n in (0, 1)]) >= power
    assert share("600 over 300", [(1, 0) in verdicts(s[2:]) for s in studies]) >= 0.6
    assert share("equal", [bool(verdicts(s[:2])) for s in studies]) <= 0.05


@pytest.mark.optin
@pytest.mark.parametrize("model", [SMALL, MEDIUM, LARGE], ids=["135M", "360M", "1.7B"])
def test_equal_models_are_seldom_told_apart_however_many_there_are(rng, model):
    runs, draws = in_depth(rng, *[model] * 200), random.Random(1)
    for count in (2, 8):
        found = [bool(verdicts(draws.sample(runs, count))) for _ in range(1000)]
        assert share(f"{count} equal", found) <= 0.05


def test_a_plain_gap_stands_among_eight_short_runs(rng):
    """With 48 requests each, and a floor of guessing that the fits put at different heights."""
    found = verdicts(in_depth(rng, *[(0.84, 0.06)] * 3, *[(0.08,)] * 5, requests=48))
    assert found == {(strong, weak) for strong in range(3) for weak in range(3, 8)}


def test_repeats_of_a_reply_tell_no_more_apart():
    once, often = (in_depth(np.random.RandomState(7), *[MEDIUM] * 6, requests=40, repeats=n) for n in (1, 20))
    assert verdicts(once) == verdicts(often) == set()


@in_full(1, 100)
def test_models_that_share_few_rungs_are_told_apart(rng, studies):
    models = [Respondent("per-step", horizon, 0.95, 0.5) for horizon in (8, 8000)]
    assert (
        share("8,000 over 8", [verdicts(in_work(rng, *models)) == {(1, 0)} for _ in range(studies)]) >= 0.95
    )
    assert verdicts(in_depth(rng, SMALL, (1,))) == {(1, 0)}


@in_full(3, 200)
def test_curves_that_cross_get_no_verdict_that_their_horizons_contradict(rng, studies):
    """The guesser is far better past the cliff, and the careless one is far worse before it."""
    cliff, guesser = Respondent("cliff", 200, 1, 0.3), Respondent("logistic", 200, 1, 0.5, 0.25)
    careless, level = Respondent("steep", 300, 0.7, 0.3), Respondent("steep", 200, 0.7, 0.3)
    found = [in_work(rng, cliff, guesser, careless, level) for _ in range(studies)]
    assert share("crossing at one horizon", [bool(verdicts(study[:2])) for study in found]) <= 0.05
    assert share("200 over a careless 300", [(0, 1) in verdicts(study[::2]) for study in found]) <= 0.05
    share("one horizon, and one curve above the other", [bool(verdicts(study[1::2])) for study in found])


def test_two_share_a_group_just_if_they_are_not_apart():
    rng = random.Random(0)
    for _ in range(100):
        pairs = list(combinations(range(7), 2))
        apart = {pair for pair in pairs if rng.random() < 0.5}
        found = groups(7, apart)
        assert all(found)
        assert {(a, b) for a, b in pairs if not set(found[a]) & set(found[b])} == apart
