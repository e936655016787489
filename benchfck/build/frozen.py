"""The parts that a frozen suite of programs was built from."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from benchfck.base.errors import InputError
from benchfck.base.toml import read_toml
from benchfck.build.recipe import Recipe, load_recipe
from benchfck.build.tape import lowered
from benchfck.encodings.spec import EncodingSpec, load_encoding
from benchfck.families.asking.candidate import Rejected
from benchfck.families.asking.listing import function_of
from benchfck.suite import records
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import Item


def frozen_recipe(suite: FrozenSuite) -> Recipe:
    if suite.manifest.kind != records.PROGRAMS:
        raise InputError(
            f"{suite.folder}: this needs a suite of programs, and that one holds {suite.manifest.kind}"
        )
    return load_recipe(read_toml(suite.path(records.SPEC)))


@lru_cache(maxsize=4)
def frozen_encodings(suite: FrozenSuite) -> dict[str, EncodingSpec]:
    document = read_toml(suite.path(records.SPEC))
    tables = enumerate(document.data["encodings"])
    loaded = (load_encoding(document.child(("encodings", place), table)) for place, table in tables)
    return {encoding.name: encoding for encoding in loaded}


def items_on_tape(suite: FrozenSuite) -> Callable[[str], Item]:
    """Items by id. One that was built with no tape is lowered now, as its build would have done."""
    recipe = frozen_recipe(suite)

    @lru_cache(maxsize=1)
    def item_named(item_id: str) -> Item:
        item = suite.item(item_id)
        if item.brainfuck:
            return item
        drawn = item.drawn
        try:
            tape = lowered(recipe, function_of(drawn.ir), 0, drawn.seed)
        except Rejected as rejection:
            raise InputError(
                f"{suite.folder}: {item_id} cannot run on the tape: {rejection.detail}"
            ) from None
        details = replace(drawn, measures=drawn.measures | {"most_steps": int(tape.steps.max())})
        return replace(item, brainfuck=tape.proof.program, details=details)

    return item_named
