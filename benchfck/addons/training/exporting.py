"""Writing a stream's tasks to a file that a trainer reads."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from benchfck.addons.training.export_formats import FORMATS, Exported, Row
from benchfck.addons.training.stream import TaskStream
from benchfck.api.tasks import Task
from benchfck.base.errors import InputError
from benchfck.base.files import replacing
from benchfck.base.tokens import count_tokens
from benchfck.tasks.generate.executors import Workers, workers
from benchfck.tasks.generate.traces.solutions import MAX_LINES

# A multiple of the tasks that share a program, so that no two workers make the same one.
_TASKS_PER_JOB = 32
_PARQUET_GROUP_BYTES = 8_000_000
# With no worked solution among this many first tasks, there is no point in looking for more.
_TRIED_FOR_A_SOLUTION = 128


class _Made(NamedTuple):
    row: Row
    prompt_tokens: int
    # 0 where the format holds no completion.
    completion_tokens: int
    # Its family, encoding and template, and how hard it is among those.
    condition: tuple[str, str, str]
    hardness: tuple[int, int]
    place: int


def export_tasks(
    stream: TaskStream,
    path: Path,
    count: int,
    format_name: str,
    progress: Callable[[int, int], None],
    jobs: int = 1,
    scheduler: str | None = None,
) -> Exported:
    """Write the first `count` tasks that the format can hold. Any number of workers gives the same file."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: the name must end in {' or '.join(_WRITERS)}")
    if write is _write_parquet and not find_spec("pyarrow"):
        hint = 'in a clone of benchfck, run: pip install ".[tables]"'
        raise InputError(f"Parquet needs pyarrow\n  hint: {hint}")
    exported, hardest = Exported(format_name), dict[tuple[str, ...], _Made]()

    def batches(pool: Workers) -> Iterator[list[_Made | None]]:
        """Those of as many tasks as are still wanted, and then again for any that were skipped."""
        while wanted := range(exported.rows + exported.skipped, count + exported.skipped):
            parts = (wanted[at : at + _TASKS_PER_JOB] for at in range(0, len(wanted), _TASKS_PER_JOB))
            yield from pool.in_order(partial(_make_rows, stream, format_name), parts)

    def rows(pool: Workers) -> Iterator[Row]:
        for made in chain.from_iterable(batches(pool)):
            if made is None:
                exported.skipped += 1
                if exported.skipped == _TRIED_FOR_A_SOLUTION and not exported.rows:
                    raise InputError(
                        f"none of the first {exported.skipped} tasks has a worked solution of at most "
                        f"{MAX_LINES:,} lines\n  hint: choose a lower --difficulty, or another --encoding"
                    )
                continue
            exported.rows += 1
            exported.measure(made.prompt_tokens, made.completion_tokens)
            if not made.completion_tokens:
                so_far = hardest.get(made.condition, made)
                hardest[made.condition] = made if made.hardness > so_far.hardness else so_far
            progress(exported.rows, count)
            yield made.row

    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file, workers(jobs, scheduler) as pool:
        write(rows(pool), file)
    for made in hardest.values():  # to solve every task would take longer than to make it
        task = stream[made.place]
        exported.unsolved |= task.solution is None
        exported.measure(made.prompt_tokens, count_tokens(task.solution or task.answer))
    return exported


def _make_rows(stream: TaskStream, format_name: str, indexes: range) -> list[_Made | None]:
    return [_make_row(stream[index], index, format_name) for index in indexes]


def _make_row(task: Task, index: int, format_name: str) -> _Made | None:
    row = FORMATS[format_name].row(task, index)
    if row is None:
        return None
    completion = sum(count_tokens(message["content"]) for message in row.get("completion", ()))
    condition, hardness = (task.family, task.encoding, task.template_id), (task.tier, task.work or 0)
    return _Made(row, count_tokens(task.prompt), completion, condition, hardness, index)


def _write_json_lines(rows: Iterable[Row], file: BinaryIO) -> None:
    file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)


def _write_parquet(rows: Iterable[Row], file: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = map(pa.Table.from_pylist, _row_groups(rows))
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _row_groups(rows: Iterable[Row]) -> Iterator[list[Row]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        if (size := size + len(str(row))) >= _PARQUET_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


_WRITERS = {".jsonl": _write_json_lines, ".parquet": _write_parquet}
