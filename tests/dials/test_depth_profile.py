"""One kind of step at a time, checked by playing the lazy solver in CPython."""

import ast
import json
from collections import Counter, defaultdict

import pytest
from dials.chain_text import chains_in, kind_of, places_of_the_answer
from suite_files import keyed_tasks

from benchfck import CheckFailed, InputError, Suite, compile_suite

KINDS = ("sums", "products", "look-ups", "branches")
DEPTHS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32)


@pytest.fixture(scope="module")
def chains(depth_profile):
    return chains_in(depth_profile)


def printed(text):
    output = []
    exec(text, {"print": output.append})
    return output


def test_every_kind_has_every_rung_and_only_its_own_step(chains):
    assert Counter((chain.kind, chain.depth) for chain in chains) == {
        (k, d): 3 for k in KINDS for d in DEPTHS
    }
    for chain in chains:
        assert chain.printed() == [chain.answer]
        assert [kind_of(step) for step in chain.steps] == [chain.kind] * chain.depth
        assert len(chain.tables) == 3 * (chain.kind == "look-ups")
        assert ("%" in chain.text) == (chain.kind == "products")


def test_each_kind_has_its_own_examples(chains):
    shown = {(chain.kind, *chain.examples) for chain in chains}
    assert len(shown) == len(KINDS)
    for kind, *examples in shown:
        steps = [line for text in examples for line in ast.parse(text).body[:-1] if "x" in ast.unparse(line)]
        changes = [step for step in steps if not isinstance(getattr(step, "value", None), ast.Constant)]
        assert {kind_of(step) for step in changes} == {kind}


def test_no_step_can_be_left_out_and_the_last_two_are_not_enough(chains):
    for chain in chains:
        lazy = [chain.steps[:place] + chain.steps[place + 1 :] for place in range(chain.depth)]
        lazy += [chain.steps[-2:]] if chain.depth > 2 else []
        assert all(chain.after(steps, chain.start) != chain.answer for steps in lazy)


def test_it_verifies_and_has_baselines_by_kind(depth_profile, call):
    assert call("verify", depth_profile).returncode == 0
    rows = json.loads((depth_profile / "public/validation.json").read_text())["rung_baselines"]
    assert {(row["kind"], row["rung"]) for row in rows} == {(k, d) for k in KINDS for d in DEPTHS}


def test_the_start_value_can_stand_last(slice_of, chains, call):
    folder = slice_of("depth-profile-start-last", 44)
    tasks = keyed_tasks(folder)
    assert {(task["kind"], task["depth"]) for task in tasks} == {(k, d) for k in KINDS for d in DEPTHS}
    for task in tasks:
        for text in (task["variables"]["program"], task["variables"]["examples"][0]["program"]):
            assert text.startswith("def f(x):") and text.splitlines()[-1].startswith("print(f(")
        assert printed(task["variables"]["program"]) == json.loads(task["answer"])["output"]
    # One seed gives both suites the same chains, but where one was drawn again.
    assert (
        sum(json.loads(t["answer"])["output"] == [c.answer] for t, c in zip(tasks, chains, strict=False))
        >= 40
    )
    assert call("verify", folder).returncode == 0


def own_chain(write, *statements, grammar="", suite=""):
    lines = "".join(f'"{statement}" = 1\n' for statement in statements)
    write(
        "mine.toml",
        f"[grammar]\n{grammar}\nchain = {{}}\nnumbers.small = [1, 2, 3, 5]\n[grammar.statements]\n{lines}",
    )
    return write("suite.toml", f'extends = "ladder-depth"\nconstructors = ["mine.toml"]\n{suite}')


@pytest.mark.parametrize(
    ("statement", "kind"), [("this = table[this]", "look-ups"), ("this = this + small", "sums")]
)
def test_a_chain_of_one_statement_compiles_and_so_does_its_frozen_spec(write, tmp_path, statement, kind):
    suite = compile_suite(own_chain(write, statement), tmp_path / "suite", count=11)
    chains = chains_in(suite.path)
    assert [[kind_of(step) for step in chain.steps] for chain in chains] == [[kind] * d for d in DEPTHS]
    again = compile_suite(suite.path / "private/spec.toml", tmp_path / "again")
    assert keyed_tasks(again.path) == keyed_tasks(suite.path)


@pytest.mark.parametrize(
    ("statements", "grammar", "reason"),
    [
        (["this = this + other"], "", "cannot hold `this = this \\+ other`"),
        (["this = this + other", "this = this + small"], "", "cannot hold `this = this \\+ other`"),
        (["this = this // 2"], "", "`this = this // 2` is not one-to-one"),
        (["this = this - small"], "", "leaves 0 to 255"),
        (["this = this + small"], "max_value = 25", "past `max_value`"),
    ],
)
def test_a_chain_that_cannot_grow_is_refused_with_the_reason(write, tmp_path, statements, grammar, reason):
    spec = own_chain(write, *statements, grammar=grammar, suite="dials.depth = [4]")
    with pytest.raises(InputError, match=reason):
        compile_suite(spec, tmp_path / "suite")


def test_kinds_can_be_kept_apart_only_if_each_constructor_has_one(write, tmp_path):
    with pytest.raises(InputError, match="'chain' has no `kind`"):
        compile_suite(write("spec.toml", 'extends = "ladder-depth"\nkinds_apart = true'), tmp_path / "suite")


def test_a_private_suite_keeps_its_kinds_apart_under_labels(slice_of):
    folder = slice_of("depth-profile", 4, f'private = true\nseed = "{"s" * 16}"\ndials.depth = [2]')
    kinds = {task.kind for task in Suite(folder)}
    assert len(kinds) == 4 and kinds.isdisjoint(KINDS)
    assert "products" not in (folder / "public/validation.json").read_text()


def test_a_fixed_program_that_fails_one_gate_stops_the_build_early(write, tmp_path):
    ir = "input x; let a = x; for i in range(200) { a = a * 7 + i }; output a"
    spec = f'extends = "ladder-short"\nconstructors = [{{ name = "slow", ir = "{ir}" }}]\n'
    with pytest.raises(CheckFailed, match="'step_cap' blocks it; all 3 candidates"):
        compile_suite(
            write("spec.toml", f"{spec}dials.work = [400]\ngates.step_cap = 1000"), tmp_path / "suite"
        )


@pytest.mark.slow
def test_no_guess_earns_over_a_tenth_on_a_rung(tmp_path):
    rungs = defaultdict(list)
    for chain in chains_in(compile_suite("depth-profile", tmp_path / "suite").path):
        rungs[chain.kind, chain.depth].append(chain)
    for place, chains in rungs.items():
        assert len({chain.text for chain in chains}) == 40
        assert max(Counter(chain.answer for chain in chains).values()) <= 4, place
    assert {type(chain.steps[0].value.op) for chain in rungs["sums", 1]} == {ast.Add, ast.Sub}
    for kind in KINDS:
        # A reader learns on one half what follows each last two steps, or which constant is lucky.
        deep = [chain for depth in DEPTHS[2:] for chain in rungs[kind, depth]]
        by_ending = by_place = 0
        for taught, tried in ((deep[::2], deep[1::2]), (deep[1::2], deep[::2])):
            seen = defaultdict(Counter)
            for chain in taught:
                for count in (0, 1, 2):
                    seen[ending(chain, count)][chain.answer] += 1
            for chain in tried:
                known = next(seen[ending(chain, count)] for count in (2, 1, 0) if seen[ending(chain, count)])
                by_ending += known.most_common(1)[0][0] == chain.answer
            by_place += places_of_the_answer(tried)[places_of_the_answer(taught).most_common(1)[0][0]]
        assert max(by_ending, by_place) <= 0.1 * len(deep), kind


def ending(chain, count):
    return tuple(map(ast.unparse, chain.steps[chain.depth - count :]))
