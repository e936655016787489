import functools
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from benchfck import compile_suite
from benchfck.cli import main, tune_process

tune_process()  # as the command line does; the workers inherit its limit on BLAS threads
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def run_cli(*args, stdin=b"", cwd=None):
    command = [sys.executable, "-m", "benchfck", *map(str, args)]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, timeout=600, check=False)
    done.stdout_bytes = done.stdout
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture(scope="session")
def cli():
    """The command line in a new process."""
    return run_cli


@pytest.fixture
def call(monkeypatch, capsys):
    """The command line within this process, which saves the two seconds that a new one takes to start."""

    def call(*args):
        monkeypatch.setattr(sys, "argv", ["benchfck", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(args, stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def quick_suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suites") / "quick"
    done = run_cli("compile", "quick", "-o", folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="session")
def slice_of(tmp_path_factory):
    """A few items of a shipped suite, with some of its settings changed. Each is compiled once."""

    @functools.cache
    def compiled(name, count, settings=""):
        folder = tmp_path_factory.mktemp("slice")
        (folder / "slice.toml").write_text(f'extends = "{name}"\n{settings}')
        return compile_suite(folder / "slice.toml", folder / "suite", count=count).path

    return compiled


@pytest.fixture(scope="session")
def ladder(slice_of):
    return slice_of("ladder", 32, "[dials]\nwork = [2, 4, 8, 16, 32, 64, 128, 512]")


@pytest.fixture(scope="session")
def grown(slice_of):
    return slice_of("grown", 10, "[dials]\nwork = [2, 8, 32, 64, 130]\n[probes]\nladder = [8, 64, 512, 4096]")


@pytest.fixture(scope="session")
def depth_profile(slice_of):
    return slice_of("depth-profile", 132)


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's folder, and gives its path."""

    def write_file(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write_file


@pytest.fixture
def build(write, tmp_path):
    """Compiles a spec that extends `quick`, and gives the suite's folder."""

    def build_suite(settings="", count=2, name="suite"):
        spec = write(f"{name}.toml", f'extends = "quick"\n{settings}')
        return compile_suite(spec, tmp_path / name, count=count).path

    return build_suite
