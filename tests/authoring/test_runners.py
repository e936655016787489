"""Checking an encoding against the real language. Every command here runs text that benchfck printed."""

import json
import shutil
from pathlib import Path

import pytest

from benchfck import CheckFailed, InputError, compile_suite
from benchfck.addons.authoring.real_language import run_encoding, trial_programs
from benchfck.base.errors import Source
from benchfck.base.specs import load_document
from benchfck.toolchain.encodings.encoding_spec import load_encoding
from benchfck.toolchain.ir.checker import load_program

CASES = Path(__file__).parents[1] / "cases"
SMALL = 'extends = "ladder"\nencodings = [{}]\ninputs_per_item = 2\n[dials]\nwork = [8]'


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"there is no {program}")


def spec_of(reference):
    return load_encoding(load_document(reference, "encoding"))


def run(reference, ir="output 7"):
    return run_encoding(spec_of(reference), [load_program(Source(ir))])


@pytest.fixture
def python_with(write):
    return lambda more: write("own.toml", f'extends = "python"\n{more}')


@pytest.mark.parametrize(
    "name",
    [
        "python",
        pytest.param("c", marks=[needs("cc"), pytest.mark.slow]),
        pytest.param("javascript", marks=[needs("node"), pytest.mark.slow]),
    ],
)
def test_the_real_language_agrees_with_what_ships(name):
    assert "runs of 20 programs" in run_encoding(spec_of(name), trial_programs())


@needs("node")
@pytest.mark.slow
def test_node_catches_a_wrap_that_keeps_the_sign(call):
    wrong = CASES / "javascript-wrong-wrap.toml"
    assert call("check", wrong).returncode == 0
    done = call("check", wrong, "--run")
    assert done.returncode == 1 and "% 256" in done.stderr


def test_a_disagreement_is_shrunk(python_with):
    own = python_with('[ops]\nless = "{left} <= {right}"\nless_equal = "{left} < {right}"')
    with pytest.raises(CheckFailed) as error:
        run(own, "input x; let a = x + 3; output a; if a > 1 { output u8(x < x) + a }; output 9")
    assert "shows it:\n    output u8(0 < 0)\nis written:\n    write((1 if 0 <= 0 else 0))" in str(error.value)
    assert str(error.value).endswith("On input [] it should print [0], and it prints [1]")


@pytest.mark.parametrize(
    ("runner", "words"),
    [
        ('timeout = 0.2\ntail = "import time; time.sleep(60)"', "passes the time limit of 0.2 s"),
        ('tail = "while True: __stdout.buffer.write(bytes(99999))"', "prints more than 1,000,000 bytes"),
        ('build = ["{python}", "-S", "-c", "raise SystemExit(\'no such type\')"]', "status 1\nno such type"),
    ],
)
def test_a_command_that_gives_no_result_is_a_failure(python_with, runner, words):
    with pytest.raises(CheckFailed, match=f"(?s)the empty program.*{words}"):
        run(python_with(f"[runner]\n{runner}"))


def test_what_cannot_be_run_says_why(call, python_with):
    with pytest.raises(InputError, match=r"cannot run '\./absent'"):
        run(python_with('[runner]\ncommand = ["./absent"]'))
    with pytest.raises(InputError, match="does not say how to run it"):
        run("swapped")
    assert "--run is for an encoding" in call("check", "quick", "--run").stderr


def test_nothing_runs_without_the_flag(call, python_with, write, tmp_path):
    mark = tmp_path / "ran"
    own = python_with(f"[runner]\ntail = {json.dumps(f'open({str(mark)!r}, chr(119))')}")
    assert "note: it has not been run" in call("check", own).stdout
    suite = compile_suite(write("s.toml", SMALL.format('"own.toml"')), tmp_path / "suite", count=1).path
    assert call("verify", suite).returncode == 0
    assert not mark.exists()
    assert "agrees with the keys on 2 runs of 1 programs" in call("verify", suite, "--run").stdout
    assert mark.exists()


def test_verify_names_the_item_whose_key_the_language_contradicts(call, python_with, write, tmp_path):
    python_with('[ops]\nadd = "{left} - {right}"\nsubtract = "{left} + {right}"')
    suite = compile_suite(write("s.toml", SMALL.format('"own.toml"')), tmp_path / "suite", count=1).path
    assert call("verify", suite).returncode == 0
    done = call("verify", suite, "--run")
    assert done.returncode == 1 and ": i0000-" in done.stderr and "'own' disagrees" in done.stderr


@needs("node")
@needs("cc")
@pytest.mark.slow
def test_three_languages_give_the_keys_of_workloads(call, write, tmp_path):
    text = 'extends = "workloads"\nencodings = ["python", "c", "javascript"]\ninputs_per_item = 1\n'
    suite = compile_suite(write("s.toml", text + "dials.work = [256]"), tmp_path / "suite", count=24).path
    assert call("verify", suite, "--run").stdout.count("agrees with the keys on 24 runs") == 3
