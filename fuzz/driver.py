"""Runs a target under Atheris. Without Atheris a target can still be imported, to replay an input."""

import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

try:
    import atheris
except ImportError:
    atheris = None


def instrumented():
    """Modules of benchfck that are imported inside this report their coverage to the fuzzer."""
    return atheris.instrument_imports(include=["benchfck"]) if atheris else nullcontext()


def run(check, seeds):
    if not atheris:
        sys.exit("fuzzing needs Atheris: pip install atheris")
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        defaults = ["-max_total_time=600", "-timeout=20", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], *defaults, *sys.argv[1:], corpus], check)
        atheris.Fuzz()
