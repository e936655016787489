"""Comparing golden cases with their stored snapshots, and accepting the differences."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from benchfck.addons.authoring.cases import CASE_SUFFIX, GoldenCase, load_case, snapshot_folder
from benchfck.addons.authoring.snapshots import OUTPUTS, SOURCE, other_meaning, snapshots
from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.files import read_source
from benchfck.toolchain.ir.comparing import Disagreement

_MAX_SNAPSHOT_BYTES = 64_000_000
_DIFF_LINES = 60
# A long line is cut after each loop, so that one change does not shift every later piece.
_PIECES = re.compile(r".{20,100}?\]|.{1,100}")
_OWN_FILE = re.compile(r"(\d\d-\w+|outputs|(encoding|prompts)-[\w.-]+)\.txt")


@dataclass
class Review:
    """One case, or one folder of snapshots whose case is gone."""

    path: Path
    folder: Path
    current: dict[str, str] = field(default_factory=dict)
    stored: dict[str, str] = field(default_factory=dict)
    # Why today's output must not be accepted.
    fault: str = ""
    verdict: str = ""

    @property
    def changed(self) -> list[str]:
        return [name for name, text in self.current.items() if self.stored.get(name, text) != text]

    @property
    def missing(self) -> list[str]:
        return [name for name in self.current if name not in self.stored]

    @property
    def orphaned(self) -> list[str]:
        return [name for name in self.stored if name not in self.current]

    @property
    def clean(self) -> bool:
        return not self.fault and self.current == self.stored


def review_folder(root: Path) -> list[Review]:
    paths = sorted(
        path for path in root.rglob("*") if not any(p.startswith(".") for p in path.relative_to(root).parts)
    )
    cases: dict[Path, Path] = {}
    for path in (path for path in paths if path.name.lower().endswith((CASE_SUFFIX, ".ir"))):
        if cases.setdefault(snapshot_folder(path), path) != path:
            raise InputError(
                f"{path} and {cases[snapshot_folder(path)]} would share their snapshots; rename one"
            )
    if not cases:
        cause = f"it holds no *{CASE_SUFFIX} or *.ir file" if root.is_dir() else "there is no such folder"
        raise InputError(f"{root}: {cause}\n  hint: `benchfck new case {root / 'first'}` writes a case")
    ownerless = [path for path in paths if path.suffix == ".golden" and path.is_dir() and path not in cases]
    return [_review(path, folder) for folder, path in cases.items()] + [
        Review(folder, folder, stored=_stored(folder)) for folder in ownerless
    ]


def _stored(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    return {path.name: read_source(path, _MAX_SNAPSHOT_BYTES, "replace").text for path in files}


def _review(path: Path, folder: Path) -> Review:
    review, case = Review(path, folder, stored=_stored(folder)), load_case(path)
    try:
        review.current = snapshots(case)
    except CheckFailed as error:
        review.fault = f"MEANING CHANGED: {error}" if isinstance(error, Disagreement) else str(error)
        return review
    if OUTPUTS in review.changed and review.stored.get(SOURCE) == review.current[SOURCE]:
        review.fault = f"MEANING CHANGED: the same source no longer gives the stored {OUTPUTS}"
    elif review.changed:
        review.verdict = f"first change: {_step_of(review.changed[0])}; {_meaning(review, case)}"
    return review


def _step_of(name: str) -> str:
    kind, _, subject = name.removesuffix(".txt").partition("-")
    if name in (SOURCE, OUTPUTS):
        return "the case's source"
    return f"{'pass' if kind.isdigit() else 'the prompts in' if kind == 'prompts' else kind} '{subject}'"


def _meaning(review: Review, case: GoldenCase) -> str:
    if OUTPUTS in review.changed:
        return "MEANING CHANGED, because the source did"
    for name in review.changed:
        if difference := other_meaning(case, name, review.stored[name]):
            return f"MEANING CHANGED: {difference}; today's text agrees with the source"
    return "only text changed: every pass still prints the same on every input"


def describe(review: Review, every_diff: bool) -> Iterator[str]:
    yield f"{review.path}: {review.fault or review.verdict or 'its files differ'}"
    if review.fault:
        return
    files = {"changed": review.changed, "missing": review.missing, "orphaned": review.orphaned}
    for title, names in files.items():
        if names:
            yield f"  {title}: {', '.join(names)}"
    for name in review.changed if every_diff else review.changed[:1]:
        texts = [_lines(version[name]) for version in (review.stored, review.current)]
        diff = difflib.unified_diff(texts[0], texts[1], str(review.folder / name), "today", n=2, lineterm="")
        yield from islice(diff, None if every_diff else _DIFF_LINES)
        if next(diff, None) is not None:
            yield "... (--all shows every diff in full)"


def _lines(text: str) -> list[str]:
    return [
        piece for line in text.split("\n") for piece in (_PIECES.findall(line) if len(line) > 120 else [line])
    ]


def accept(reviews: list[Review]) -> Iterator[str]:
    """Write every snapshot, or none. Only files that this could have written are ever removed."""
    if faults := [f"{review.path}: {review.fault}" for review in reviews if review.fault]:
        raise CheckFailed("\n  ".join(["nothing was written:", *faults]))
    for review in (review for review in reviews if not review.clean):
        review.folder.mkdir(exist_ok=True)
        written, removed = [*review.changed, *review.missing], [*filter(_OWN_FILE.fullmatch, review.orphaned)]
        for name in written:
            (review.folder / name).write_bytes(review.current[name].encode())
        for name in removed:
            (review.folder / name).unlink()
        if not any(review.folder.iterdir()):
            review.folder.rmdir()
        kept = "".join(f"; left {name} alone" for name in review.orphaned if name not in removed)
        yield f"{review.folder}: wrote {len(written)} files, removed {len(removed)}{kept}"
