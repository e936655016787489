"""The parts that a frozen suite of programs was built from."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from benchfck.base.errors import InputError
from benchfck.base.toml import read_toml
from benchfck.tasks.generate.candidate import Rejected
from benchfck.tasks.generate.listing import function_of
from benchfck.tasks.generate.on_tape import lowered
from benchfck.tasks.generate.suite_plan import SuitePlan, load_plan
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Item
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec, load_encoding


def frozen_plan(suite: FrozenSuite) -> SuitePlan:
    if suite.manifest.kind != records.PROGRAMS:
        raise InputError(
            f"{suite.folder}: this needs a suite of programs, and that one holds {suite.manifest.kind}"
        )
    return load_plan(read_toml(suite.path(records.SPEC)))


@lru_cache(maxsize=4)
def frozen_encodings(suite: FrozenSuite) -> dict[str, EncodingSpec]:
    document = read_toml(suite.path(records.SPEC))
    tables = enumerate(document.data["encodings"])
    loaded = (load_encoding(document.child(("encodings", place), table)) for place, table in tables)
    return {encoding.name: encoding for encoding in loaded}


def items_on_tape(suite: FrozenSuite) -> Callable[[str], Item]:
    """Items by id. One that was built with no tape is lowered now, as its build would have done."""
    plan = frozen_plan(suite)

    @lru_cache(maxsize=1)
    def item_named(item_id: str) -> Item:
        item = suite.item(item_id)
        if item.brainfuck:
            return item
        drawn = item.drawn
        try:
            tape = lowered(plan, function_of(drawn.ir), 0, drawn.seed)
        except Rejected as rejection:
            raise InputError(
                f"{suite.folder}: {item_id} cannot run on the tape: {rejection.detail}"
            ) from None
        details = replace(drawn, measures=drawn.measures | {"most_steps": int(tape.steps.max())})
        return replace(item, brainfuck=tape.proof.program, details=details)

    return item_named
