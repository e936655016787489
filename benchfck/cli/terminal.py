"""Writing to the terminal: results on stdout, and warnings and progress on stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchfck.base.errors import inert
from benchfck.base.notices import watching

_SECONDS_BETWEEN_LINES = 5


def show(text: str) -> None:
    if text:
        print(inert(text), flush=True)


def warn(message: str) -> None:
    print(f"warning: {inert(message)}", file=sys.stderr)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the amount done and the total. A log gets lines, and not a bar."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=None)
            with watching(lambda notice: bar.update(task, description=f"{label} ({notice})")):
                yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    last_line = -float("inf")

    def log(done: int, total: int) -> None:
        nonlocal last_line
        if done == total or time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            print(f"{label}: {done:,}/{total:,}", file=sys.stderr)
            last_line = time.monotonic()

    with watching(lambda notice: sys.stderr.write(f"{label}: {notice}\n")):
        yield log
