"""Opening the runs of a report, without reading a suite's index and keys again for each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from benchfck.base.errors import InputError
from benchfck.measuring.run.store.stored_run import StoredRun, read_run_info
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import IndexEntry, Key

MAX_RUNS = 500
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


def open_runs(folders: Sequence[Path], suites: Sequence[Path] = ()) -> list[StoredRun]:
    """`suites` says where suites have moved to. Each is opened, and its hashes checked, once."""
    if len(folders) > MAX_RUNS:
        raise InputError(f"{len(folders)} runs pass the limit of {MAX_RUNS} in one report")
    places = [folder.resolve() for folder in folders]
    for folder, place in zip(folders, places, strict=True):
        if places.count(place) > 1:
            raise InputError(f"{folder}: this run is named twice")
    opened = {suite.suite_id: suite for suite in map(FrozenSuite, suites)}
    wanted = [read_run_info(folder).suite_id for folder in folders]
    uses = Counter(wanted)
    for suite in opened.values():
        if not uses[suite.suite_id]:
            raise InputError(f"{suite.folder}: none of the runs is of this suite, {suite.suite_id[:12]}")
    runs = []
    for folder, suite_id in zip(folders, wanted, strict=True):
        run = StoredRun(folder, opened.get(suite_id))
        if uses[suite_id] >= _FEWEST_SHARING and not isinstance(run.suite, _SharedSuite):
            run.suite = _SharedSuite(run.suite.folder, check=False)
        opened[suite_id] = run.suite
        runs.append(run)
    return runs
