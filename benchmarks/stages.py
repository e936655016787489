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
    "draw and interpret": ["constructor._Written.draw", "constructor._Written.reference"],
    "search for short answers": ["candidate.find_short_expression"],
    "passes": ["tape.lower"],
    "run every input": ["tape.prove", "tape.run_plan"],
    "mutation gate": ["gates.mutation_share"],
    "other gates": ["items.draw_candidate"],
    "print and parse back": ["items.checked_listing"],
    "probes and edits": ["items._ask"],
    "twins": ["items.twin_tasks"],
    "lazy solvers": ["items.questions_of"],
    "render and count tokens": ["items.try_candidate"],
    "judge, hash and write": ["coordinator.build_suite"],
}


def _time_stage(stage: str, path: str, seconds: Counter, inner: list[float]) -> None:
    """Time spent in a stage that this one calls counts only there."""
    module, *owners, name = path.split(".")
    owner = import_module(f"benchfck.tasks.generate.{module}")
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
