"""A table that code outside the core adds to. An entry is loaded only when it is asked for."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TypeVar

Name = TypeVar("Name")
Entry = TypeVar("Entry")


class Registry(Mapping[Name, Entry]):
    def __init__(self) -> None:
        self._loaders: dict[Name, Callable[[], Entry]] = {}

    def offer(self, *names: Name) -> Callable[[Callable[[], Entry]], None]:
        """Decorates the function that imports the entry and returns it."""

        def keep(load: Callable[[], Entry]) -> None:
            self._loaders.update(dict.fromkeys(names, cache(load)))

        return keep

    def __getitem__(self, name: Name) -> Entry:
        return self._loaders[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._loaders

    def __iter__(self) -> Iterator[Name]:
        return iter(self._loaders)

    def __len__(self) -> int:
        return len(self._loaders)
