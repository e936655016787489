"""Some keys of an encoding hold only for the forms beside them, so `extends` does not always pass them on."""

from dataclasses import replace
from typing import Any

from benchfck.base.toml import Document
from benchfck.toolchain.encodings.ambiguity import ANGLES
from benchfck.toolchain.encodings.source.ops import EXTRAS

_NOT_SYNTAX = {"name", "description", "legend", "reserved", "runner", "idiomatic", "allows", "limits"}


def with_what_holds(document: Document) -> Document:
    data = dict(document.data)
    if data.get("shuffle") is True and document.distance("runner") > document.distance("shuffle"):
        data.pop("runner", None)
    if isinstance(data.get("ops"), dict) and data["ops"].get("wrap") == "":
        shifts = [op for op in ("safe_shift_left", "safe_shift_right") if document.distance("ops", op)]
        data["ops"] = {op: form for op, form in data["ops"].items() if op not in shifts}
    if isinstance(data.get("legend"), dict):
        data["legend"] = _legend_that_holds(document)
    return replace(document, data=data)


def _legend_that_holds(document: Document) -> dict[str, Any]:
    """That the program is Python 3 would be untrue in a file that extends `python` and changes `add`."""
    legend, distance = dict(document.data["legend"]), document.distance
    changes = document.data.keys() - _NOT_SYNTAX
    for key in {"text", "omit"} & legend.keys():
        if any(distance(change) < distance("legend", key) for change in changes):
            del legend[key]
    if "text" in legend and any(distance("legend", key) < distance("legend", "text") for key in legend):
        del legend["text"]
    if legend.get("placeholders") == ANGLES and distance("legend", "placeholders"):
        del legend["placeholders"]
    return legend


def without_inherited_extras(document: Document) -> Document:
    """The spec without the inherited forms that a rewrite of the program can stand in for."""
    data = dict(document.data)
    if isinstance(data.get("allows"), list) and document.distance("allows"):
        data["allows"] = [allowance for allowance in data["allows"] if allowance != "array_of"]
    if isinstance(data.get("ops"), dict):
        inherited = [op for op in EXTRAS if document.distance("ops", op)]
        data["ops"] = {op: form for op, form in data["ops"].items() if op not in inherited}
    return replace(document, data=data)
