"""Reading a table as a sum of x, x//p, x%p and x//p%q.

The functions x//m, with a constant, are a basis of all tables, and a table's coefficients in that basis, its
spectrum, are the Moebius transform of its first differences. Since x%p is x - p*(x//p), and x//p%q is
x//p - q*(x//(p*q)), a short sum of these atoms has a spectrum with few entries.
"""

from collections.abc import Collection, Iterator
from functools import cache
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchfck.addons.padded.shortcuts.spelling import Atom, Polynomial, X, solutions
from benchfck.base.jit import Ints

# No sum that fits in 31 tokens has more entries than this, the constant and x aside.
MAX_ENTRIES = 8


def quotient(p: int) -> Atom:
    return X if p == 1 else Atom(f"x//{p}", 3)


def digit(p: int, q: int) -> Atom:
    return Atom(f"x%{q}", 3) if p == 1 else Atom(f"x//{p}%{q}", 5)


@cache
def transform() -> NDArray[np.float64]:
    """The matrix from a table to its spectrum. Floats hold its small integers exactly, and are faster."""
    matrix = np.eye(256) - np.eye(256, k=-1)
    for m in range(1, 128):
        matrix[2 * m :: m] -= matrix[m]
    return matrix


def spectrum(tables: NDArray[Any]) -> Ints:
    """Of one table, or of each row."""
    entries: Ints = (tables @ transform().T).astype(np.int64)
    return entries


def is_sparse(spectra: Ints) -> Any:
    return np.count_nonzero(spectra[..., 2:], axis=-1) <= MAX_ENTRIES


def linear_sums(
    entries: Ints, modulus: int, budget: int, factors: Collection[Atom] = ()
) -> Iterator[Polynomial]:
    """The sums with this spectrum that might add no more than `budget` tokens to an expression.

    An atom in `factors` already stands in a product, so adding a multiple of it can be as cheap as `+ 3`.
    """
    entries = entries % modulus
    if is_sparse(entries):
        constant: Polynomial = {(): int(entries[0])} if entries[0] else {}
        remaining = {int(m): int(entries[m]) for m in np.flatnonzero(entries) if m}
        # Factoring can absorb the constant, but only beside a product.
        yield from _peel(remaining, constant, modulus, budget - 2 * bool(constant and not factors), factors)


def _peel(
    remaining: dict[int, int], chosen: Polynomial, modulus: int, budget: int, factors: Collection[Atom]
) -> Iterator[Polynomial]:
    if budget < 2 * (len(remaining) - 1):
        return
    m = max(remaining, default=1)
    if m == 1:
        yield from _with_multiple_of_x(chosen, remaining.get(1, 0), modulus)
        return
    rest = {other: value for other, value in remaining.items() if other != m}
    options = [(quotient(m), remaining[m], rest)]
    for p in (p for p in range(1, m // 2 + 1) if m % p == 0):
        possible = solutions(-m // p, remaining[m], modulus)
        liked = [n for n in (rest.get(p, 0), 1, modulus - 1) if n in possible]
        for n in dict.fromkeys(liked or possible[:1]):
            after = rest | {p: (rest.get(p, 0) - n) % modulus}
            options.append((digit(p, m // p), n, {other: value for other, value in after.items() if value}))
    sizes = {1, *(min(c, modulus - c) for c in chosen.values())}
    for atom, n, after in options:
        cost = 2 if atom in factors else atom.tokens + 1 + 2 * (min(n, modulus - n) not in sizes)
        if cost <= budget:
            yield from _peel(after, chosen | {(atom,): n}, modulus, budget - cost, factors)


def _with_multiple_of_x(chosen: Polynomial, multiple: int, modulus: int) -> Iterator[Polynomial]:
    """Where n*p wraps to zero, n*x is also n*(x%p), so a residue that is already there may take it in."""
    for factors, coefficient in chosen.items():
        p = factors[0].text.removeprefix("x%") if multiple and factors else ""
        if p.isdigit() and multiple % (modulus // gcd(int(p), modulus)) == 0:
            yield chosen | {factors: (coefficient + multiple) % modulus}
            return
    yield chosen | {(X,): multiple} if multiple else chosen
