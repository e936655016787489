"""Anyone's algorithm as a constructor, with no reference, no tiers and no gate overrides."""

import json
import math

import pytest
from suite_files import document, keyed_tasks

from benchfck import InputError, compile_suite
from benchfck.addons.checking import audit_suite, verify_folder
from benchfck.api.compile_any import summary


def collatz(n):
    steps, peak = 0, n
    while n > 1 and steps < 100:
        n = (3 * n + 1) % 256 if n % 2 else n // 2
        steps, peak = steps + 1, max(peak, n)
    return [steps, peak]


def state_machine(x):
    table, states = [[1, 2, 3, 0], [2, 0, 1, 3], [3, 1, 0, 2], [0, 3, 2, 1]], [0]
    for shift in (0, 2, 4, 6):
        states.append(table[states[-1]][x >> shift & 3])
    return states[1:]


ALGORITHMS = {
    "gcd": lambda a, b: [math.gcd(a, b)],
    "collatz": collatz,
    "sort3": lambda *values: sorted(values),
    "state-machine": state_machine,
}


@pytest.fixture
def suite_of(write, tmp_path):
    def compiled(constructor, templates=("t4-plain", "t5-plain"), more=""):
        spec = f'seed = 4\ncount = 4\nconstructors = [{constructor}]\nencodings = ["E0", "python"]\n'
        return compile_suite(
            write("own.toml", f"{spec}templates = {json.dumps(templates)}\n{more}"), tmp_path / "s"
        ).path

    return compiled


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_shipped_examples(suite_of, name):
    suite, algorithm = suite_of(f'"{name}"'), ALGORITHMS[name]
    tasks = keyed_tasks(suite)
    assert {task["family"] for task in tasks} == ({"T4"} if name == "sort3" else {"T4", "T5"})
    for task in tasks:
        if task["family"] == "T4":
            assert json.loads(task["answer"])["output"] == algorithm(*task["variables"]["input"])
        else:
            assert all(algorithm(*data) == task["variables"]["output"] for data in task["inputs"])
    assert "derived again" in verify_folder(suite, None, lambda *_: None)[1]
    assert list(audit_suite(suite))[-1] == "Every threshold is met."
    assert ("a sample of 65,536" in summary(suite)) == (name == "sort3")


def test_a_tiny_program_gets_every_family_and_the_suite_says_what_it_left_out(suite_of):
    own = '{ name = "own", ir = "param a; input x; output 3 * x + a", reference = "(3*x+a)%256", '
    own += "parameters.a = [4, 5, 6, 7, 8, 9] }"
    suite = suite_of(own, [f"t{number}-plain" for number in range(1, 6)])
    asked = {(task["family"], task["encoding"]) for task in keyed_tasks(suite)}
    assert {family for family, encoding in asked if encoding == "python"} == {"T2", "T4", "T5"}
    assert len(asked) == 8
    assert "T1 is not asked in python: it needs the tape" in summary(suite)
    assert "derived again" in verify_folder(suite, None, lambda *_: None)[1]


def test_a_dial_chooses_the_inputs_of_a_written_program(suite_of):
    suite = suite_of('"collatz"', ["t4-plain"], "[dials]\nwork = [40, 100]")
    assert all(abs(task["work"] / [40, 100][task["tier"] - 1] - 1) <= 0.25 for task in keyed_tasks(suite))


def test_t5_is_left_out_where_too_many_inputs_answer(suite_of):
    suite = suite_of('{ name = "own", ir = "input x; output x % 7 + 10" }')
    assert {task["family"] for task in keyed_tasks(suite)} == {"T4"}
    assert "at most 2%" in document(suite, "public/validation.json")["not_asked"][0]["reason"]


def test_only_t2_needs_a_reference(suite_of):
    with pytest.raises(InputError, match="reference: the suite asks T2"):
        suite_of('"gcd"', ["t2-plain"])


def test_a_threshold_of_0_turns_its_gate_off(build):
    off = "min_answer_tokens size_tolerance max_idiom_share min_steps max_steps step_cap mutation_positions"
    gates = "\n".join(f"{key} = 0" for key in off.split())
    suite = build(f"tiers = [20]\n[gates]\n{gates}", count=1)
    checks = {check["name"] for check in document(suite, "public/validation.json")["checks"]}
    assert "work share" in checks
    assert not checks & {"size error", "idiom share", "mutation share", "steps on any input"}
