"""Explicit-level programs: rows that name their cell and their jump target, and what each one means."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchfck.base.jit import Flags, Ints
from benchfck.toolchain.machine.program import (
    ADD,
    CLOSE,
    LEFT,
    MAX_INSTRUCTIONS,
    OPEN,
    RIGHT,
    SUBTRACT,
    TAPE_CELLS,
    Carrier,
    Malformed,
    codes_of,
    partners_of,
    pointer_after_each,
    text_of,
)

MOVE = RIGHT


@dataclass(frozen=True)
class ExplicitRows:
    """Parallel arrays. A kind is MOVE or a tape op; a move's cell is where it ends; jumps have a target."""

    kinds: Ints
    cells: Ints
    counts: Ints
    targets: Ints


@lru_cache(maxsize=2)  # every explicit encoding asks for a program and its edit in turn
def rows_of(program: str, carrier: Carrier) -> ExplicitRows:
    """The rows of a program whose loops each end on the cell where they start."""
    codes = codes_of(program)
    is_last = np.ones(len(codes), np.bool_)
    if carrier != "expanded":
        is_last[:-1] = (codes[1:] != codes[:-1]) | (codes[:-1] > SUBTRACT)
    lasts = np.flatnonzero(is_last)
    counts = np.diff(lasts, prepend=-1)
    if carrier == "omitted":
        lasts, counts = lasts[codes[lasts] > LEFT], counts[codes[lasts] > LEFT]
    kinds = codes[lasts]
    targets = np.where(kinds >= OPEN, partners_of(kinds) + 1, 0)
    cells = pointer_after_each(codes)[lasts]
    return ExplicitRows(np.where(kinds == LEFT, MOVE, kinds).astype(np.int64), cells, counts, targets)


def row_ends(rows: ExplicitRows) -> Ints:
    """For each row, how many instructions it and the rows before it stand for."""
    return np.cumsum(np.abs(np.diff(rows.cells, prepend=0)) + np.where(rows.kinds == MOVE, 0, rows.counts))


def program_of(rows: ExplicitRows, carrier: Carrier) -> str:
    """The instructions that the rows stand for, step for step. Every operand is checked, none is trusted."""
    kinds, cells, counts = rows.kinds, rows.cells, rows.counts
    _require(cells < TAPE_CELLS, f"the tape ends at cell {TAPE_CELLS - 1:,}")
    _require(counts > 0, "a count is at least 1")
    distances = np.diff(cells, prepend=0)
    moves = kinds == MOVE
    _require(
        ~moves | (np.abs(distances) == counts), "the count is not the distance from the pointer to the cell"
    )
    if carrier != "omitted":
        _require(moves | (distances == 0), "the pointer is not on this cell")
    jumps, partners = kinds >= OPEN, partners_of(kinds.astype(np.uint8))
    _require(
        ~jumps | (rows.targets == partners + 1), "a jump's target must be the row after its matching jump"
    )
    _require((kinds != CLOSE) | (cells == cells[partners]), "a loop must end on the cell where it starts")
    lengths = np.column_stack((np.abs(distances), np.where(moves, 0, counts)))
    _require(np.cumsum(lengths.sum(axis=1)) <= MAX_INSTRUCTIONS, f"over {MAX_INSTRUCTIONS:,} instructions")
    codes = np.column_stack((np.where(distances < 0, LEFT, RIGHT), np.maximum(kinds, ADD)))
    return text_of(np.repeat(codes.ravel().astype(np.uint8), lengths.ravel()))


def _require(holds: Flags, message: str) -> None:
    if not holds.all():
        raise Malformed(message, int(np.argmin(holds)))
