"""Where the time of `compile release` goes, in a fresh process: python benchmarks/stages.py"""

import json
import tempfile
import time
from collections import Counter
from importlib import import_module
from pathlib import Path

from benchfck.cli import tune_process

# Each stage, and the functions that do it, by the names through which they are called.
_STAGES = {
    "draw and interpret": [
        "tasks.generate.written.algorithm:WrittenAlgorithm.draw",
        "tasks.generate.written.algorithm:WrittenAlgorithm.reference",
    ],
    "search for short answers": ["addons.padded.shortcuts.search:find_short_expression"],
    "passes": ["tasks.generate.on_tape:lower"],
    "run every input": ["tasks.generate.on_tape:prove", "addons.padded.tape_gates:run_plan"],
    "mutation gate": ["addons.padded.tape_gates:mutation_share"],
    "other gates": ["tasks.generate.items:draw_candidate"],
    "print and parse back": ["tasks.generate.items:checked_listing"],
    "probes and edits": ["tasks.generate.items:_ask"],
    "twins": ["addons.padded.twins:LengthTwins.more_tasks"],
    "lazy solvers": ["tasks.generate.items:questions_of"],
    "render and count tokens": ["tasks.generate.items:try_candidate"],
    "judge, hash and write": ["tasks.generate.coordinator:build_suite"],
}


def _time_stage(stage: str, path: str, seconds: Counter, inner: list[float]) -> None:
    """Time spent in a stage that this one calls counts only there."""
    module, _, inside = path.partition(":")
    *owners, name = inside.split(".")
    owner = import_module(f"benchfck.{module}")
    for part in owners:
        owner = getattr(owner, part)
    function = getattr(owner, name)

    def timed(*arguments, **keywords):
        inner.append(0.0)
        started = time.process_time()
        try:
            return function(*arguments, **keywords)
        finally:
            elapsed = time.process_time() - started
            seconds[stage] += elapsed - inner.pop()
            inner[-1] += elapsed

    setattr(owner, name, timed)


def main() -> None:
    tune_process()
    import benchfck

    seconds, inner = Counter(), [0.0]
    for stage, paths in _STAGES.items():
        for path in paths:
            _time_stage(stage, path, seconds, inner)
    seconds["start Python and import"] = time.process_time()
    with tempfile.TemporaryDirectory() as scratch:
        items = json.loads(
            (benchfck.compile_suite("release", Path(scratch, "s")).path / "manifest.json").read_bytes()
        )["items"]
    print(json.dumps({stage: 1000 * spent / items for stage, spent in seconds.most_common()}))


if __name__ == "__main__":
    main()
