"""Compiling either kind of suite, and saying what came of it."""

import shlex
from collections.abc import Callable
from pathlib import Path

from benchfck.base.specs import load_document, require_seed
from benchfck.base.toml import Document
from benchfck.build.validation_text import caveats, missed_thresholds
from benchfck.suite import records
from benchfck.suite.reader import FrozenSuite

_DEFAULT_PARENT = Path("out")


def suite_document(spec: str | Path, seed: int | str | None, count: int | None) -> Document:
    """The spec, with what the caller gave in place of its own seed and count."""
    document = load_document(spec, "suite")
    given = {"seed": None if seed is None else require_seed(seed), "count": count}
    return Document(document.data | {k: v for k, v in given.items() if v is not None}, document.origins)


def compile_spec(
    spec: str | Path,
    out: Path | None,
    seed: int | str | None,
    count: int | None,
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[int, int], None],
) -> Path:
    document = suite_document(spec, seed, count)
    # Both kinds refuse a name that is not a plain word before they write anything.
    folder = out or _DEFAULT_PARENT / str(document.data["name"])
    if "questions" in document.data:
        from benchfck.build.question_files.build import compile_questions

        compile_questions(document, folder, progress)
    else:
        from benchfck.build.coordinator import build_suite
        from benchfck.build.recipe import Recipe

        build_suite(Recipe(document), folder, progress, jobs, scheduler)
    return folder


def summary(folder: Path) -> str:
    suite = FrozenSuite(folder, check=False)
    manifest, place = suite.manifest, shlex.quote(str(folder))
    lines = [
        f"Froze {manifest.items:,} items as {manifest.tasks:,} tasks in {folder}",
        f"  id {manifest.suite_id}",
    ]
    if manifest.kind == "programs":
        report = suite.document(records.VALIDATION)
        if all(e["token_ratio"] for e in report["encodings"]):  # there are none without the tape
            ratios = ", ".join(f"{e['name']} {e['token_ratio']:.1f}x" for e in report["encodings"])
            lines.append(f"  tokens, against Brainfuck: {ratios}")
        causes = ", ".join(f"{cause} {count:,}" for cause, count in report["rejections"].items() if count)
        lines.append(f"  rejected candidates: {causes or 'none'}")
        if left_out := sum(encoding["left_out"] for encoding in report["encodings"]):
            lines.append(f"  left out by max_prompt_tokens: {left_out:,} tasks")
        lines += [f"  note: {caveat}" for caveat in caveats(report)]
        lines += [f"  warning: the audit will fail: {missed}" for missed in missed_thresholds(report)]
    elif unrotated := suite.document(records.VALIDATION)["unrotated"]:
        lines.append(f"  left unrotated: {len(unrotated):,} questions; {records.VALIDATION_TEXT} says why")
    run = shlex.quote(f"{folder}-run")
    lines += [
        "Next:",
        f"  benchfck verify {place}",
        f"  benchfck audit {place}",
        f"  benchfck run {place} -o {run} --model NAME --base-url URL    (or --control perfect)",
    ]
    return "\n".join(lines)
