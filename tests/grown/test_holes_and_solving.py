"""A written algorithm's holes, and the parameters that are solved for."""

import json
import re

import pytest
from outsider import run_python
from suite_files import keyed_tasks

from benchfck import CheckFailed, InputError, compile_suite
from benchfck.base.seeds import Rng
from benchfck.base.specs import load_document
from benchfck.tasks.generate.constructor import load_constructor
from benchfck.toolchain.ir.printer import print_program

# It uses only what docs/algorithms.md says.
COIN_CHANGE = '''
solve = ["kinds", "amounts"]
ir = """
param kinds
param amounts
input x
array coins = [repeat(kinds, 1)]
array ways = [x, repeat(amounts, 0)]
for k in range(kinds) {
    coins[k] = (x + k) % 3 + 1
    for amount in range(coins[k], len(ways)) {
        ways[amount] += ways[amount - coins[k]] + k
    }
    output ways[amounts]
}
"""
[parameters]
kinds = { min = 1, max = 12 }
amounts = { min = 3, max = 200 }
'''
TABLES = """
[grammar.numbers]
small = [2, 3]
[grammar.expressions.mix]
"this + small * last" = 1
"this ^ last" = 1
[grammar.statements]
"this = this - last; this = mix" = 1
"""


@pytest.fixture
def constructor(write):
    def loaded(ir, keys="", tables=TABLES):
        return load_constructor(
            load_document(write("own.toml", f'{keys}\nir = """\n{ir}"""\n{tables}'), "constructor")
        )

    return loaded


def texts(constructor, count=30, dials=None):
    return {print_program(constructor.draw(Rng(seed), dials).program) for seed in range(count)}


def ladder_of(write, tmp_path, algorithm, dials, count=1):
    write("own.toml", algorithm)
    spec = f'extends = "workloads"\nconstructors = ["own.toml"]\ngates.max_attempts = 20\n[dials]\n{dials}'
    return compile_suite(write("suite.toml", spec), tmp_path / "suite", count=count).path


def test_a_new_algorithm_gives_a_ladder_with_no_python(write, tmp_path):
    rungs = [16, 32, 128, 512, 2048]
    tasks = keyed_tasks(ladder_of(write, tmp_path, COIN_CHANGE, f"work = {rungs}", count=5))
    assert {task["tier"] for task in tasks} == {1, 2, 3, 4, 5}
    for task in tasks:
        assert abs(task["work"] / rungs[task["tier"] - 1] - 1) <= 0.25
        assert (
            run_python(task["variables"]["program"], task["variables"]["input"])
            == json.loads(task["answer"])["output"]
        )


def test_parameters_meet_two_dials_at_once(write, tmp_path):
    suite = ladder_of(write, tmp_path, COIN_CHANGE, "work = 400\nmemory = [20, 50]", count=2)
    for task in keyed_tasks(suite):
        assert abs(task["work"] / 400 - 1) <= 0.25
        assert abs(task["memory"] / [20, 50][task["tier"] - 1] - 1) <= 0.25


def test_a_rung_out_of_reach_says_how_far(write, tmp_path):
    with pytest.raises(InputError, match=r"even with kinds=12, amounts=200, work is about 4,8\d\d"):
        ladder_of(write, tmp_path, COIN_CHANGE, "work = 16384")


def test_a_gap_between_values_names_the_nearest(write, tmp_path):
    gapped = COIN_CHANGE.replace("{ min = 1, max = 12 }", "1").replace("{ min = 3, max = 200 }", "[3, 200]")
    with pytest.raises(CheckFailed, match=r"(?s)'dials' blocks it.*with kinds=1, amounts=3, work is about"):
        ladder_of(write, tmp_path, gapped, "work = 64")


def test_a_draw_does_not_depend_on_what_was_solved_before():
    fresh, used = (load_constructor(load_document("insertion-sort", "constructor")) for _ in range(2))
    for work in (2048, 32, 200):
        texts(used, 2, {"work": work})
    assert texts(used, 4, {"work": 256}) == texts(fresh, 4, {"work": 256})


def test_an_expression_is_drawn_afresh_around_its_arguments(constructor):
    outputs = {"(x - 1 ^ 9)", "(x - 1 + 2 * 9)", "(x - 1 + 3 * 9)"}
    wanted = {f"input x\noutput {hole} * {small}" for hole in outputs for small in (2, 3)}
    assert texts(constructor("input x; output mix(x - 1, 9) * small"), 80) == wanted


def test_a_statement_changes_an_element(constructor):
    found = texts(constructor("input x; array m[2]; statement(m[1], x); output m[1]"))
    assert "input x\narray m[2]\nm[1] = m[1] - x\nm[1] = m[1] ^ x\noutput m[1]" in found


def test_lists_of_elements(constructor):
    ir = "param n = 4; input x; array m = [permutation(n), rising(n + 1), repeat(2, small)]; output m[x]"
    lists = [json.loads(re.search(r"m = (.*)", text)[1]) for text in texts(constructor(ir))]
    for values in lists:
        assert sorted(values[:4]) == [0, 1, 2, 3]
        assert values[4:9] == sorted(set(values[4:9]))
    assert {tuple(values[9:]) for values in lists} == {(2, 2), (2, 3), (3, 2), (3, 3)}


def test_the_programs_own_names_are_no_holes(constructor):
    assert texts(constructor("input x; let small = 7; output x + small")) == {
        "input x\nlet small = 7\noutput x + small"
    }


@pytest.mark.parametrize(
    ("body", "is_unrolled"),
    [("let a = x; output a", True), ("output x + i", False), ("if x == 1 { break }; output x", False)],
)
def test_a_loop_of_one_trip_gives_way_to_its_body(constructor, body, is_unrolled):
    (text,) = texts(constructor(f"input x; array m = [repeat(1, 0)]; for i in range(1) {{ {body} }}"))
    assert ("for" not in text) == is_unrolled


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("output mix(x)", "no line for 'mix' with 1 argument"),
        ("output mix(x, x, x, x)", "at most three arguments"),
        ("output " + "mix(x, " * 70 + "x" + ")" * 70, "pass the limit of 200 nodes"),
        ("output mix(x, y)", "unknown name 'y'"),
        ("output mix(x, x < 3)", "expected a u8, found a bool"),
        ("output mxi(x, x)", "unknown procedure 'mxi'"),
        ("if mix(x, x) { output x }", "expected a bool, found a u8"),
        ("output small(x)", "takes no arguments"),
        ("output statement(x, x)", "this hole has no value"),
        ("mix(x, x)", "is not used"),
        ("statement(x + 1, x)", "must be a variable or an element"),
        ("output repeat(2, x)", "gives the elements of an array"),
        ("array m = [repeat(x, 0)]", "COUNT is made of numbers and parameters"),
        ("array m = [rising(2, 3)]", r"write rising\(COUNT\)"),
        ("array m = [repeat(0, 1)]", "1 to 256 elements, not 0"),
        ("array m = [repeat(200, 1), repeat(200, 1)]", "1 to 256 elements, not 400"),
    ],
)
def test_a_bad_hole_is_refused_at_its_line(constructor, line, words):
    with pytest.raises(InputError, match=rf"own\.toml:4:.*{words}"):
        constructor(f"input x\n{line}\noutput x")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('solve = ["m"]', "'m' has no values"),
        ('solve = ["n", "n"]', "'n' is listed twice"),
        ('solve = ["n"]\ncoprime = ["n"]', "'n' is not drawn"),
    ],
)
def test_bad_keys_are_refused(constructor, keys, words):
    with pytest.raises(InputError, match=rf"own\.toml:\d+.*{words}"):
        constructor("param n; input x; output x + n", keys, "parameters.n = [1, 2]")


def test_a_grammar_alone_needs_its_first_values(write):
    with pytest.raises(InputError, match=r"grammar\.start: this key is required where there is no `ir`"):
        load_constructor(load_document(write("own.toml", TABLES), "constructor"))
