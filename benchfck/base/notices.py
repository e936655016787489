"""Telling the progress line why the work is held up, from this process or from a worker that it started."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A worker inherits the environment, so it finds the file with no help from whoever starts it.
_FILE_VARIABLE = "BENCHFCK_NOTICE_FILE"
_SECONDS_BETWEEN_LOOKS = 0.1


def post(notice: str) -> None:
    if file := os.environ.get(_FILE_VARIABLE):
        with suppress(OSError):  # nobody is watching any longer
            Path(file).write_text(notice)


@contextmanager
def watching(show: Callable[[str], object]) -> Iterator[None]:
    """Calls `show`, from another thread, with the first notice that is posted."""
    over = threading.Event()

    def watch(file: Path) -> None:
        while not over.wait(_SECONDS_BETWEEN_LOOKS):
            if file.exists() and (notice := file.read_text()):
                show(notice)
                return

    with tempfile.TemporaryDirectory(prefix="benchfck-") as folder:
        os.environ[_FILE_VARIABLE] = file = str(Path(folder, "notice"))
        watcher = threading.Thread(target=watch, args=[Path(file)])
        watcher.start()
        try:
            yield
        finally:
            os.environ.pop(_FILE_VARIABLE, None)
            over.set()
            watcher.join()
