import tomllib
from pathlib import Path

import numpy as np
import pytest
from short_expressions import draw, table_of, tokens

from benchfck.addons.padded.shortcuts.search import ShortAnswerGate, certificate, find_short_expression
from benchfck.tasks.generate.gates import Gates

X = np.arange(256)
CASES = tomllib.loads((Path(__file__).parents[1] / "cases/short-forms.toml").read_text())["case"]


def caught(table):
    """What the search finds is checked by Python itself."""
    found = find_short_expression(table.astype(np.uint8), 25)
    if found:
        text = found.text.replace("inputs[0]", "x").replace("inputs[1]", "y")
        assert tokens(text) == found.tokens < 25
        assert (table_of(text, 1 if len(table) == 256 else 2) == table).all()
    return bool(found)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["short"])
def test_functions_that_only_look_long(case):
    assert caught(table_of(case["long"]))


@pytest.mark.parametrize(
    ("kind", "count", "least"),
    [
        ("sums of products", 300, 0.90),
        ("polynomials", 100, 0.99),
        ("bitwise", 100, 0.95),
        ("any tree", 100, 0.75),
        ("two inputs", 60, 0.85),
    ],
)
@pytest.mark.slow
def test_the_share_of_random_short_expressions_that_is_caught(kind, count, least):
    share = np.mean([caught(table) for _, table in draw(kind, count)])
    print(f"{kind}: {share:.0%} of {count} caught")
    assert share >= least


@pytest.mark.parametrize("short", ["x//7*3+x%5", "(x*x+3*x)%256", "x&85^9"])
def test_a_function_that_differs_from_a_short_one_on_three_inputs_is_not_called_short(short):
    """The search fits on part of the table, so it must then check all of it."""
    assert caught(table_of(short))
    table = table_of(short).copy()
    table[[131, 200, 251]] ^= 64
    assert not caught(table)


def test_the_limit_is_the_one_that_the_certificate_states():
    table = table_of("x//7*3+x%5").astype(np.uint8)
    assert find_short_expression(table, certificate(10)["under_tokens"]).tokens == 9
    assert find_short_expression(table, certificate(9)["under_tokens"]) is None
    assert find_short_expression(X.astype(np.uint8), 0) is None
    assert ShortAnswerGate().report(Gates(min_answer_tokens=1)) == {}
