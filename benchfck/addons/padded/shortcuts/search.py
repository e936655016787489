"""The search as a whole. Its parts only propose: nothing counts until the scorer's own evaluator agrees."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from benchfck.addons.padded.shortcuts.enumeration import MAX_OPERATORS, enumerated
from benchfck.addons.padded.shortcuts.families import MAX_DEGREE, expansions, masked, other_moduli
from benchfck.addons.padded.shortcuts.products import MAX_MODULUS, bank_sizes
from benchfck.addons.padded.shortcuts.spelling import Polynomial, least_tokens, spell
from benchfck.addons.padded.shortcuts.two_inputs import expansions_of_two, swapped, with_inputs
from benchfck.base.jit import Bytes
from benchfck.tasks.answers.expression import parse_expression
from benchfck.tasks.generate.candidate import Function, Reference, Rejected
from benchfck.tasks.generate.gates import Gates
from benchfck.tasks.generate.hooks import BuildHook


class ShortAnswerGate(BuildHook):
    def check_reference(self, function: Function, reference: Reference, limits: Gates) -> None:
        if reference.tokens < limits.min_answer_tokens:
            raise Rejected("short_answer", f"the reference has {reference.tokens} tokens")
        if short := find_short_expression(function.table, limits.min_answer_tokens):
            raise Rejected("short_answer", f"{short.text} has {short.tokens} tokens")

    def report(self, limits: Gates) -> dict[str, Any]:
        return {"search": certificate(limits.min_answer_tokens)} if limits.min_answer_tokens > 1 else {}


def find_short_expression(table: Bytes, under: int) -> Reference | None:
    """Some expression of fewer than `under` tokens that equals the table on every input."""
    if under <= 1:
        return None
    input_count = 1 if len(table) == 256 else 2
    for text in _proposals(table, under - 1) if input_count == 1 else _proposals_of_two(table, under - 1):
        expression = parse_expression(with_inputs(text))
        if expression.tokens < under:
            values, valid = expression.evaluate(input_count)
            if valid.all() and np.array_equal(values, table):
                return Reference(with_inputs(text), expression.tokens)
    return None


def _spelt(polynomials: Iterable[Polynomial], budget: int) -> Iterator[str]:
    for polynomial in polynomials:
        if least_tokens(polynomial, 256) <= budget and (body := spell(polynomial, 256)).tokens <= budget:
            yield from (body.text, f"{body.text}&255")


def _proposals(table: Bytes, budget: int) -> Iterator[str]:
    yield from _spelt(expansions(table, budget), budget)
    yield from other_moduli(table, budget)
    yield from masked(table, budget)
    yield from enumerated(table)


def _proposals_of_two(table: Bytes, budget: int) -> Iterator[str]:
    grid = table.reshape(256, 256)
    if (grid == grid[:, :1]).all():
        yield from _proposals(grid[:, 0], budget)
    elif (grid == grid[:1]).all():
        yield from map(swapped, _proposals(grid[0], budget))
    else:
        yield from _spelt(expansions_of_two(grid, budget), budget)


def certificate(under: int) -> dict[str, Any]:
    """What the gate looked for, for a suite's validation report."""
    alone, paired = bank_sizes()
    return {
        "under_tokens": under,
        "claim": f"For no item did this search find an expression under {under} tokens. "
        "That is no proof that none exists, nor that the reference is the shortest.",
        "searched": [
            f"every expression of one input with up to {MAX_OPERATORS} binary operators "
            "and literals 0 to 256",
            "sums of x, x % p, x // p and x // p % q, under any final modulus, in their cheapest spelling",
            f"such a sum plus one of {alone:,} products and nested atoms with moduli up to {MAX_MODULUS}, "
            f"or plus any two of {paired:,} of them",
            f"polynomials up to degree {MAX_DEGREE}, under any final modulus",
            "such a sum plus a multiple of x & n, x | n or x ^ n; such a sum xor a mask; "
            "masked affine functions",
            "with two inputs: sums of products of the above in one input with atoms in the other, "
            "and atoms such as (x + y) % p, x * y % p and x ^ y",
        ],
    }
