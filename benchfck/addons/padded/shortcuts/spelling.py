"""Sums of products of atoms, and their cheapest spelling."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from math import gcd
from typing import NamedTuple


class Atom(NamedTuple):
    """A factor, written in x and y. Unless it is `closed`, it needs parentheses anywhere but first."""

    text: str
    tokens: int
    closed: bool = False


X = Atom("x", 1, closed=True)

# Each sorted tuple of factors, to its coefficient. The empty tuple is the constant.
Polynomial = dict[tuple[Atom, ...], int]


class _Term(NamedTuple):
    factors: tuple[Atom, ...]
    coefficient: int


def solutions(factor: int, product: int, modulus: int) -> range:
    """Every n below the modulus for which factor * n is congruent to product."""
    common = gcd(factor, modulus)
    step = modulus // common
    if product % common:
        return range(0)
    return range(product // common * pow(factor // common, -1, step) % step, modulus, step)


def add(modulus: int, *polynomials: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for polynomial in polynomials:
        for factors, coefficient in polynomial.items():
            total[factors] = (total.get(factors, 0) + coefficient) % modulus
    return {factors: coefficient for factors, coefficient in total.items() if coefficient}


def least_tokens(polynomial: Polynomial, modulus: int) -> int:
    """A quick bound on what `spell` needs: each atom once, and each size of coefficient but one."""
    atoms = {atom for factors in polynomial for atom in factors}
    sizes = {min(c, modulus - c) for c in polynomial.values()} - {1}
    return sum(atom.tokens + 1 for atom in atoms) + 2 * max(0, len(sizes) - 1) - 1


def spell(polynomial: Polynomial, modulus: int) -> Atom:
    """An expression that is congruent to the polynomial."""
    return _join(_cheapest(polynomial, modulus), modulus)


def _cheapest(polynomial: Polynomial, modulus: int) -> list[_Term]:
    return min(_groupings(polynomial, modulus), key=lambda terms: _join(terms, modulus).tokens)


def _groupings(polynomial: Polynomial, modulus: int) -> Iterator[list[_Term]]:
    yield [_Term(*entry) for entry in polynomial.items()]
    for atom, uses in Counter(atom for factors in polynomial for atom in dict.fromkeys(factors)).items():
        if uses > 1:
            inner = {_without(f, atom): c for f, c in polynomial.items() if atom in f}
            term = _grouped(inner, modulus)
            rest = {f: c for f, c in polynomial.items() if atom not in f}
            yield [_Term((atom, *term.factors), term.coefficient), *_cheapest(rest, modulus)]
    for size, uses in Counter(min(c, modulus - c) for c in polynomial.values()).items():
        if uses > 2 and size > 1:
            inner = {
                f: 1 if c == size else modulus - 1 for f, c in polynomial.items() if size in (c, modulus - c)
            }
            rest = {f: c for f, c in polynomial.items() if f not in inner}
            yield [_Term((_parenthesized(inner, modulus),), size), *_cheapest(rest, modulus)]
    for factors, coefficient in polynomial.items():
        if len(set(factors)) == len(factors) == 2 and all((atom,) in polynomial for atom in factors):
            for a, b in permutations(factors):  # c*a*b + p*a + q*b is (c*a + q)*(b + p/c) - q*p/c
                for shift in solutions(coefficient, polynomial[a,], modulus)[:1]:
                    sums = {(a,): coefficient, (): polynomial[b,]}, {(b,): 1, (): shift}
                    rest = {f: c for f, c in polynomial.items() if f not in (factors, (a,), (b,))}
                    rest = add(modulus, rest, {(): -polynomial[b,] * shift})
                    yield [
                        _Term(tuple(_parenthesized(s, modulus) for s in sums), 1),
                        *_cheapest(rest, modulus),
                    ]


def _without(factors: tuple[Atom, ...], atom: Atom) -> tuple[Atom, ...]:
    position = factors.index(atom)
    return factors[:position] + factors[position + 1 :]


def _parenthesized(polynomial: Polynomial, modulus: int) -> Atom:
    return _closed(spell(polynomial, modulus))


def _grouped(polynomial: Polynomial, modulus: int) -> _Term:
    terms = _cheapest(polynomial, modulus)
    return terms[0] if len(terms) == 1 else _Term((_closed(_join(terms, modulus)),), 1)


def _closed(atom: Atom) -> Atom:
    return atom if atom.closed else Atom(f"({atom.text})", atom.tokens + 2, closed=True)


def _product(factors: tuple[Atom, ...], size: int) -> Atom:
    parts = sorted(factors, key=lambda atom: atom.closed)
    parts[1:] = map(_closed, parts[1:])
    if size != 1 or not parts:
        parts.append(Atom(str(size), 1))
    return Atom("*".join(part.text for part in parts), sum(part.tokens + 1 for part in parts) - 1)


def _join(terms: list[_Term], modulus: int) -> Atom:
    """A coefficient near the modulus is subtracted: -1 is then free, and small sums need no wrapping."""
    # The first term takes no sign, so one that would lose nothing by that goes first.
    first, *others = sorted(
        terms or [_Term((), 0)], key=lambda t: (t.coefficient == modulus - 1, len(t.factors))
    )
    text, tokens, _ = _product(*first)
    for factors, coefficient in others:
        negative = 2 * coefficient > modulus
        product = _product(factors, modulus - coefficient if negative else coefficient)
        text, tokens = text + "+-"[negative] + product.text, tokens + 1 + product.tokens
    return Atom(text, tokens)
