"""Fuzzes the parsers of the source-level encodings. See README.md."""

from contextlib import suppress

import driver
import numpy as np

# Imported first, since numba cannot compile code that the fuzzer has instrumented.
import benchfck.toolchain.ir.value_ranges  # noqa: F401
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.interpreter import interpret

with driver.instrumented():
    from benchfck.api.one_program import load_codec
    from benchfck.base.errors import InputError, Source
    from benchfck.base.specs import shipped_specs
    from benchfck.toolchain.compiler.population import random_program

EVERY_CODEC = (load_codec(name, 1) for name in shipped_specs("encoding"))
CODECS = [codec for codec in EVERY_CODEC if codec.spec.level == "source"]
MAX_WORK = 2_000


def check(data):
    """The first byte picks the encoding. Text is refused, or keeps its meaning when it is printed."""
    codec = CODECS[sum(data[:1]) % len(CODECS)]
    try:
        program = codec.parse(Source(data[1:].decode(errors="ignore")))
    except InputError:
        return
    again = codec.parse(Source(codec.print(program)))
    inputs = np.array([[0, 1, 7, 200, 255]] * len(program.inputs), np.uint8).reshape(-1, 5)
    with suppress(Unfinished):
        first, second = (interpret(each, inputs, max_work=MAX_WORK).printed for each in (program, again))
        assert not first.differs_from(second).any(), "printing it again changes its meaning"


def seeds():
    for place, codec in enumerate(CODECS):
        texts = sorted((codec.print(random_program("fuzz", index)) for index in range(60)), key=len)
        yield from (bytes([place]) + text.encode() for text in texts[:20])


if __name__ == "__main__":
    driver.run(check, seeds())
