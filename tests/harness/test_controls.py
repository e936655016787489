"""Each control scores as its flaw predicts."""

import json

import pytest
from harness.small import TASKS, lines, outcomes

from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.registries import ASKERS
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine


@pytest.fixture
def control(call, run):
    def control(suite, name):
        assert call("run", suite, "-o", run, "--control", name).returncode == 0
        return [(task, strict) for task, strict, _ in StoredRun(run).scored()]

    return control


def test_perfect_scores_everything(control, quick_suite):
    assert {score.outcome for _, score in control(quick_suite, "perfect")} == {"correct"}


def test_the_machine_without_a_flaw_prints_every_key(quick_suite):
    """T2's reply is the reference whatever the machine does, so its runs are compared with the table."""
    suite = FrozenSuite(quick_suite)
    for task, key in zip(suite.tasks(), suite.keys(), strict=True):
        item = suite.item(task.item_id)
        if task.encoding == "E0" and task.family == "T2":
            printed = [FlawedMachine(Flaw(), item.brainfuck).run([x])[2] for x in range(0, 256, 51)]
            assert printed == [[byte] for byte in bytes.fromhex(key.table)[::51]]
        elif task.encoding == "E0":
            assert ASKERS[task.family].flawed(Flaw(), task, key, item) == key.answer


def test_a_pointer_off_by_one_fails_that_field_and_nothing_else(control, quick_suite):
    found = {
        (t.family, s.outcome, *(s.details.get("wrong_fields", ())))
        for t, s in control(quick_suite, "pointer-off-by-one")
    }
    assert found == {("T1", "wrong", "pointer"), ("T2", "correct"), ("T3", "correct")}


def test_no_wrap_fails_just_where_a_cell_wraps(control, small):
    failed = {task.task_id for task, score in control(small.folder, "no-wrap") if not score.correct}
    wrapping = ("item-add:T1.2", "item-add:T2.0", "item-sub:T2.0")
    assert failed == {f"{question}:{encoding}" for question in wrapping for encoding in ("E0", "E1")}


def test_drift_is_right_up_to_its_step_and_wrong_after(control, quick_suite, run):
    probes = [
        (task.step, score.correct) for task, score in control(quick_suite, "drift-after-64") if task.step
    ]
    assert {(step <= 64, correct) for step, correct in probes} == {(True, True), (False, False)}
    assert min(line["step"] for line in lines(run / "diagnosis.jsonl")) > 64


def test_drift_starts_with_the_step_after_its_own(control, small):
    probes = {
        (task.step, score.correct) for task, score in control(small.folder, "drift-after-2") if task.step
    }
    assert probes == {(1, True), (2, True), (3, False)}


BASELINES = {
    "most-common": ("T1", "T2", "T3"),
    "initial-state": ("T1",),
    "unedited-output": ("T3",),
    "echo-input": ("T1", "T2", "T3"),
}


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_scores_what_the_suite_says_it_does(control, quick_suite, name):
    stated = json.loads((quick_suite / "public/validation.json").read_text())["baselines"]
    rows = control(quick_suite, name)
    assert {task.family for task, _ in rows} == {*BASELINES[name]}
    assert {score.outcome for _, score in rows} <= {"correct", "wrong"}
    for family in BASELINES[name]:
        hits = [score.correct for task, score in rows if task.family == family and not task.twin]
        assert sum(hits) / len(hits) == pytest.approx(stated[family][name], abs=1e-3)


def test_a_control_resumes(control, small, run):
    control(small.folder, "no-wrap")
    whole = (run / "responses.jsonl").read_bytes()
    (run / "responses.jsonl").write_bytes(whole[: len(whole) // 3])
    control(small.folder, "no-wrap")
    assert ((run / "responses.jsonl").read_bytes(), len(outcomes(run))) == (whole, TASKS)


def test_a_misspelt_control_gets_a_suggestion(call, small, run):
    result = call("run", small.folder, "-o", run, "--control", "perfcet")
    assert (result.returncode, "did you mean 'perfect'" in result.stderr, run.exists()) == (2, True, False)
