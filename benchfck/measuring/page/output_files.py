"""Writing a report's files, without replacing any that benchfck did not write."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from benchfck.base.errors import InputError
from benchfck.base.files import replacing
from benchfck.base.hashing import json_document, sha256, sha256_file

# Figures get edited for a paper, so their folder lists the hash that each had when it was written.
FIGURE_LIST = ".benchfck-figures.json"

# How the page and the numbers begin, in this release and in earlier ones.
_PAGE = rb"\s*<!doctype html>.*?<title>[^<]* \xc2\xb7 benchfck report</title>"
_BEGINNINGS = {
    ".html": _PAGE,
    ".htm": _PAGE,
    ".json": rb'\{\s*"format_version": \d+,\s*("method": \d+,\s*)?"runs": \[',
    ".csv": rb"format_version,run,suite_id,",
}
_BEGINNING_BYTES = 100_000
_FILES_NAMED = 8


def check_replaceable(path: Path) -> None:
    """For the page, or a file of numbers."""
    if path.is_file() and not path.is_symlink():
        with path.open("rb") as file:
            if re.match(_BEGINNINGS[path.suffix.lower()], file.read(_BEGINNING_BYTES), re.DOTALL):
                return
    _check_free(path, "benchfck did not write this")


def figure_files(folder: Path, figures: Mapping[str, bytes], *, keys: bool) -> dict[Path, bytes]:
    """What to write in `folder`: the figures, and the list."""
    listed, keyless = _listed(folder / FIGURE_LIST)
    left = [name for name in listed if name not in (*figures, *keyless) and (folder / name).exists()]
    if left and not keys:
        more = f" and {len(left) - _FILES_NAMED:,} more" if len(left) > _FILES_NAMED else ""
        raise InputError(
            f"{folder}: an earlier report left files here that may tell keys: "
            f"{', '.join(left[:_FILES_NAMED])}{more}\n  hint: move them away, or choose another folder"
        )
    files = {}
    for name, content in figures.items():
        path = folder / name
        present = sha256_file(path) if path.is_file() and not path.is_symlink() else None
        if present is None or present not in (listed.get(name), sha256(content)):
            _check_free(path, "this was edited" if name in listed else "benchfck did not write this")
        listed[name] = sha256(content)
        files[path] = content
    keyless = keyless - figures.keys() if keys else keyless | figures.keys()
    return files | {folder / FIGURE_LIST: json_document({"figures": listed, "without_keys": sorted(keyless)})}


def _listed(path: Path) -> tuple[dict[str, str], set[str]]:
    """Each figure's hash, and the figures that were written under --no-keys."""
    try:
        document = json.loads(path.read_bytes())
        return dict(document["figures"]), set(document.get("without_keys", ()))
    except (OSError, ValueError, KeyError, TypeError):
        _check_free(path, "benchfck did not write this")
        return {}, set()


def _check_free(path: Path, cause: str) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path}: {cause}, so it is not replaced\n  hint: move it away, or write elsewhere")
    if not (nearest := next(folder for folder in path.absolute().parents if folder.exists())).is_dir():
        raise InputError(f"{nearest}: this is a file, and a folder is needed here")


def write_files(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
