import json

import pytest
from harness.loopback import serving

from benchfck.tasks.suite.frozen_suite import FrozenSuite


@pytest.fixture
def servers(ladder):
    with serving(FrozenSuite(ladder)) as first, serving(FrozenSuite(ladder)) as second:
        yield first, second


@pytest.fixture
def study(write, ladder, tmp_path):
    """Writes the file, and gives the command."""

    def arguments(text, requests=12):
        top = f"suite = {json.dumps(str(ladder))}\nencoding = 'python'\nadaptive = {requests}\n"
        return "study", write("study.toml", top + text), "-o", tmp_path / "out"

    return arguments
