"""How fast `benchfck score` is, and in how much memory: python benchmarks/scoring.py SUITE"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchfck.measuring.run.exchange.importing import imported
from benchfck.measuring.run.scoring.scores import score_run
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Key

_WORKING = "The loop moves cell 2 into cell 3, so the pointer is on cell 1 and it holds [4, 0]. " * 12
_STYLES = (
    "{right}",
    "{wrong}",
    "{working}\n\n```\n{right}\n```",
    "<think>{working}{right}</think>{wrong}",
    "{working}",
)


def _reply(key: Key, style: str) -> str:
    wrong = key.answer[:-1] + " ^ 1]" if key.family == "T2" else key.answer.replace("[", "[1, ")
    return style.format(right=key.answer, wrong=wrong, working=_WORKING)


def _write_replies(suite: FrozenSuite, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, key in enumerate(suite.keys()):
            # An item has five questions, so a plain rotation would give each family one style.
            style = _STYLES[(number + number // len(_STYLES)) % len(_STYLES)]
            print(json.dumps({"task_id": key.task_id, "response": _reply(key, style)}), file=file)


def _whole_command(suite: Path, replies: Path, run: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "benchfck", "score", str(suite), str(replies), "-o", str(run)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("benchfck score failed")
    return {
        "command_seconds": time.perf_counter() - started,
        "command_peak_megabytes": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6,
    }


def measure(suite: Path) -> dict[str, float]:
    """One reply a task. A fifth each are right, wrong, right after 1 kB of prose, wrong after 1 kB of
    reasoning, and prose alone.

    `responses_per_second` covers reading the file, storing it, both parsers and writing the scores.
    `command_seconds` also covers starting Python and checking the suite's hashes.
    """
    frozen = FrozenSuite(suite, check=False)
    with tempfile.TemporaryDirectory() as scratch:
        replies = Path(scratch, "replies.jsonl")
        _write_replies(frozen, replies)
        command = _whole_command(suite, replies, Path(scratch, "by-command"))
        started = time.perf_counter()
        with imported(frozen, replies, Path(scratch, "run"), None) as writer:
            responses = score_run(writer).responses
        seconds = time.perf_counter() - started
    return {"responses": responses, "responses_per_second": responses / seconds, **command}


if __name__ == "__main__":
    for name, value in measure(Path(sys.argv[1])).items():
        print(f"{name}: {value:,.1f}")
