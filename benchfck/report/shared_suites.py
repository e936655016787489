"""Opening many runs of one suite, without reading its index and keys again for each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from benchfck.report.summary import open_runs
from benchfck.run.store.reader import StoredRun
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import IndexEntry, Key

# With fewer runs, the memory matters more than the time.
_FEWEST_SHARING = 4


class _SharedSuite(FrozenSuite):
    @cached_property
    def _index(self) -> list[IndexEntry]:
        return list(super().index())

    @cached_property
    def _keys(self) -> list[Key]:
        return list(super().keys())

    def index(self) -> Iterator[IndexEntry]:
        return iter(self._index)

    def keys(self, parser_version: int | None = None) -> Iterator[Key]:
        return iter(self._keys) if parser_version is None else super().keys(parser_version)


def open_many(folders: Sequence[Path], suites: Sequence[Path] = ()) -> list[StoredRun]:
    runs = open_runs(folders, suites)
    uses = Counter(run.suite for run in runs)
    # open_runs has just checked their hashes.
    shared = {
        suite: _SharedSuite(suite.folder, check=False) for suite in uses if uses[suite] >= _FEWEST_SHARING
    }
    for run in runs:
        run.suite = shared.get(run.suite, run.suite)
    return runs
