"""Structural families of one input: sums of products, polynomials, other moduli and bitwise forms."""

from collections.abc import Iterator
from functools import cache
from math import factorial

import numpy as np

from benchfck.addons.padded.shortcuts.linear import (
    digit,
    is_sparse,
    linear_sums,
    quotient,
    spectrum,
    transform,
)
from benchfck.addons.padded.shortcuts.products import MAX_MATCHES, MAX_MODULUS, nonlinear_parts
from benchfck.addons.padded.shortcuts.spelling import Atom, Polynomial, X, add, solutions, spell
from benchfck.base.jit import Bytes, Ints

MAX_DEGREE = 5
_X = np.arange(256)
_POWERS_OF_TWO = [2, 4, 8, 16, 32, 64, 128]
# No short linear sum has spectrum entries at more than two of these.
_PRIMES = [131, 137, 149, 157, 167, 179, 191, 199, 211, 227, 239, 251]


def expansions(table: Bytes, budget: int) -> Iterator[Polynomial]:
    """Polynomials in atoms that equal the table modulo 256, and might be spelt in `budget` tokens."""
    entries = spectrum(table) & 255
    yield from linear_sums(entries, 256, budget + 1)
    yield from _polynomials(table.astype(np.int64), 256, MAX_DEGREE)
    for parts in (nonlinear_parts(table), _bit_terms(entries)):
        for terms, rest in parts:
            if (room := budget - spell(terms, 256).tokens) >= 0:
                factors = {atom for product in terms for atom in product}
                yield from (add(256, terms, linear) for linear in linear_sums(rest, 256, room, factors))


def other_moduli(table: Bytes, budget: int) -> Iterator[str]:
    """A linear sum or a polynomial, reduced by a modulus other than 256. These are the periodic forms."""
    moduli = np.arange(max(2, int(table.max()) + 1), 256)
    values, entries = table.astype(np.int64), spectrum(table)
    bodies = [
        (m, linear_sums(entries, m, budget)) for m in moduli[is_sparse(entries % moduli[:, None])].tolist()
    ]
    common = np.gcd.reduce(np.diff(values, MAX_DEGREE + 1))
    bodies += [(m, _polynomials(values, m, MAX_DEGREE)) for m in moduli[common % moduli == 0].tolist()]
    for modulus, polynomials in bodies:
        for polynomial in polynomials:
            if (body := spell(polynomial, modulus)).tokens + 2 <= budget:
                yield from (f"{body.text}%{modulus}", f"({body.text})%{modulus}")


def _polynomials(values: Ints, modulus: int, degree: int) -> Iterator[Polynomial]:
    """The highest difference of a polynomial is its leading coefficient times a factorial."""
    if degree < 0:
        yield {}
        return
    differences = np.diff(values, degree) % modulus
    if (differences == differences[0]).all():
        for leading in solutions(factorial(degree), int(differences[0]), modulus)[:8]:
            for lower in _polynomials((values - leading * _X**degree) % modulus, modulus, degree - 1):
                yield add(modulus, lower, {(X,) * degree: leading})


@cache
def _bit_atoms() -> tuple[list[Atom], Ints]:
    tables = {"&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor}
    atoms = {
        Atom(f"(x{op}{n})", 5, closed=True): apply(_X, n)
        for op, apply in tables.items()
        for n in range(1, 256)
    }
    return list(atoms), spectrum(np.array(list(atoms.values()))) & 255


def _bit_terms(entries: Ints) -> Iterator[tuple[Polynomial, Ints]]:
    """A multiple of x & n, x | n or x ^ n, which has spectrum entries only at powers of two."""
    present = np.count_nonzero(entries[_POWERS_OF_TWO])
    if present > 1 and is_sparse(np.where(np.isin(_X, _POWERS_OF_TWO), 0, entries)):
        atoms, spectra = _bit_atoms()
        multiples = spectra[:, None, _POWERS_OF_TWO].astype(np.uint8) * _X[:, None].astype(np.uint8)
        left = (multiples != entries[_POWERS_OF_TWO].astype(np.uint8)).sum(axis=2)
        for atom, c in np.argwhere(left == min(left.min(), present - 2))[:MAX_MATCHES].tolist():
            yield {(atoms[atom],): c}, entries - c * spectra[atom]


@cache
def _masks() -> tuple[list[Atom], Bytes]:
    moduli = range(2, MAX_MODULUS + 1)
    masks = {Atom(str(n), 1): np.full(256, n) for n in range(1, 256)} | {X: _X}
    masks |= {quotient(p): _X // p for p in moduli} | {digit(1, p): _X % p for p in moduli}
    masks |= {Atom(f"x*{n}", 3): _X * n for n in range(2, 256)}
    return list(masks), np.array(list(masks.values())).astype(np.uint8)


def masked(table: Bytes, budget: int) -> Iterator[str]:
    """A linear sum xor a simple mask, and an affine function with some bits forced."""
    masks, tables = _masks()
    unmasked = tables ^ table
    strays = np.count_nonzero((unmasked @ transform()[_PRIMES].T).astype(np.int64) & 255, axis=1)
    for row in np.flatnonzero(strays <= 2):
        for linear in linear_sums(spectrum(unmasked[row]), 256, budget - masks[row].tokens):
            body, mask = spell(linear, 256).text, masks[row].text
            yield from (f"{body}^{mask}", f"{body}&255^{mask}", f"({body}^{mask})&255")
    always = int(np.bitwise_and.reduce(table))
    if (varying := int(np.bitwise_or.reduce(table)) ^ always) != 255:
        slopes, offsets = np.indices((256, 256)).reshape(2, -1)
        for x in range(256):
            fits = (slopes * x + offsets ^ int(table[x])) & varying == 0
            slopes, offsets = slopes[fits], offsets[fits]
        for slope, offset in zip(slopes[:1], offsets[:1], strict=True):
            yield f"x*{slope}+{offset}&{varying}|{always}"
