"""An index of truth tables, on disk, that finds near-duplicates without comparing every pair."""

import hashlib
import sqlite3

import numpy as np


class FunctionIndex:
    """Two tables are near if, after adding some constant to one, they differ on at most `tolerance` inputs.

    Cut into `tolerance + 1` blocks, near tables have a block with no difference, so each block is a key.
    """

    def __init__(self, tolerance: int) -> None:
        self._tolerance = tolerance
        self._store = sqlite3.connect("")  # a temporary file that SQLite deletes
        self._store.executescript(
            "CREATE TABLE functions (name TEXT, outputs BLOB);"
            "CREATE TABLE blocks (key BLOB, function INTEGER, PRIMARY KEY (key, function)) WITHOUT ROWID;"
        )

    def close(self) -> None:
        self._store.close()

    def _keys(self, table: bytes) -> list[bytes]:
        outputs, blocks = np.frombuffer(table, np.uint8), self._tolerance + 1
        shapes = (bytes([block]) + np.diff(outputs[block::blocks]).tobytes() for block in range(blocks))
        return [hashlib.blake2b(shape, digest_size=8).digest() for shape in shapes]

    def add(self, name: str, table: bytes) -> None:
        row = self._store.execute("INSERT INTO functions VALUES (?, ?)", (name, table)).lastrowid
        self._store.executemany("INSERT INTO blocks VALUES (?, ?)", [(key, row) for key in self._keys(table)])

    def nearest(self, table: bytes) -> tuple[str, bool] | None:
        """The name of a near table, and whether it is the very same; an equal one is preferred."""
        keys, found = self._keys(table), None
        query = (
            "SELECT name, outputs FROM functions WHERE rowid IN "
            f"(SELECT function FROM blocks WHERE key IN ({', '.join('?' * len(keys))})) ORDER BY rowid"
        )
        for name, other in self._store.execute(query, keys):
            if other == table:
                return name, True
            if not found and len(other) == len(table):
                offsets = np.frombuffer(table, np.uint8) - np.frombuffer(other, np.uint8)
                if len(table) - np.bincount(offsets).max() <= self._tolerance:
                    found = name, False
        return found
