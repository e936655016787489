"""Checking a run: score its raw replies again, and compare every score and aggregate."""

import json
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.hashing import sha256_file
from benchfck.measuring.run.scoring.scores import derive
from benchfck.measuring.run.store import run_records as records
from benchfck.measuring.run.store.run_records import Diagnosis, ScoreRow, Summary
from benchfck.measuring.run.store.stored_run import StoredRun, read_lines, read_summary
from benchfck.registries import EARLIER_SUMMARIES
from benchfck.tasks.suite.suite_records import from_line, to_line


def verify_run(folder: Path, suite: Path | None = None) -> str:
    """One line on what was checked. Raises CheckFailed at the first difference."""
    run = StoredRun(folder, suite)
    if not run.is_scored:
        raise CheckFailed(f"{folder}: the run is not scored yet\n  hint: {run.scoring_command}")
    try:
        stored = read_summary(folder)
    except InputError as error:
        raise CheckFailed(str(error)) from None
    for name in run.hashed_files:
        if not (folder / name).is_file():
            raise CheckFailed(f"{folder / name} is missing")
    scores = _Comparison(ScoreRow, folder / records.SCORES)
    diagnosis = _Comparison(Diagnosis, folder / records.DIAGNOSIS)
    fresh = derive(run, scores.expect, diagnosis.expect)
    scores.expect_end()
    diagnosis.expect_end()
    # Records are compared by value, so that a later release may add fields. The hashes cover the bytes.
    for name in run.hashed_files:
        if sha256_file(folder / name) != stored.files.get(name):
            raise CheckFailed(f"{folder / name} has changed since the run was scored")
    fresh.files, fresh.parser_version = stored.files, stored.parser_version
    notes, fresh.parser_departures = fresh.parser_departures, stored.parser_departures
    if earlier_fields := EARLIER_SUMMARIES.get(stored.revision):
        fresh = replace(fresh, **earlier_fields(run, stored))
    if fresh != stored:
        names = [f.name for f in fields(Summary) if getattr(fresh, f.name) != getattr(stored, f.name)]
        raise CheckFailed(f"{folder / records.SUMMARY}: the replies give other values for {', '.join(names)}")
    line = f"{folder}: {fresh.responses:,} of {fresh.expected:,} responses scored again, and all agree"
    if run.info.adaptive:
        from benchfck.measuring.run.policies.adaptive import verify_choices  # scipy takes a second to load

        line += f"; so do the policy's {verify_choices(run, run.info.adaptive):,} choices, made again"
    if stored.parser_version != run.suite.parser_version:
        line += (
            f"; the parsers were version {stored.parser_version}, not the suite's {run.suite.parser_version}"
        )
    return f"{line}; note that {notes[0]}" if notes else line


class _Comparison:
    """A stored file, read in step with the lines that it should hold."""

    def __init__(self, kind: type[Any], path: Path) -> None:
        self._kind, self._path = kind, path
        self._lines = read_lines(kind, path)

    def expect(self, line: bytes) -> None:
        fresh = from_line(self._kind, line)
        number, _, stored = next(self._lines, (0, 0, None))
        if stored is None:
            raise CheckFailed(f"{self._path}: it ends before the record of {fresh.task_id}")
        if stored != fresh:
            old, new = json.loads(to_line(stored)), json.loads(line)
            name = next(name for name in new | old if old.get(name) != new.get(name))
            raise CheckFailed(
                f"{self._path}:{number}: {name} is {old.get(name)!r:.200}, "
                f"and the reply to {fresh.task_id} gives {new.get(name)!r:.200}"
            )

    def expect_end(self) -> None:
        if extra := next(self._lines, None):
            raise CheckFailed(f"{self._path}:{extra[0]}: no reply gives this record")
