"""The shipped algorithms, their gates and their audit."""

import json
import shutil
from collections import Counter
from statistics import fmean

import pytest
from lazy_solvers import SOLVERS
from outsider import run_python
from suite_files import keyed_tasks, records

from benchfck import CheckFailed, compile_suite
from benchfck.addons.audit.variety import SHAPES, arithmetic_per_unit, shape_of, variety_of
from benchfck.addons.checking import audit_suite
from benchfck.base.specs import load_document
from benchfck.tasks.generate.cycles import cycling_part
from benchfck.tasks.generate.listing import function_of
from benchfck.tasks.generate.suite_plan import load_plan
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.toolchain.ir.measures import first_repeat
from benchfck.toolchain.ir.trace import trace


@pytest.fixture(scope="module")
def workloads(slice_of):
    return slice_of("workloads", 24, "[dials]\nwork = 256")


@pytest.fixture(scope="module")
def held_out(slice_of):
    return slice_of("workloads-held-out", 12, "[dials]\nwork = 256")


def runs(suite):
    for task in keyed_tasks(suite):
        yield (
            task,
            task["variables"]["program"],
            task["variables"]["input"],
            json.loads(task["answer"])["output"],
        )


def lazy_shares(suite):
    tasks = [run for run in runs(suite) if run[0]["work"] < 3000]  # where a shortcut has the best chance
    return {
        name: fmean(solve(text, data, task["work"], output) == output for task, text, data, output in tasks)
        for name, solve in SOLVERS.items()
    }


def test_cpython_gives_the_keys_of_every_algorithm(workloads, held_out):
    every = [*runs(workloads), *runs(held_out)]
    assert len({task["constructor"] for task, *_ in every}) == 36
    for task, text, data, output in every:
        assert run_python(text, data) == output
        assert task["prompt_tokens"] <= 1200


@pytest.mark.parametrize(("name", "each"), [("workloads", 4), ("workloads-held-out", 2)])
def test_every_rung_has_the_six_kinds_evenly(name, each):
    plan = load_plan(load_document(name, "suite"))
    slots = [plan.slot(index) for index in range(plan.spec.count)]
    places = Counter((tier.dials["work"], constructor.spec.kind) for constructor, tier in slots)
    assert {work for work, _ in places} == {2**power for power in range(4, 15)}
    assert list(places.values()) == [each] * 66
    assert len({constructor.spec.name for constructor, _ in slots}) == 6 * each


def test_the_lazy_solvers_do_solve_a_weak_algorithm(write, tmp_path):
    ir = "input x; for t in range(6) { for i in range(4) { if i < 9 { x = 5 * x + 3 } }; output x }"
    spec = f'extends = "workloads"\nconstructors = [{{ name = "weak", ir = "{ir}" }}]\ndials.work = 86'
    shares = lazy_shares(compile_suite(write("weak.toml", spec), tmp_path / "suite", count=1).path)
    solved = {name for name, share in shares.items() if share == 1}
    assert {
        "every test holds",
        "a straight line in the input",
        "a rule from the first three numbers",
    } <= solved


def test_the_audit_reports_variety_and_overlap(call, workloads, held_out):
    assert "innermost loop bodies" in call("audit", held_out).stdout
    assert "programs: 0 of 12 (0%)" in call("audit", workloads, held_out).stdout


def test_other_constants_and_names_do_not_hide_a_program(call, write, tmp_path):
    for name, ir in {
        "a": "input x; array m = [1, 2]; output m[x] + x",
        "b": "input y; array t = [7, 8, 9]; output t[y] + y",
    }.items():
        spec = f'extends = "workloads"\nconstructors = [{{ name = "own", ir = "{ir}" }}]\ndials.work = 1'
        compile_suite(write(f"{name}.toml", spec), tmp_path / name, count=3)
    assert "programs: 3 of 3 (100%)" in call("audit", tmp_path / "a", tmp_path / "b").stdout
    with pytest.raises(CheckFailed, match=r"the commonest shape's share is 1\.000, not <= 0\.100"):
        list(audit_suite(tmp_path / "a"))


def test_a_shape_is_only_the_nesting():
    def shape(text):
        return shape_of(function_of(f"input x; {text}").program)

    loop = shape("for i in range(3) { if x < 9 { x += 1 } }")
    assert loop == shape("let a = 1; while x != 0 { x -= 1; if a == 2 { a = x; output a } }")
    assert loop != shape("for i in range(3) { if x < 9 { break } }")
    assert loop != shape("for i in range(3) { x += 1 }; if x < 9 { x += 1 }")


def test_arithmetic_is_counted_where_it_runs():
    text = "input x; proc f(a) -> u8 { return a * 3 }; for i in range(2) { if x < 9 { x = f(x) + 1 } }"
    assert arithmetic_per_unit(function_of(text).program, [5]) == 2 / 6


def run_of(body, trips=200):
    text = f"input x; let a = x; let b = 7; let c = 1; for i in range({trips}) {{ {body} }}; output c"
    return trace(function_of(text).flat, [77])


STIRS = "c = 3 * c + a; b = b + (c ^ c >> 3); c += b // 5"


@pytest.mark.parametrize(
    ("body", "part"),
    [
        (f"a = 9 * a + 8; {STIRS}", "a"),
        (f"a = a // 2; {STIRS}", "a"),
        (f"a = 9 * a + b; {STIRS}", None),
        (f"a += b; let twice = 2 * (i % 4); c += twice; {STIRS}", None),
        (f"a += b; let rest = a; while rest != 0 {{ rest //= 9; c += rest }}; {STIRS}", None),
    ],
)
def test_a_part_that_cycles_is_found_where_the_whole_does_not_repeat(body, part):
    run = run_of(body)
    assert first_repeat(run) is None
    assert cycling_part(run) == part


def test_a_cycle_is_found_in_a_recursion():
    text = "proc f(m: array, n) { if n != 0 { m[0] = 9 * m[0] + 64; f(m, n - 1) } }"
    text += "input x; array m = [x, 0]; f(m, 60)"
    assert cycling_part(trace(function_of(text).flat, [3])) == "m"


def test_the_gate_on_cycles_is_off_unless_a_suite_sets_it(write, tmp_path):
    loop = f"for i in range(200) {{ a = 9 * a + 8; {STIRS} }}"
    ir = f"input x; let a = x; let b = x // 2; let c = 1; {loop}; output c; output b"
    own = f'constructors = [{{ extends = "stirring", ir = "{ir}" }}]\ndials.work = 1024\n'
    own += "gates = { max_attempts = 2, no_idle_statements = false }"
    with pytest.raises(CheckFailed, match=r"(?s)'cycling_part' blocks it.*the values of 'a' repeat"):
        compile_suite(write("on.toml", f'extends = "workloads"\n{own}'), tmp_path / "on", count=1)
    released = f'extends = "ladder"\nencodings = ["python"]\n{own}'
    assert (
        len(
            records(
                compile_suite(write("off.toml", released), tmp_path / "off", count=1).path,
                "private/keys.jsonl",
            )
        )
        == 4
    )


def test_an_algorithms_branch_must_go_both_ways(write, tmp_path):
    ir = "input x; for i in range(5) { if i < 9 { x = mix(x, i) } }; output x"
    spec = f'extends = "workloads"\nconstructors = [{{ extends = "stirring", ir = "{ir}" }}]\ndials.work = 16'
    with pytest.raises(CheckFailed, match="'branch' blocks it"):
        compile_suite(write("own.toml", f"{spec}\ngates.max_attempts = 2"), tmp_path / "suite", count=1)


def check_in_real_languages(call, write, folder, settings):
    if not (shutil.which("node") and shutil.which("cc")):
        pytest.skip("this needs node and a C compiler")
    encodings = ", ".join(
        f'{{ extends = "{name}", idiomatic = true }}' for name in ("python", "javascript", "c")
    )
    spec = write(
        "fresh.toml", f'extends = "workloads"\nseed = "fresh"\nencodings = [{encodings}]\n{settings}'
    )
    done = call("verify", compile_suite(spec, folder).path, "--run")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_cpython_node_and_c_give_the_keys_of_every_algorithm(call, write, tmp_path):
    said = check_in_real_languages(call, write, tmp_path / "suite", "count = 24\ndials.work = 512")
    assert all(name in said for name in ("python", "javascript", " c"))


@pytest.mark.optin
def test_cpython_node_and_c_give_every_key_of_a_fresh_suite(call, write, tmp_path):
    assert "3,168 keys derived again" in check_in_real_languages(call, write, tmp_path / "suite", "")


@pytest.mark.slow
def test_the_whole_suite_is_short_varied_and_hard_to_guess(slice_of):
    suite = slice_of("workloads", 264)
    assert list(audit_suite(suite))[-1] == "Every threshold is met."
    assert max(task["prompt_tokens"] for task in keyed_tasks(suite)) <= 1200
    assert variety_of(FrozenSuite(suite)).commonest(SHAPES) <= 26
    assert max(lazy_shares(suite).values()) <= 0.03


def test_the_held_out_algorithms_have_a_like_amount_of_arithmetic(workloads, held_out):
    seen = variety_of(FrozenSuite(workloads)).arithmetic
    assert 0.8 <= fmean(variety_of(FrozenSuite(held_out)).arithmetic) / fmean(seen) <= 1.25
