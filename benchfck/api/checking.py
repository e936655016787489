"""Verifying and auditing a folder of any kind."""

from collections.abc import Callable, Iterator
from pathlib import Path

from benchfck.base.errors import CheckFailed, InputError
from benchfck.run.store.records import RUN
from benchfck.suite import records
from benchfck.suite.reader import FrozenSuite

_PAIRS_SHOWN = 10


def verify_folder(
    folder: Path, suite: Path | None, progress: Callable[[int, int], None], run: bool = False
) -> list[str]:
    """A line for each thing that was checked. `suite` is where a run's suite now lies.

    With `run`, a suite's programs are also run by the commands that its encodings name.
    """
    if (folder / RUN).is_file():
        if run:
            raise InputError(f"{folder}: this is a run, and --run is for its suite")
        from benchfck.api.reporting import kinds_of_mistakes
        from benchfck.report.verify import verify_reports
        from benchfck.run.scoring.verify import verify_run

        return [*filter(None, (verify_run(folder, suite), verify_reports(folder, suite, kinds_of_mistakes)))]
    if folder.is_dir() and not (folder / records.MANIFEST).is_file():
        raise InputError(f"{folder}: neither a suite nor a run: it has no {records.MANIFEST} and no {RUN}")
    frozen = FrozenSuite(folder)
    if frozen.manifest.kind == "questions":
        from benchfck.audit.question_files import verify_questions

        checked = verify_questions(frozen)
    else:
        from benchfck.audit.verify import verify_programs

        checked = verify_programs(frozen, progress)
    lines = [f"the files match the manifest of suite {frozen.suite_id}", checked]
    if run:
        from benchfck.authoring.real_language import run_suite_programs

        lines += run_suite_programs(frozen, progress)
    return lines


def audit_suite(folder: Path) -> Iterator[str]:
    """The validation report, and then CheckFailed if the suite misses a threshold."""
    from benchfck.audit.audit import check_report
    from benchfck.audit.frozen import frozen_recipe
    from benchfck.build.validation_text import missed_thresholds

    suite = FrozenSuite(folder)
    has_gates = suite.manifest.kind == "programs"
    if has_gates and suite.has_private:
        check_report(suite, frozen_recipe(suite))
    yield suite.path(records.VALIDATION_TEXT).read_text(encoding="utf-8")
    if has_gates:
        if missed := missed_thresholds(suite.document(records.VALIDATION)):
            raise CheckFailed(f"{folder} misses its thresholds: {'; '.join(missed)}")
        yield "Every threshold is met" + ("." if suite.has_private else ", by the report's own account.")


def audit_overlap(first: Path, second: Path) -> Iterator[str]:
    """The counts, and then CheckFailed if the suites share a function."""
    from benchfck.audit.audit import overlap

    suites = FrozenSuite(first), FrozenSuite(second)
    found = [*overlap(*suites)]
    sizes = [suite.manifest.items for suite in suites]
    yield f"Of the {sizes[1]:,} items of {second}, against the {sizes[0]:,} of {first}:"
    for title, wanted in {"the same function": True, "a near-duplicate": False}.items():
        pairs = [(own, other) for own, other, same in found if same == wanted]
        yield f"  {title}: {len(pairs):,}"
        yield from (f"    {own} and {other}" for own, other in pairs[:_PAIRS_SHOWN])
    if found:
        raise CheckFailed(f"the suites overlap in {len(found):,} items")
