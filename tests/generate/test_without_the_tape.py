"""A suite that shows only source builds no tape, and the tree-walker is then the second opinion."""

from dataclasses import replace
from itertools import islice

import pytest
from suite_files import keyed_tasks, records

from benchfck import CheckFailed, TaskStream, compile_suite
from benchfck.addons.checking import verify_folder
from benchfck.tasks.generate import candidate
from benchfck.tasks.generate import on_tape as tape
from benchfck.tasks.generate.listing import function_of
from benchfck.tasks.generate.on_tape import items_on_tape
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.toolchain.ir import flat, opcodes

SETTINGS = (
    'extends = "ladder"\ntemplates = ["t4-plain", "t5-plain"]\nencodings = {}\n[dials]\nwork = [8, 32, 64]\n'
)


def compiled(folder, encodings, more=""):
    (folder / "spec.toml").write_text(SETTINGS.format(encodings) + more)
    return compile_suite(folder / "spec.toml", folder / "suite", count=6).path


@pytest.fixture(scope="module")
def source_only(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("source"), ["python"])


@pytest.fixture(scope="module")
def with_tape(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("tape"), ["python", "E0"])


def in_python(folder):
    tasks = keyed_tasks(folder)
    return [(task["prompt"], task["answer"]) for task in tasks if task["encoding"] == "python"]


def test_the_prompts_and_keys_are_those_of_a_suite_with_the_tape(source_only, with_tape, call):
    assert in_python(source_only) == in_python(with_tape)
    assert not any(item["brainfuck"] for item in records(source_only, "private/items.jsonl"))
    assert call("verify", source_only).returncode == 0
    assert call("audit", source_only).returncode == 0


def test_a_stream_in_source_lowers_nothing(monkeypatch):
    monkeypatch.delattr(tape, "lower")
    assert len(list(islice(TaskStream("ladder", seed="unlowered", encodings=["python"]), 8))) == 8


def test_a_gate_on_the_tape_still_builds_it(tmp_path):
    suite = compiled(tmp_path, ["python"], "[gates]\nmin_steps = 500")
    assert all(item["details"]["measures"]["steps"] >= 500 for item in records(suite, "private/items.jsonl"))


def test_an_item_is_lowered_later_as_its_build_would_have(source_only, with_tape):
    suite = FrozenSuite(source_only)
    lowered = map(items_on_tape(suite), (item.item_id for item in suite.items()))
    assert [item.brainfuck for item in lowered] == [item.brainfuck for item in FrozenSuite(with_tape).items()]


def swapping(right, wrong):
    def fault(code):
        operations = code[:, opcodes.OPERATION]
        operations[operations == right] = wrong

    return fault


def uncounted_first_unit(code):
    """The right numbers are printed, and only the work is wrong."""
    code[(code[:, opcodes.UNIT] != opcodes.NO_UNIT).argmax(), opcodes.UNIT] = opcodes.NO_UNIT


@pytest.fixture(
    params=[
        swapping(opcodes.ADD, opcodes.SUBTRACT),
        swapping(opcodes.SUBTRACT, opcodes.ADD),
        uncounted_first_unit,
    ],
    ids=["add", "subtract", "work"],
)
def faulty_engine(request, monkeypatch):
    def flatten(program):
        sound = flat.flatten(program)
        code = sound.code.copy()
        request.param(code)
        return replace(sound, code=code)

    monkeypatch.setattr(candidate, "flatten", flatten)
    yield
    function_of.cache_clear()


def test_a_fault_in_the_engine_stops_a_build(faulty_engine, tmp_path):
    with pytest.raises(CheckFailed, match=r"item \d.*the interpreter prints .* the tree-walker"):
        compiled(tmp_path, ["python"])


def test_verify_does_not_trust_the_engine_that_made_the_keys(monkeypatch, tmp_path):
    """The engine subtracts where it should add, in the build and in `verify` alike."""
    monkeypatch.setattr("benchfck.tasks.generate.drawing_candidates.check_by_walking", lambda *_: None)
    sound = flat.flatten

    def flatten(program):
        made = sound(program)
        swapping(opcodes.ADD, opcodes.SUBTRACT)(made.code)
        return made

    for module in ("tasks.generate.candidate", "toolchain.ir.interpreter"):
        monkeypatch.setattr(f"benchfck.{module}.flatten", flatten)
    (tmp_path / "spec.toml").write_text(
        'extends = "ladder"\nseed = 77\nencodings = ["python"]\n[dials]\nwork = 4'
    )
    suite = compile_suite(tmp_path / "spec.toml", tmp_path / "suite", count=4).path
    with pytest.raises(CheckFailed, match="the tree-walker prints"):
        verify_folder(suite, None, lambda *_: None)
    function_of.cache_clear()
