import tomllib
from pathlib import Path

import numpy as np
import pytest
from short_expressions import draw, table_of, tokens

from benchfck.families.function.shortcuts.search import certificate, find_short_expression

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
def test_the_share_of_random_short_expressions_that_is_caught(kind, count, least):
    share = np.mean([caught(table) for _, table in draw(kind, count)])
    print(f"{kind}: {share:.0%} of {count} caught")
    assert share >= least


def test_a_random_table_has_no_short_answer():
    assert not caught(np.random.default_rng(0).integers(0, 256, 256))


def test_the_certificate_claims_no_minimality():
    assert "no proof that none exists" in certificate(25)["claim"]
    assert certificate(0)["searched"] == []
