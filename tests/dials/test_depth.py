"""The depth ladder, checked by playing the lazy solver on its Python text in CPython."""

from collections import Counter, defaultdict
from itertools import groupby, pairwise

import pytest
from dials.chain_text import chains_in, is_sum, places_of_the_answer
from suite_files import keyed_tasks, rewrite

from benchfck import CheckFailed, InputError, compile_suite
from benchfck.addons.checking import verify_folder

VALUES = range(23)


@pytest.fixture(scope="module")
def suite(slice_of):
    return slice_of("ladder-depth", 44)


@pytest.fixture(scope="module")
def chains(suite):
    return chains_in(suite)


def test_a_chain_runs_in_cpython_and_has_as_many_steps_as_its_depth(chains):
    assert {chain.depth for chain in chains} == {1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32}
    for chain in chains:
        assert chain.printed() == [chain.answer]
        assert len(chain.steps) == chain.depth
        assert "256" not in chain.text


def test_the_lowest_rungs_are_sums_and_no_other_has_three_in_a_row(chains):
    for chain in chains:
        sums = [is_sum(step) for step in chain.steps]
        assert all(sums) == (chain.depth <= 2)
        assert max((len([*run]) for kind, run in groupby(sums) if kind), default=0) <= 2


def test_every_start_value_gives_another_answer(chains):
    for chain in chains:
        assert len({chain.after(chain.steps, start) for start in VALUES} - {None}) == len(VALUES)


def test_two_steps_in_a_row_commute_only_if_both_are_sums(chains):
    for chain in chains:
        for first, second in pairwise(chain.steps):
            same = [chain.after([first, second], x) == chain.after([second, first], x) for x in VALUES]
            assert all(same) == (is_sum(first) and is_sum(second))


def test_unused_chains_hold_the_size_and_leave_the_depth(slice_of):
    folder = slice_of("ladder-depth-same-size", 27)
    assert {task["size"] for task in keyed_tasks(folder)} <= {31, 32, 33, 34, 35, 36, 37, 38, 39, 40}
    for chain in chains_in(folder):
        assert len(chain.steps) == chain.depth
        assert chain.printed() == [chain.after(chain.steps, chain.start)] == [chain.answer]


def test_chains_verify_in_other_languages(slice_of):
    folder = slice_of("ladder-depth", 11, 'encodings = ["c", "swapped", "E0"]')
    assert "33 keys derived again" in verify_folder(folder, None, lambda *_: None)[-1]


def test_a_forged_depth_is_caught(write, tmp_path):
    spec = write("two.toml", 'extends = "ladder-depth"\n[dials]\ndepth = [3]')
    folder = compile_suite(spec, tmp_path / "suite", count=1).path
    for name in ("public/tasks.jsonl", "public/index.jsonl"):
        rewrite(folder, name, lambda tasks: tasks[0].update(depth=4))
    with pytest.raises(CheckFailed, match="dials"):
        verify_folder(folder, None, lambda *_: None)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ('extends = "ladder-depth"\nconstructors = ["mixing"]', "grammar.chain"),
        ('extends = "ladder"\nconstructors = ["chain"]', "grammar.chain"),
        ('extends = "ladder-depth"\n[dials]\ndepth = 8\nsize = 6', "does not fit that `size`"),
    ],
)
def test_dials_that_a_grammar_cannot_set_are_refused(write, tmp_path, spec, message):
    with pytest.raises(InputError, match=message):
        compile_suite(write("spec.toml", spec), tmp_path / "suite")


@pytest.mark.slow
def test_no_guess_earns_over_a_tenth_on_a_rung(tmp_path):
    rungs = defaultdict(list)
    for chain in chains_in(compile_suite("ladder-depth", tmp_path / "suite").path):
        rungs[chain.depth].append(chain)
    for depth, chains in rungs.items():
        assert len({chain.text for chain in chains}) >= 64
        hits = Counter(("answer", chain.answer) for chain in chains)
        for chain in chains:
            guesses = {("start", 0): chain.start}
            constants = chain.constants()
            guesses |= {("constant", place): constants[place] for place in (0, 1, -2, -1)}
            guesses["constant", "largest"] = max(constants)
            guesses["constant", "commonest"] = Counter(constants).most_common(1)[0][0]
            for place in range(depth):
                guesses["skip", place] = chain.after(
                    chain.steps[:place] + chain.steps[place + 1 :], chain.start
                )
            hits.update(name for name, guess in guesses.items() if guess == chain.answer)
        ((best, count),) = hits.most_common(1)
        assert count <= 0.1 * len(chains), (depth, best)
        # Of a hundred places one is lucky, so a place is chosen on one half and tried on the other.
        halves = [places_of_the_answer(chains[::2]), places_of_the_answer(chains[1::2])]
        earned = sum(other[place] for own, other in (halves, halves[::-1]) for place, _ in own.most_common(1))
        assert earned <= 0.1 * len(chains), depth
