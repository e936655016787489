"""`benchfck measure`: compile a fresh suite, run it adaptively, and report."""

import secrets
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from benchfck.api.compile_any import compile_spec, suite_document
from benchfck.api.run_options import run_options
from benchfck.api.run_sources import check_before_compiling
from benchfck.api.run_suite import Listener, RunResult, carry_out
from benchfck.api.write_report import report_runs
from benchfck.base.errors import ANOTHER_FOLDER, InputError
from benchfck.base.files import read_bytes, replacing
from benchfck.base.hashing import canonical_json, json_document, sha256
from benchfck.base.specs import load_document
from benchfck.measuring.report.terminal import headline
from benchfck.measuring.run.scoring.display import cost_line
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.kinds import kind_of
from benchfck.tasks.suite.suite_records import MANIFEST, PROGRAMS, from_line

REQUESTS = 120
# Says what DIR/suite is compiled from, so that the same command goes on with the same seed.
_RECORD = "measure.json"


@dataclass(kw_only=True)
class SuiteSource:
    """What to compile."""

    spec: str
    seed: str | None = None
    count: int | None = None
    spec_sha256: str = ""


def measure_model(
    source: SuiteSource, folder: Path, jobs: int | None, given: dict[str, Any], listener: Listener
) -> RunResult:
    options = run_options(**given | {"adaptive": given.get("adaptive") or REQUESTS})
    check_before_compiling(options)
    if not _is_compiled(source) and (kind := kind_of(load_document(source.spec, "suite"))) != PROGRAMS:
        raise InputError(f"{source.spec}: {kind} from a file have no ladder; `compile` and `run` take them")
    suite = FrozenSuite(suite_folder(source, folder, jobs, listener))
    if not options.encoding:
        options.encoding = highest_and_lowest(suite)
    result = carry_out(suite, folder / "run", options, listener)
    if result.summary:
        written = report_runs([result.path])
        lines = [headline(written.contents), cost_line(result.summary), f"Report: {written.page}"]
        result.text = "\n".join(filter(None, lines))
    return result


def highest_and_lowest(suite: FrozenSuite) -> list[str]:
    """Its first plain encoding at source level, and on the tape. With neither, all are asked."""
    plain = [each for each in suite.validation.get("encodings", ()) if not each["shuffle"]]
    asked = {task.encoding for task in suite.index()}
    first = {each["level"]: each["name"] for each in reversed(plain) if each["name"] in asked}
    return [first[level] for level in ("source", "tape") if level in first]


def _is_compiled(source: SuiteSource) -> bool:
    return (Path(source.spec) / MANIFEST).is_file()


def suite_folder(source: SuiteSource, folder: Path, jobs: int | None, listener: Listener) -> Path:
    if _is_compiled(source):
        if source.seed is not None or source.count is not None:
            raise InputError(
                f"{source.spec}: this suite is compiled already, so it takes no --seed or --count"
            )
        return Path(source.spec)
    document = suite_document(source.spec, source.seed, source.count)
    spec = {key: value for key, value in document.data.items() if key != "seed"}
    source = _settled(replace(source, spec_sha256=sha256(canonical_json(spec))), folder)
    suite = folder / "suite"
    if not (suite / MANIFEST).is_file():
        with listener.progress("compiling") as advance:
            compile_spec(source.spec, suite, source.seed, source.count, jobs, None, advance)
    return suite


def _settled(wanted: SuiteSource, folder: Path) -> SuiteSource:
    """`wanted` with its seed: the one that it names, the one that the folder has, or a fresh one."""
    path, compiled = folder / _RECORD, (folder / "suite" / MANIFEST).exists()
    hint = f"{ANOTHER_FOLDER}, or give {folder / 'suite'} as the suite"
    if path.exists():
        try:
            stored = from_line(SuiteSource, read_bytes(path, 100_000))
        except ValidationError:
            raise InputError(f"{path}: benchfck did not write this file{ANOTHER_FOLDER}") from None
        if wanted.spec_sha256 == stored.spec_sha256 and wanted.seed in (None, stored.seed):
            return replace(wanted, seed=stored.seed)
        if compiled:
            raise InputError(f"{folder}: its suite is of another spec, seed or count; see {_RECORD}{hint}")
    elif compiled:
        raise InputError(f"{folder / 'suite'}: this suite was compiled by another command{hint}")
    wanted = replace(wanted, seed=secrets.token_hex(16) if wanted.seed is None else wanted.seed)
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(json_document(asdict(wanted)))
    return wanted
