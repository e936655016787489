"""Running the compiler's self-check over a shard of the random population."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial

from benchfck.base.errors import InputError
from benchfck.base.seeds import Seed
from benchfck.base.specs import load_document, shipped_specs
from benchfck.tasks.generate.executors import workers
from benchfck.toolchain.compiler.passes.layout import LAYOUTS
from benchfck.toolchain.compiler.pipeline import PASSES
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.compiler.selfcheck import check_member, shard_indexes
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec, load_encoding
from benchfck.toolchain.ir.constructs import CONSTRUCTS

_BATCH = 25


def check_population(
    seed: Seed,
    count: int,
    shard: str,
    names: Sequence[str],
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> str:
    """Raises Disagreement at the first program that some pass or encoding gets wrong."""
    parts = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", shard)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise InputError(f"--shard is a part and a total, such as 2/4, not {shard!r}")
    indexes = shard_indexes(count, int(parts[1]), int(parts[2]))
    encodings = [load_encoding(load_document(n, "encoding")) for n in names or shipped_specs("encoding")]
    pipeline = PipelineSpec(name="everything", passes=list(PASSES), layouts=list(LAYOUTS))
    batches = [indexes[start : start + _BATCH] for start in range(0, len(indexes), _BATCH)]
    check, done = partial(_check_batch, seed, pipeline, encodings), 0
    with workers(max(1, min(jobs or os.cpu_count() or 1, len(batches) // 2)), None) as pool:
        for checked in (pool.executor.map if pool.window > 1 else map)(check, batches):
            done += checked
            progress(done, len(indexes))
    checks = f"after {len(CONSTRUCTS) + len(PASSES)} passes and in {len(encodings)} encodings"
    return f"ok: {done:,} programs agree on 256 inputs {checks}"


def _check_batch(seed: Seed, pipeline: PipelineSpec, encodings: list[EncodingSpec], indexes: range) -> int:
    for index in indexes:
        check_member(seed, index, pipeline, encodings)
    return len(indexes)
