"""Bytes that a spec lets the build choose from: `{ min = 3, max = 19 }`, `[3, 5, 7]` or `5`."""

from typing import Annotated, Any

from pydantic import PlainValidator

from benchfck.base.specs import Invalid


def _check(given: Any) -> Any:
    is_range = isinstance(given, dict) and given.keys() == {"min", "max"}
    values = [*given.values()] if is_range else given if isinstance(given, list) else [given]
    if not values or not all(type(value) is int and 0 <= value <= 255 for value in values):
        hint = "write { min = 3, max = 19 }, or list the values as in [3, 5, 7]"
        raise Invalid(f"expected values from 0 to 255, not {given!r:.80}", hint=hint)
    if is_range and given["min"] > given["max"]:
        raise Invalid("min is above max")
    return given


Range = Annotated[Any, PlainValidator(_check, json_schema_input_type=int | list[int] | dict[str, int])]


def values_of(given: Range) -> list[int]:
    if isinstance(given, dict):
        return list(range(given["min"], given["max"] + 1))
    return given if isinstance(given, list) else [given]
