"""The kinds of suite. The core's is one of programs, and an add-on may register another."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchfck.base.toml import Document
from benchfck.registries import SUITE_KINDS
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import PROGRAMS, Manifest


class SuiteKind(NamedTuple):
    # From a spec, a destination, a function that is told of progress, the jobs and a scheduler.
    build: Callable[[Document, Path, Callable[[int, int], None], int | None, str | None], Manifest]
    # What `compile` says of the frozen suite.
    notes: Callable[[FrozenSuite], list[str]]
    # How its keys can be told from what a page without keys shows, or "".
    key_leak: Callable[[FrozenSuite], str] = lambda suite: ""


def kind_of(spec: Document) -> str:
    """A spec of any other kind has a table of that kind's name."""
    return next((kind for kind in SUITE_KINDS if kind in spec.data), PROGRAMS)
