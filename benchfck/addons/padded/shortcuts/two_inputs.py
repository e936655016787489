"""Tables of two inputs, read as g(x) + h(y) plus terms that hold both."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, product

import numpy as np

from benchfck.addons.padded.shortcuts.families import expansions
from benchfck.addons.padded.shortcuts.linear import MAX_ENTRIES, digit, quotient, spectrum
from benchfck.addons.padded.shortcuts.products import MAX_MODULUS
from benchfck.addons.padded.shortcuts.spelling import Atom, Polynomial, add, least_tokens
from benchfck.base.jit import Bytes
from benchfck.base.seeds import Rng
from benchfck.tasks.answers.expression import parse_expression

_SWAP = str.maketrans("xy", "yx")
_READINGS_TRIED, _READINGS_KEPT = 16, 4
_MAX_COMBINATIONS = 2_000
# No product of a factor in x and a factor in y adds fewer tokens than this.
_LEAST_TERM = 4


def swapped(text: str) -> str:
    return text.translate(_SWAP)


def with_inputs(text: str) -> str:
    return text.replace("x", "inputs[0]").replace("y", "inputs[1]")


def expansions_of_two(grid: Bytes, budget: int) -> Iterator[Polynomial]:
    """`grid[x, y]` is the output."""
    for atom, c, rest in _joint_terms(grid):
        yield from (add(256, {(atom,): c}, *parts) for parts in product(*_separate(rest, budget)))
    separate, mixed = _separate(grid, budget), _mixed(grid)
    combinations = (
        add(256, *parts)
        for flip, part in ((False, mixed), (True, mixed.T))
        for terms in _factor_out_y(_columns(part), budget // _LEAST_TERM)
        for parts in product(*separate, *(_times(atom, cofactor, budget, flip) for atom, cofactor in terms))
    )
    yield from islice(combinations, _MAX_COMBINATIONS if all(separate) else 0)


def _mixed(grid: Bytes) -> Bytes:
    """What is left without g(x) and h(y)."""
    mixed: Bytes = grid - grid[:, :1] - grid[:1] + grid[:1, :1]
    return mixed


def _readings(table: Bytes, budget: int) -> list[Polynomial]:
    """A simple table has countless roundabout readings, and the plain ones come first."""
    found = islice(expansions(table, budget), _READINGS_TRIED)
    return sorted(found, key=lambda polynomial: least_tokens(polynomial, 256))[:_READINGS_KEPT]


def _swap(polynomial: Polynomial) -> Polynomial:
    return {tuple(sorted(a._replace(text=swapped(a.text)) for a in f)): c for f, c in polynomial.items()}


def _separate(grid: Bytes, budget: int) -> list[list[Polynomial]]:
    return [_readings(grid[:, 0], budget), [*map(_swap, _readings(grid[0] - grid[0, :1], budget))]]


def _times(atom: Atom, cofactor: Bytes, budget: int, flip: bool) -> list[Polynomial]:
    in_y = atom._replace(text=swapped(atom.text))
    products = [{tuple(sorted((*f, in_y))): c for f, c in p.items()} for p in _readings(cofactor, budget)]
    return [*map(_swap, products)] if flip else products


def _columns(mixed: Bytes) -> dict[int, Bytes]:
    """The spectrum in y. Each entry is a table in x."""
    entries = spectrum(mixed).astype(np.uint8)
    return {int(m): entries[:, m] for m in np.flatnonzero(entries.any(axis=0))}


def _factor_out_y(columns: dict[int, Bytes], most: int) -> Iterator[list[tuple[Atom, Bytes]]]:
    """As `linear_sums`, with a table in x for each coefficient."""
    if not columns:
        yield []
    if not columns or len(columns) > min(2 * most, MAX_ENTRIES):
        return
    m = max(columns)
    rest = {other: column for other, column in columns.items() if other != m}
    options = [(quotient(m), columns[m], rest)]
    for p in (p for p in rest if m % p == 0):
        minus_q = np.uint8(-m // p % 256)
        if np.array_equal(rest[p] * minus_q, columns[m]):
            options.append((digit(p, m // p), rest[p], {o: column for o, column in rest.items() if o != p}))
        elif minus_q % 2:
            cofactor = columns[m] * np.uint8(pow(int(minus_q), -1, 256))
            options.append((digit(p, m // p), cofactor, rest | {p: rest[p] - cofactor}))
    for atom, cofactor, after in reversed(options):
        yield from ([(atom, cofactor), *others] for others in _factor_out_y(after, most - 1))


def _grid_of(atom: Atom) -> Bytes:
    values, _ = parse_expression(with_inputs(atom.text)).evaluate(2)
    return values.astype(np.uint8).reshape(256, 256)


@cache
def _joint_bank() -> tuple[list[Atom], list[int], Bytes]:
    """Atoms that hold both inputs, and their mixed parts at a fixed sample of places."""
    atoms = [Atom(f"(x{operator}y)", 5, closed=True) for operator in "&|^"]
    for n, operator in product(range(1, MAX_MODULUS + 1), ("%", "//")):
        atoms += [Atom(f"{text}{operator}{n}", 7) for text in ("(x+y)", "(x-y)", "(y-x)", "(x^y)") if n > 1]
        atoms += [
            Atom(f"x{operator}(y+{n})", 7),
            Atom(f"y{operator}(x+{n})", 7),
            Atom(f"x*y{operator}{n}", 5),
        ]
    places = Rng("joint terms").sample(256 * 256, 48)
    return atoms, places, np.array([_mixed(_grid_of(atom)).ravel()[places] for atom in atoms])


def _joint_terms(grid: Bytes) -> Iterator[tuple[Atom, int, Bytes]]:
    atoms, places, samples = _joint_bank()
    if (wanted := _mixed(grid).ravel()[places]).any():
        multiples = samples[:, None] * np.arange(256, dtype=np.uint8)[:, None]
        for row, c in np.argwhere((multiples == wanted).all(axis=2))[:_READINGS_KEPT].tolist():
            yield atoms[row], c, grid - _grid_of(atoms[row]) * np.uint8(c)
