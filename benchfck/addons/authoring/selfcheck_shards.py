"""Checking the compiler itself: the printer, every pass and every encoding, on shards of random programs."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from benchfck.base.domain import domain
from benchfck.base.errors import InputError, Source
from benchfck.base.seeds import Rng, Seed, derive
from benchfck.base.specs import load_document, shipped_specs
from benchfck.tasks.generate.executors import workers
from benchfck.toolchain.compiler.equivalence import check_stages, prove
from benchfck.toolchain.compiler.passes.layout import LAYOUTS
from benchfck.toolchain.compiler.pipeline import PASSES, lower
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.compiler.population import random_program
from benchfck.toolchain.encodings.codec import codec_for
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec, load_encoding
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.comparing import Disagreement
from benchfck.toolchain.ir.constructs import CONSTRUCTS
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.walker import walk
from benchfck.toolchain.machine.program import MAX_STEP_CAP

_BATCH = 25
_LARGEST_SIZE = 700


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
        for checked in pool.in_order(check, batches):
            done += checked
            progress(done, len(indexes))
    checks = f"after {len(CONSTRUCTS) + len(PASSES)} passes and in {len(encodings)} encodings"
    return f"ok: {done:,} programs agree on 256 inputs {checks}"


def _check_batch(seed: Seed, pipeline: PipelineSpec, encodings: list[EncodingSpec], indexes: range) -> int:
    for index in indexes:
        check_member(seed, index, pipeline, encodings)
    return len(indexes)


def shard_indexes(count: int, shard: int, shards: int) -> range:
    """Shards count from 1, are disjoint, and differ in size by at most one program."""
    return range(shard - 1, count, shards)


def check_member(seed: Seed, index: int, pipeline: PipelineSpec, encodings: Sequence[EncodingSpec]) -> None:
    program = random_program(seed, index)
    text, member = print_program(program), derive(seed, "member", index)
    rng = Rng(member)
    # Every input takes all 256 values. Several inputs are paired by shuffling.
    rows = [rng.shuffled(domain(1)[0].tolist()) for _ in program.inputs]
    inputs = np.array(rows, np.uint8).reshape(len(rows), 256)
    try:
        if load_program(Source(text)) != program:
            raise Disagreement("the printed IR parses as another program")
        run = interpret(program, inputs)
        expected, lane = run.printed, rng.below(256)
        walked = walk(program, inputs[:, lane].tolist())
        if (walked.output, walked.work) != (expected.of(lane), run.work[lane]):
            raise Disagreement(f"the two interpreters differ on input {inputs[:, lane].tolist()}")
        stages = lower(program, pipeline, member, rng.below(_LARGEST_SIZE))
        check_stages(stages[:-1], expected, inputs)
        proof = prove(stages, expected, inputs, MAX_STEP_CAP)
        if not proof.runs.halted.all():
            raise Disagreement(f"the compiled program needs more than {MAX_STEP_CAP:,} steps")
        for encoding in encodings:
            proof.text_in(codec_for(encoding, member), inputs, MAX_STEP_CAP)
    except Disagreement as error:
        raise Disagreement(f"program {index} of seed {seed}: {error}\n{text}") from None
