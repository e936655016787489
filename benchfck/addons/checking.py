"""Checking a spec, and verifying and auditing a folder, of any kind."""

from collections.abc import Callable, Iterator
from pathlib import Path

from benchfck.api.write_report import kinds_of_mistakes
from benchfck.base.errors import CheckFailed, InputError
from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.measuring.run.store.run_records import RUN
from benchfck.tasks.generate.validation_text import missed_thresholds
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite

_PAIRS_SHOWN = 10


def check_file(reference: str, kind: str | None, base_suite: str, run: bool) -> Iterator[str]:
    from benchfck.addons.authoring.check import check_spec
    from benchfck.addons.study.verify_study import check_study, is_study_file

    is_study = kind == "study" if kind else is_study_file(reference)
    if is_study and run:
        raise InputError(f"--run is for an encoding, and {reference} is a study")
    return check_study(reference) if is_study else check_spec(reference, kind, base_suite, run)


def verify_folder(
    folder: Path, suite: Path | None, progress: Callable[[int, int], None], run: bool = False
) -> list[str]:
    """A line for each thing that was checked. `suite` is where a run's suite now lies.

    With `run`, a suite's programs are also run by the commands that its encodings name.
    """
    from benchfck.addons.study.folder import is_study

    if is_study(folder):
        from benchfck.addons.study.verify_study import verify_study

        def verify_part(part: Path, its_suite: Path | None) -> list[str]:
            return verify_folder(part, its_suite, progress, run and its_suite is None)

        return verify_study(folder, suite, verify_part)
    if (folder / RUN).is_file():
        if run:
            raise InputError(f"{folder}: this is a run, and --run is for its suite")
        from benchfck.measuring.report.verify_report import verify_reports

        return [*filter(None, (verify_run(folder, suite), verify_reports(folder, suite, kinds_of_mistakes)))]
    if folder.is_dir() and not (folder / records.MANIFEST).is_file():
        raise InputError(f"{folder}: neither a suite nor a run: it has no {records.MANIFEST} and no {RUN}")
    frozen = FrozenSuite(folder)
    if frozen.manifest.kind == "questions":
        from benchfck.addons.questions.verify_questions import verify_questions

        checked = verify_questions(frozen)
    else:
        from benchfck.addons.audit.verify_suite import verify_programs

        checked = verify_programs(frozen, progress)
    lines = [f"the files match the manifest of suite {frozen.suite_id}", checked]
    if run:
        from benchfck.addons.authoring.real_language import run_suite_programs

        lines += run_suite_programs(frozen, progress)
    return lines


def audit_suite(folder: Path) -> Iterator[str]:
    """The validation report, and then CheckFailed if the suite misses a threshold."""
    from benchfck.addons.audit.audit import check_report
    from benchfck.addons.audit.variety import variety_report
    from benchfck.tasks.generate.suite_plan import frozen_plan

    suite = FrozenSuite(folder)
    has_gates = suite.manifest.kind == "programs"
    plan = frozen_plan(suite) if has_gates and suite.has_private else None
    if plan:
        check_report(suite, plan)
    yield suite.path(records.VALIDATION_TEXT).read_text(encoding="utf-8")
    if has_gates:
        missed = missed_thresholds(suite.document(records.VALIDATION))
        if plan:
            variety, too_alike = variety_report(suite, plan.spec.audit.max_shape_share)
            yield variety
            missed = [*missed, *too_alike]
        if missed:
            raise CheckFailed(f"{folder} misses its thresholds: {'; '.join(missed)}")
        yield "Every threshold is met" + ("." if suite.has_private else ", by the report's own account.")


def audit_overlap(first: Path, second: Path) -> Iterator[str]:
    """The counts, and then CheckFailed if the suites share a function."""
    from benchfck.addons.audit.audit import overlap
    from benchfck.addons.audit.variety import shared_lines, variety_of

    suites = FrozenSuite(first), FrozenSuite(second)
    found = [*overlap(*suites)]
    sizes = [suite.manifest.items for suite in suites]
    yield f"Of the {sizes[1]:,} items of {second}, against the {sizes[0]:,} of {first}:"
    for title, wanted in {"the same function": True, "a near-duplicate": False}.items():
        pairs = [(own, other) for own, other, same in found if same == wanted]
        yield f"  {title}: {len(pairs):,}"
        yield from (f"    {own} and {other}" for own, other in pairs[:_PAIRS_SHOWN])
    yield "  alike, with constants and names masked:"
    yield from (f"    {line}" for line in shared_lines(*map(variety_of, suites)))
    if found:
        raise CheckFailed(f"the suites overlap in {len(found):,} items")
