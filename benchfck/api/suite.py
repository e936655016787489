"""A frozen suite, as the public API shows it."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

from benchfck.api.compile_any import compile_spec
from benchfck.api.tasks import Task, public_task
from benchfck.base.errors import InputError
from benchfck.tasks.suite.frozen_suite import FrozenSuite

if TYPE_CHECKING:
    from benchfck.toolchain.encodings.encoding_spec import EncodingSpec


class Suite:
    """The suite in a folder. Opening it checks its hashes, and iterating over it reads one task at a time."""

    def __init__(self, path: str | Path) -> None:
        self._frozen = FrozenSuite(Path(path))

    @property
    def path(self) -> Path:
        return self._frozen.folder

    @property
    def suite_id(self) -> str:
        return self._frozen.suite_id

    def __len__(self) -> int:
        return self._frozen.manifest.tasks

    def __iter__(self) -> Iterator[Task]:
        keys = self._frozen.keys() if self._frozen.has_private else repeat(None)
        encoding_named = partial(_encoding_named, self.path.absolute(), self.suite_id)
        return map(public_task, self._frozen.tasks(), keys, repeat(encoding_named))


@lru_cache(maxsize=64)
def _encoding_named(folder: Path, suite_id: str, name: str) -> "EncodingSpec":
    """For worked solutions. `suite_id` keeps apart two suites that were compiled into one folder."""
    from benchfck.tasks.generate.suite_plan import frozen_encodings  # loads numba

    return frozen_encodings(FrozenSuite(folder, check=False))[name]


def compile_suite(
    spec: str | Path,
    out: str | Path,
    *,
    seed: int | str | None = None,
    count: int | None = None,
    jobs: int = 1,
) -> Suite:
    """As `benchfck compile`. With `jobs` above 1, call it under `if __name__ == "__main__":`."""
    if jobs < 1:
        raise InputError(f"jobs is at least 1, not {jobs}")
    return Suite(compile_spec(spec, Path(out), seed, count, jobs, None, lambda done, total: None))
