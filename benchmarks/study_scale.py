"""Times `benchfck report` on a study of 100 cells, and fails if it passes a limit.

    python benchmarks/study_scale.py [FOLDER]

Each cell is an adaptive run of 120 requests on `ladder`, by a made-up model that slips at random and stops
at its output limit. The study is kept in FOLDER, if one is given, and is used again from there.
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from report_scale import reports_within

import benchfck
from benchfck.addons.study.folder import RUNS, StoredCell, is_study, write_study
from benchfck.measuring.report.run_labels import RunLabel
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Key

MODELS, MAX_TOKENS = 20, (500, 1000, 2000, 8000, 32000)
LIMITS = {"seconds of CPU": 60, "MB of memory": 1_000, "MB of page": 20}


def made_up_model(keys: dict[str, Key], work_between_slips: float, max_tokens: int) -> Callable[[str], str]:
    rng = random.Random(work_between_slips * max_tokens)

    def respond(prompt: str) -> str:
        key = keys[prompt]
        slip = rng.expovariate(1 / work_between_slips)
        numbers = zip(json.loads(key.answer)["output"], key.work_at, strict=True)
        output = [n if work < slip else rng.randrange(256) for n, work in numbers if work < max_tokens / 4]
        working = rng.randbytes(min(key.work_at[-1], 500)).hex(" ", 2)
        return f"{working}\n{json.dumps({'output': output})}"

    return respond


def write_cells(folder: Path) -> None:
    suite = FrozenSuite(benchfck.compile_suite("ladder", folder / "suite").path)
    keys = {task.prompt: suite.key(task.task_id) for task in suite.tasks() if task.encoding == "python"}
    cells = []
    for number in range(MODELS):
        for max_tokens in MAX_TOKENS:
            entry = RunLabel(label=f"model-{number}", varied={"max_tokens": max_tokens})
            cells.append(StoredCell(entry=entry, folder=f"{number}-{max_tokens}"))
            benchfck.run_suite(
                suite.folder,
                folder / RUNS / cells[-1].folder,
                respond=made_up_model(keys, 20 * 1.35**number, max_tokens),
                model=entry.label,
                adaptive=120,
                encoding="python",
                price=(1, 2 + number % 7 * 3),
            )
    write_study(folder, cells)


def measure(folder: Path) -> bool:
    if not is_study(folder):
        write_cells(folder)
    print(f"{MODELS * len(MAX_TOKENS)} cells")
    return reports_within(folder, LIMITS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if measure(Path(sys.argv[1] if sys.argv[1:] else scratch)) else 1)
