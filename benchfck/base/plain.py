"""Quicker stand-ins for a frozen dataclass and a cached property. A stream makes hundreds for each task."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(**options: bool) -> Callable[[type[T]], type[T]]:
    """A dataclass that never changes. mypy sees to that, since frozen ones slow a stream by 5% to 9%."""
    return lambda kind: dataclass(kind, **options)


class lazy(Generic[T]):
    """`functools.cached_property`, less the lock that Python 3.11 takes."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, instance: object, owner: type) -> T:
        value = self._compute(instance)
        setattr(instance, self._name, value)
        return value
