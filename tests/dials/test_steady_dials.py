"""`forks` and `size` move alone: what runs is counted in CPython, from the text of the prompt."""

import ast
import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from outsider import run_python
from suite_files import document, keyed_tasks

from benchfck import InputError, compile_suite
from benchfck.addons.checking import verify_folder
from benchfck.measuring.statistics.horizon import fit_decline

COUNTERS = {"i", "j"}


def executed(text, data):
    """Each statement that ran, with how many numbers had been printed by then."""
    statements = {node.lineno: node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)}
    ran = []
    run_python(text, data, lambda line, _, output: ran.append((statements.get(line), len(output))))
    return [(statement, printed) for statement, printed in ran if statement]


def mix(task):
    counts = Counter()
    for statement, _ in executed(task["variables"]["program"], task["variables"]["input"]):
        own = getattr(statement, "test", statement)
        about = "counter" if {getattr(node, "id", "") for node in ast.walk(own)} & COUNTERS else "data"
        counts[about, "tests"] += own is not statement
        counts[about, "arithmetic"] += sum(isinstance(n, ast.Add | ast.Sub | ast.Mult) for n in ast.walk(own))
    return counts


def test_forks_are_the_tests_between_printed_numbers(slice_of):
    folder = slice_of("ladder-search", 3, "[dials]\nforks = [1, 3, 16]")
    tasks = keyed_tasks(folder)
    assert {task["forks"] for task in tasks} == {1, 3, 16}
    for task in tasks:
        text, data = task["variables"]["program"], json.loads(task["answer"])["input"]
        assert len(data) == 2
        assert run_python(text, data) == task["variables"]["output"]
        tests = Counter(printed for each, printed in executed(text, data) if isinstance(each, ast.If))
        assert tests == dict.fromkeys(range(3), task["forks"])
    assert all(
        "invert-first" in rung["baselines"]
        for rung in document(folder, "public/validation.json")["rung_baselines"]
    )
    verify_folder(folder, None, lambda *_: None)


@pytest.fixture(scope="module")
def sizes(slice_of):
    return keyed_tasks(slice_of("ladder-size", 8, 'encodings = ["python"]'))


def test_every_size_runs_the_same_mix(sizes):
    assert max(task["size"] for task in sizes) >= 100 * min(task["size"] for task in sizes)
    assert {len(json.loads(task["answer"])["output"]) for task in sizes} == {1}
    counts = [mix(task) for task in sizes]
    for what in counts[0]:
        amounts = [count[what] for count in counts]
        assert 0 < max(amounts) <= 1.05 * min(amounts), what


def test_in_the_longest_text_the_branches_on_data_go_both_ways(sizes):
    longest = max(sizes, key=lambda task: task["size"])
    ran = [each for each, _ in executed(longest["variables"]["program"], longest["variables"]["input"])]
    held = [after is test.body[0] for test, after in pairwise(ran) if getattr(test, "orelse", None)]
    assert 0.35 < np.mean(held) < 0.65


@pytest.mark.slow
def test_a_respondent_that_ignores_size_gets_no_size_horizon(tmp_path, write):
    spec = write("sizes.toml", 'extends = "ladder-size"\nencodings = ["python"]')
    tasks = keyed_tasks(compile_suite(spec, tmp_path / "suite").path)
    size = np.array([task["size"] for task in tasks])
    item = np.unique([task["item_id"] for task in tasks], return_inverse=True)[1]
    arithmetic = np.array([mix(task)["data", "arithmetic"] for task in tasks])
    # Its errors grow steeply with the arithmetic, and it is right half the time on the median task.
    chance = 0.5 ** ((arithmetic / np.median(arithmetic)) ** 4)
    horizons = 0
    for seed in range(20):
        correct = np.random.default_rng(seed).uniform(size=len(tasks)) < chance
        horizons += bool(fit_decline(size, correct.astype(float), item, (0.5,)).crossings[0].steps)
    assert horizons <= 2


GRAMMAR = """
[grammar]
{settings}
[grammar.start]
"{start}" = 1
[grammar.statements]
"this = this + last + 1" = 1
"if last < 128 {{ this = this + 3 }} else {{ this = this - last }}" = 1
"""


@pytest.mark.parametrize(
    ("settings", "start", "message"),
    [
        ("", "this + 1", r"mine.toml:5.*first value"),
        ("variables = 1", "last", r"mine.toml:3.*only one variable"),
    ],
)
def test_a_grammars_own_fault_is_blamed_on_the_grammar(write, tmp_path, settings, start, message):
    write("mine.toml", GRAMMAR.format(settings=settings, start=start))
    spec = write("suite.toml", 'extends = "ladder-short"\nconstructors = ["mine.toml"]\n[dials]\nwork = 128')
    with pytest.raises(InputError, match=message):
        compile_suite(spec, tmp_path / "suite")


def test_a_dial_may_be_emptied_only_where_another_is_set(write, tmp_path):
    with pytest.raises(InputError, match=r"empty.toml:3.*no other dial"):
        compile_suite(write("empty.toml", 'extends = "ladder-short"\n[dials]\nwork = []'), tmp_path / "a")
    spec = write("other.toml", 'extends = "ladder-short"\n[dials]\nwork = []\nsize = 16')
    assert len(compile_suite(spec, tmp_path / "b", count=1))


def test_the_largest_size_with_too_little_work_is_refused_before_any_draw(write, tmp_path):
    spec = write("long.toml", 'extends = "ladder"\n[dials]\nwork = 4096\nsize = 2048')
    with pytest.raises(InputError, match=r"(?s)long.toml:4.*raise work to 12,288"):
        compile_suite(spec, tmp_path / "suite")


@pytest.mark.slow
def test_the_largest_size_compiles_with_the_work_that_the_hint_asks_for(write, tmp_path):
    spec = write(
        "long.toml", 'extends = "ladder"\nencodings = ["python"]\n[dials]\nwork = 12288\nsize = 2048'
    )
    assert min(task.size for task in compile_suite(spec, tmp_path / "suite", count=2)) >= 1536
