"""Checking an encoding against the real language. Every command here runs text that benchfck printed."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from benchfck import CheckFailed, InputError, compile_suite
from benchfck.addons.authoring.real_language import run_encoding, trial_programs
from benchfck.base.errors import Source
from benchfck.base.specs import load_document
from benchfck.toolchain.encodings.codec import usual_codec
from benchfck.toolchain.encodings.encoding_spec import load_encoding
from benchfck.toolchain.encodings.runner import Ran, run_text
from benchfck.toolchain.encodings.runner_spec import Runner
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


@pytest.mark.parametrize("then", ["", "time.sleep(600)"])
def test_a_child_that_detaches_does_not_hold_the_runner_past_its_limit(tmp_path, then):
    child = "import os, subprocess, sys, time\n"
    child += "child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)'], "
    child += (
        f"start_new_session=True)\nprint(child.pid, file=open({str(tmp_path / 'pid')!r}, 'w'), flush=True)\n"
    )
    [ran] = run_text(Runner(command=["{python}", "-S", "{file}"], timeout=2), child + then, [[]])
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)  # it is still there, and held the pipe
    assert "passes the time limit of 2 s" in ran.failure


def test_a_flood_on_stderr_is_neither_kept_nor_a_failure():
    flood = "import os, stat\nassert stat.S_ISFIFO(os.fstat(2).st_mode)\nos.write(2, b'x' * 9_000_000)\n"
    runner = Runner(command=["{python}", "-S", "{file}"])
    assert [*run_text(runner, flood + "os.write(1, b'A')", [[]])] == [Ran([65])]
    [ran] = run_text(runner, flood + "raise SystemExit(3)", [[]])
    assert ran.failure.endswith("status 3\n" + "x" * 1500)


def test_a_runner_is_stopped_where_there_are_no_process_groups(monkeypatch):
    monkeypatch.delattr(os, "killpg")
    monkeypatch.delattr(signal, "SIGKILL")
    monkeypatch.setattr("subprocess.Popen.kill", lambda process: process.terminate())  # as on Windows
    [ran] = run_text(Runner(command=["{python}", "-S", "{file}"], timeout=0.2), "while True: pass", [[]])
    assert "passes the time limit" in ran.failure


def test_a_variable_can_be_set_in_one_way_and_read_in_another():
    codec = usual_codec(spec_of(CASES / "tcl.toml"))
    program = load_program(Source("input x; let y = x; while y > 9 { y = y // 2 }; output y"))
    text = codec.print(program)
    assert "set y [expr {$x}]\nwhile {$y > 9} {\n" in text
    assert codec.parse(Source(text)) == program
    with pytest.raises(InputError, match=":2:15: did not expect"):
        codec.parse(Source(text.replace("$x", "x")))


def test_a_word_in_braces_is_an_operand_and_the_error_says_how_to_print_it(python_with):
    with pytest.raises(InputError, match=r"'true' has no \{yes\}(.|\n)*write \{ yes \}"):
        spec_of(python_with('[ops]\ntrue = "{yes}"'))
    own = spec_of(python_with('[ops]\ntrue = "{ yes }"\nvalue_of = "${{name}}"'))
    assert "(1 if { yes } else 0) + ${x}" in usual_codec(own).print(
        load_program(Source("input x; output u8(true) + x"))
    )


@needs("tclsh")
@pytest.mark.slow
def test_tcl_gives_the_keys_of_a_users_encoding(call, write, tmp_path):
    assert "runs of 20 programs" in run_encoding(spec_of(CASES / "tcl.toml"), trial_programs())
    text = (
        f'extends = "workloads"\nencodings = [{json.dumps(str(CASES / "tcl.toml"))}]\ninputs_per_item = 1\n'
    )
    suite = compile_suite(write("s.toml", text + "dials.work = [256]"), tmp_path / "suite", count=8).path
    assert "agrees with the keys on 8 runs" in call("verify", suite, "--run").stdout
    assert "the value of the variable" in (suite / "public/tasks.jsonl").read_text()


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
