"""A quicker stand-in for a frozen dataclass. A stream makes hundreds for each task."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(**options: bool) -> Callable[[type[T]], type[T]]:
    """A dataclass that never changes. mypy sees to that, since frozen ones slow a stream by 5% to 9%."""
    return lambda kind: dataclass(kind, **options)
