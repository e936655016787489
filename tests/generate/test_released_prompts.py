"""A shipped spec keeps its prompts and keys for a seed. The digests are a release's, and never change."""

import json
from pathlib import Path

import pytest
from released_prompts import SLICES, STREAMS, stream_digest, suite_digest

RELEASED = json.loads((Path(__file__).parents[1] / "cases/prompts-5c8656a.json").read_bytes())


def slow_but_for(quick, names):
    return [pytest.param(name, marks=() if name in quick else pytest.mark.slow) for name in names]


@pytest.mark.parametrize("name", slow_but_for(("quick", "ladder-short", "ladder-depth"), SLICES))
def test_a_shipped_suite_gives_what_it_gave(name, tmp_path):
    assert suite_digest(name, tmp_path) == RELEASED["suites"][name]


@pytest.mark.parametrize("name", slow_but_for(("ladder in python",), STREAMS))
def test_a_stream_gives_what_it_gave(name):
    assert stream_digest(name) == RELEASED["streams"][name]
