import pytest
from harness.loopback import serving
from harness.small import build_small

from benchfck.tasks.suite.frozen_suite import FrozenSuite


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return build_small(tmp_path_factory.mktemp("small") / "suite")


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture(autouse=True)
def no_keys_and_no_waits(monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("benchfck.measuring.run.retries._FIRST_BACKOFF_SECONDS", 0.001)


@pytest.fixture(scope="session")
def direct(slice_of):
    return FrozenSuite(slice_of("ladder-depth", 12, "[dials]\ndepth = [2, 3]"))


@pytest.fixture
def server(small):
    with serving(small) as server:
        yield server


@pytest.fixture
def ask(call, small, server, run):
    return lambda *more: call("run", small.folder, "-o", run, "--model", "m", "--base-url", server.url, *more)


@pytest.fixture
def perfect_rows(small):
    keys = small.keys()
    return [{"task_id": key.task_id, "response": key.answer} for key in keys]
