"""Finding the one or two nonlinear terms whose removal leaves a short linear sum.

Every term in a bank has a signature: a few fixed mixtures of its spectrum above MAX_MODULUS, where x, x%p and
x//p have no entries. A table that is c times a term, plus such atoms, has c times the term's signature.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from benchfck.addons.padded.shortcuts.linear import digit, is_sparse, quotient, spectrum, transform
from benchfck.addons.padded.shortcuts.spelling import Atom, Polynomial, X, add
from benchfck.base.jit import Bytes, Flags, Ints, jit
from benchfck.base.seeds import Rng

MAX_MODULUS = 32
# Each group of columns sees a third of the spectrum, so two stray entries leave one group clean.
_GROUPS, _WIDTH = 3, 4
# A table that matches more terms than this is degenerate; the cheapest terms are tried.
MAX_MATCHES = 400
_MAX_FIRST_TERMS = 48
_FILTER_BITS = 22


@dataclass(frozen=True)
class _Bank:
    """Row n is the product of `factors[n]`, cheapest first. The first `paired` are also tried in twos."""

    atoms: list[Atom]
    tables: Bytes
    factors: NDArray[np.int16]
    signatures: Bytes
    paired: int

    def term(self, row: int, coefficient: int) -> Polynomial:
        return {tuple(sorted(self.atoms[atom] for atom in self.factors[row] if atom)): coefficient}

    def values(self, rows: Ints, coefficients: Ints) -> Bytes:
        product: Bytes = self.tables[self.factors[rows]].prod(axis=1, dtype=np.uint8)
        return product * coefficients.astype(np.uint8)[:, None]


def _atom_families() -> tuple[dict[Atom, Ints], ...]:
    x, moduli = np.arange(256), range(2, MAX_MODULUS + 1)
    basic = {X: x} | {digit(1, p): x % p for p in moduli} | {quotient(p): x // p for p in moduli}
    digits = {digit(p, q): x // p % q for p in moduli for q in moduli if p * q < 256}
    others = {}
    for p in moduli:
        others[Atom(f"x*x%{p}", 5)], others[Atom(f"x*x//{p}", 5)] = x * x % p, x * x // p
        for n in range(1, p):
            others[Atom(f"(x+{n})%{p}", 7)], others[Atom(f"(x+{n})//{p}", 7)] = (x + n) % p, (x + n) // p
        for n in range(2, p):
            others[Atom(f"x*{n}%{p}", 5)], others[Atom(f"x*{n}//{p}", 5)] = x * n % p, x * n // p
            others[Atom(f"x%{p}%{n}", 5)], others[Atom(f"x%{p}//{n}", 5)] = x % p % n, x % p // n
    return basic, digits, others


@cache
def _mixtures() -> NDArray[np.float32]:
    """One row for each column of a signature, to be multiplied by a table."""
    rng, weights = Rng("signatures"), np.zeros((_GROUPS, _WIDTH, 256))
    for place, m in enumerate(rng.shuffled(range(MAX_MODULUS + 1, 256))):
        weights[place % _GROUPS, :, m] = [rng.below(256) | (column == 0) for column in range(_WIDTH)]
    return (weights.reshape(-1, 256) @ transform() % 256).astype(np.float32)


def _signatures(left: Bytes, right: Bytes) -> Bytes:
    """Of every product of a left table and a right one. Sums stay below 2**24, so float32 is exact."""
    columns = [
        ((right * mixture).astype(np.float32) @ left.T.astype(np.float32)).astype(np.int32).astype(np.uint8)
        for mixture in _mixtures().astype(np.uint8)
    ]
    return np.stack(columns).transpose(2, 1, 0)


@cache
def _bank() -> _Bank:
    basic, digits, others = _atom_families()
    every = {Atom("1", 1): np.ones(256, np.int64)} | basic | digits | others
    tables = np.array(list(every.values())).astype(np.uint8)
    end_basic, end_digits = 1 + len(basic), 1 + len(basic) + len(digits)
    pairs = np.array([*combinations_with_replacement(range(1, end_basic), 2)])
    of_two = _signatures(tables[:end_digits], tables[:end_digits])
    of_three = _signatures(tables[pairs].prod(axis=1, dtype=np.uint8), tables[:end_basic])
    singles = np.arange(end_digits, len(tables))
    pair, third = np.nonzero(np.arange(end_basic) >= pairs[:, 1:])
    low, high = np.triu_indices(end_digits)
    low, high = low[(low > 0) & (high >= end_basic)], high[(low > 0) & (high >= end_basic)]
    parts = [
        ((*pairs.T, 0), of_two[pairs[:, 0], pairs[:, 1]]),
        ((singles, 0, 0), _signatures(tables[singles], tables[:1])[:, 0]),
        ((*pairs[pair].T, third), of_three[pair, third]),
        ((low, high, 0), of_two[low, high]),
    ]
    factors = np.concatenate([np.column_stack(np.broadcast_arrays(*atoms)) for atoms, _ in parts])
    signatures = np.concatenate([signature for _, signature in parts])
    # Of the wider terms, x*x*atom and x*digit are short enough to leave room for a second term.
    is_paired = (factors[:, 0] == 1) & ((factors[:, 1] == 1) | (factors[:, 2] == 0))
    is_paired[: len(pairs) + len(singles)] = True
    order = np.argsort(~is_paired, kind="stable")
    columns = np.ascontiguousarray(signatures[order].T)
    return _Bank(list(every), tables, factors[order].astype(np.int16), columns, int(is_paired.sum()))


def _multiples(signatures: Bytes, wanted: Bytes, most: int) -> Ints:
    """Rows of (term, c), for the terms whose signature times c is `wanted`."""
    found, crossed = np.empty((most, 2), np.int64), np.empty(signatures.shape[1], np.uint8)
    return found[: _find_multiples(signatures, wanted, crossed, found)]


@jit
def _find_multiples(signatures: Bytes, wanted: Bytes, crossed: Bytes, found: Ints) -> int:
    pivot, count = 0, signatures.shape[1]
    for column in range(len(wanted)):  # the entry with the fewest factors of two fixes c best
        value, best = np.int64(wanted[column]) | 256, np.int64(wanted[pivot]) | 256
        if value & -value < best & -best:
            pivot = column
    total, other = 0, (pivot + 1) % len(wanted)
    if not wanted[pivot]:
        return 0
    at_pivot, at_other = signatures[pivot], signatures[other]
    wanted_pivot, wanted_other = wanted[pivot], wanted[other]
    for term in range(count):
        crossed[term] = at_pivot[term] * wanted_other - at_other[term] * wanted_pivot
    for term in range(count):
        if crossed[term] or not at_pivot[term]:
            continue
        c, rest = 0, np.int64(wanted_pivot)
        low = np.int64(at_pivot[term]) & -np.int64(at_pivot[term])
        for bit in range(8):
            if rest & (low << bit) & 255:
                c, rest = c | 1 << bit, rest - (np.int64(at_pivot[term]) << bit)
        column = 0
        while column < len(wanted) and np.uint8(c * signatures[column, term]) == wanted[column]:
            column += 1
        if column == len(wanted):
            found[total, 0], found[total, 1] = term, c
            total += 1
            if total == len(found):
                break
    return total


def _packed(signatures: Bytes) -> Ints:
    """The low four bits of each column, in one word, with a spare bit above each for borrowing."""
    shifts = (5 * np.arange(len(signatures))).reshape(-1, *[1] * (signatures.ndim - 1))
    words: Ints = ((signatures & 15).astype(np.int64) << shifts).sum(axis=0)
    return words


def _slots(words: Ints) -> Ints:
    return words * 0x2545F4914F6CDD1D >> (64 - _FILTER_BITS) & (1 << _FILTER_BITS) - 1


@cache
def _low_multiples() -> tuple[Ints, Ints, Flags]:
    """Every paired term times 0 to 15, modulo 16: in term order, sorted, and as a filter."""
    bank = _bank()
    words = _packed(
        np.multiply.outer(bank.signatures[:, : bank.paired], np.arange(16, dtype=np.uint8))
    ).ravel()
    present = np.zeros(1 << _FILTER_BITS, np.bool_)
    present[_slots(words)] = True
    return words, np.sort(words), present


def _low_pairs(signature: Bytes) -> Iterator[tuple[int, int, Ints]]:
    """Meeting in the middle modulo 16: a term, c, and the terms of which a multiple is left without it."""
    words, ordered, present = _low_multiples()
    low_bits = _packed(np.full(len(signature), 15, np.uint8))
    rests = ((_packed(signature) | (low_bits << 1 & ~low_bits)) - words) & low_bits
    hits = np.flatnonzero(present[_slots(rests)] & (words != 0))
    hits = hits[ordered[np.minimum(ordered.searchsorted(rests[hits]), len(ordered) - 1)] == rests[hits]]
    for hit in hits[:_MAX_FIRST_TERMS].tolist():
        yield hit // 16, hit % 16, np.unique(np.flatnonzero(words == rests[hit]) // 16)


def nonlinear_parts(table: Bytes) -> Iterator[tuple[Polynomial, Ints]]:
    """One or two terms, and the sparse spectrum of what the table holds besides them."""
    bank = _bank()
    signature = (_mixtures() @ table.astype(np.float32)).astype(np.int64).astype(np.uint8)
    found: dict[tuple[int, int, int, int], None] = {}
    for group in (slice(start, start + _WIDTH) for start in range(0, _GROUPS * _WIDTH, _WIDTH)):
        matches = _multiples(bank.signatures[group], signature[group], MAX_MATCHES)
        found |= {(term, c, 0, 0): None for term, c in matches.tolist()}
    for first, low, seconds in _low_pairs(signature):
        among = np.ascontiguousarray(bank.signatures[:, seconds])
        for c in range(low, 256, 16):
            rest = signature - bank.signatures[:, first] * np.uint8(c)
            for place, d in _multiples(among, rest, _MAX_FIRST_TERMS).tolist():
                if first != (second := int(seconds[place])) and (second, d, first, c) not in found:
                    found[first, c, second, d] = None
    rows = np.array([*found][: 4 * MAX_MATCHES], np.int64).reshape(-1, 4)
    rests = spectrum(table - bank.values(*rows.T[:2]) - bank.values(*rows.T[2:])) & 255
    for row in np.flatnonzero(is_sparse(rests)):
        first, c, second, d = rows[row].tolist()
        yield add(256, bank.term(first, c), bank.term(second, d)), rests[row]


def bank_sizes() -> tuple[int, int]:
    """How many terms are tried alone, and how many in twos."""
    return len(_bank().factors), _bank().paired
