"""Compiling any kind of suite, and saying what came of it."""

import shlex
from collections.abc import Callable
from pathlib import Path

from benchfck.base.specs import load_document, require_seed
from benchfck.base.toml import Document
from benchfck.registries import SUITE_KINDS
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.kinds import kind_of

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
    # A build refuses a name that is not a plain word before it writes anything.
    folder = out or _DEFAULT_PARENT / str(document.data["name"])
    SUITE_KINDS[kind_of(document)].build(document, folder, progress, jobs, scheduler)
    return folder


def summary(folder: Path) -> str:
    suite = FrozenSuite(folder, check=False)
    manifest, place = suite.manifest, shlex.quote(str(folder))
    lines = [
        f"Froze {manifest.items:,} items as {manifest.tasks:,} tasks in {folder}",
        f"  id {manifest.suite_id}",
    ]
    lines += [f"  {note}" for note in SUITE_KINDS[manifest.kind].notes(suite)]
    run = shlex.quote(f"{folder}-run")
    lines += [
        "Next:",
        f"  benchfck verify {place}",
        f"  benchfck audit {place}",
        f"  benchfck run {place} -o {run} --model NAME --base-url URL    (or --control perfect)",
    ]
    return "\n".join(lines)
