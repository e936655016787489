"""Finding a family by its name, and making its keys."""

from typing import Annotated, Any

from pydantic import AfterValidator

from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.json_lines import from_line
from benchfck.base.specs import Invalid
from benchfck.registries import FAMILIES as FAMILIES
from benchfck.tasks.answers.family import Family
from benchfck.tasks.answers.task_records import Key


def family_named(name: str) -> Family[Any]:
    if name not in FAMILIES:
        raise InputError(f"there is no task family {name!r:.60}{hint_line(suggest(name, FAMILIES))}")
    return FAMILIES[name]


def new_key(**fields: Any) -> Key:
    """A key of the type that its `family` has."""
    return family_named(fields["family"]).key_type(**fields)


def key_from_line(line: bytes) -> Key:
    return from_line(family_named(from_line(Key, line).family).key_type, line)


def _known_family(name: str) -> str:
    if known := next((known for known in FAMILIES if known.lower() == name.lower()), None):
        return known
    raise Invalid(f"there is no task family {name!r:.60}", hint=suggest(name, FAMILIES))


# A family's name in a spec, in any letter case.
FamilyName = Annotated[str, AfterValidator(_known_family)]
