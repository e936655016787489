"""Writing a commented, working start for a spec."""

import re
import secrets
import shlex
from pathlib import Path

from benchfck.addons.authoring.cases import CASE_SUFFIX
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.files import shipped
from benchfck.base.specs import KINDS

STARTERS = (*KINDS, "case", "study")
_SEED_BYTES = 16


def write_starter(kind: str, name: str, private: bool) -> str:
    """Returns what to do next."""
    if (kind := kind.lower()) not in STARTERS:
        raise InputError(f"there is no kind of spec called '{kind}'{hint_line(suggest(kind, STARTERS))}")
    if private and kind != "suite":
        raise InputError("only a suite can be --private")
    stem = re.sub(r"(\.case)?\.toml$", "", name, flags=re.IGNORECASE)
    if not re.fullmatch(r"\w[\w.-]{0,63}", Path(stem).name):
        raise InputError(f"{name!r} is not a name\n  hint: use letters, digits, _ . and -")
    path = Path(stem + (CASE_SUFFIX if kind == "case" else ".toml"))
    text = shipped("specs", "starters", f"{kind}.toml").read_text(encoding="utf-8")
    if private:
        lines = f'# Whoever knows this seed can rebuild every key.\nseed = "{secrets.token_hex(_SEED_BYTES)}"'
        text = re.sub(r"(?m)^seed = .*$", lines + "\nprivate = true", text)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(0o600 if private else 0o666, exist_ok=False)
    except FileExistsError:
        raise InputError(f"{path}: it already exists, and is left alone") from None
    path.write_bytes(text.encode())
    following = {
        "suite": ["compile", str(path)],
        "case": ["golden", "update", str(path.parent)],
        "study": ["study", str(path), "-o", f"{stem}-out"],
    }
    return f"Wrote {path}\nNext: benchfck {shlex.join(following.get(kind, ['check', str(path)]))}"
