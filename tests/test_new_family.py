"""A task family is added in one file, this one, and then works from compile to report."""

import json
from dataclasses import dataclass

import pytest

import benchfck
from benchfck.cli import build_app
from benchfck.registries import ASKERS, FAMILIES
from benchfck.tasks.answers.family import PROGRAM_VARIABLES, Example, Family, Verdict
from benchfck.tasks.answers.task_records import Key
from benchfck.tasks.generate.asker import Asker, Question, require_answer
from benchfck.toolchain.machine import stepper


class StepAsker(Asker):
    def ask(self, candidate, settings, index):
        return [
            Question({"input": candidate.input}, {"answer": str(candidate.steps), "steps": candidate.steps})
        ]

    def check(self, task, key, item, listing):
        require_answer(key, str(stepper.run(listing.brainfuck, bytes(item.input)).steps))

    def flawed(self, flaw, task, key, item):
        return str(int(key.answer) + flaw.pointer_error)


@dataclass(kw_only=True)
class StepKey(Key):
    steps: int


class StepFamily(Family):
    name, title, summary = "steps", "Steps", "How many steps does the program take?"
    variables, required = (*PROGRAM_VARIABLES, "input"), ("program", "input")
    rule = "A whole number."
    example_keys = {"steps": {"answer": "12", "steps": 12}}
    key_type = StepKey
    examples = (Example("steps", "12", "correct", "correct"),)

    def read(self, text, labels, *, strict):
        return int(text) if text.isdecimal() else None

    def judge(self, key, answer):
        error = answer - key.steps
        return Verdict("wrong" if error else "correct", str(answer), {"off_by": error})


TEXT = "{{ legend }} {{ program }} How many steps on {{ input }}?"
SPEC = f'extends = "quick"\ntemplates = [{{ id = "steps-plain", family = "steps", text = "{TEXT}" }}]\n'


@pytest.fixture
def suite(monkeypatch, write, tmp_path):
    for registry, entry in ((FAMILIES, StepFamily), (ASKERS, StepAsker)):
        monkeypatch.setattr(registry, "_loaders", dict(registry._loaders))
        registry.offer("steps")(entry)
    return benchfck.compile_suite(write("toy.toml", SPEC), tmp_path / "suite", count=2, jobs=1)


def command(*arguments):
    assert not build_app()([*map(str, arguments)], standalone_mode=False)


def test_it_is_compiled_run_scored_and_reported(suite, tmp_path):
    command("verify", suite.path)
    for control, outcome in {"perfect": "correct", "pointer-off-by-one": "wrong"}.items():
        run = tmp_path / control
        command("run", suite.path, "-o", run, "--control", control)
        command("report", run)
        command("verify", run)
        scores = [json.loads(line) for line in (run / "scores.jsonl").read_text().splitlines()]
        assert {(score["outcome"], score["off_by"]) for score in scores} == {
            (outcome, int(outcome == "wrong"))
        }
        assert StepFamily.title in (run / "report.html").read_text()


def test_without_its_file_the_family_is_an_error(suite, write, tmp_path):
    task = next(iter(suite))
    del FAMILIES._loaders["steps"]
    with pytest.raises(benchfck.InputError, match="there is no task family 'steps'"):
        task.score("12")
    with pytest.raises(benchfck.InputError, match="there is no task family 'steps'"):
        benchfck.compile_suite(write("toy.toml", SPEC), tmp_path / "again")
