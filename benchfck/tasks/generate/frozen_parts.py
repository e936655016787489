"""The parts that a frozen suite of programs was built from."""

from functools import lru_cache

from benchfck.base.errors import InputError
from benchfck.base.toml import read_toml
from benchfck.tasks.generate.suite_plan import SuitePlan, load_plan
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite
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
