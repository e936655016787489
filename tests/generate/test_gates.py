import json
import random
import re

import numpy as np
import pytest
from outsider import run_brainfuck
from suite_files import document, records

from benchfck import CheckFailed, InputError
from benchfck.addons.audit.census import profile
from benchfck.addons.padded import tape_gates as gates
from benchfck.base.seeds import Rng
from benchfck.base.specs import load_document
from benchfck.tasks.generate.constructor import load_constructor
from benchfck.tasks.generate.duplicates import FunctionIndex

X = np.arange(256)


def constructor(ir, reference):
    return f'constructors = [{{ name = "own", ir = "input x; {ir}", reference = "{reference}" }}]\n'


HARD = (
    "output 9 + 3*(x//7*(x%11)) + 5*(x%7*(x%7)) - 13*(x//11)",
    "(9+3*(x//7)*(x%11)+5*(x%7)*(x%7)-13*(x//11))%256",
)
LOOSE = "[gates]\nmax_attempts = 4\n"
UNSEARCHED = LOOSE + "min_answer_tokens = 0\n"
UNPADDED = 'pipeline = { name = "bare", passes = ["expand", "select", "drop_clears", "layout", "emit"] }\n'
OPEN = UNSEARCHED + (
    "size_tolerance = 1000\nmax_idiom_share = 1\nmin_steps = 1\nmin_work_share = 0\n"
    "min_mutation_share = 0\nmutation_positions = 1\n"
)
REPEATED = (
    constructor("x *= 3; " * 200 + "output x", "x*161%256") + UNPADDED + OPEN + "min_distinct_windows = 1\n"
)
IDLE_LOOP = constructor("let z = x // 255 // 2; output x + z", "x") + UNPADDED + OPEN
FEW_EDITS = constructor("output x + 1", "(x+1)%256") + UNPADDED + 'templates = ["t3-plain"]\n' + OPEN


@pytest.mark.parametrize(
    ("gate", "settings"),
    [
        (
            "short_answer",
            constructor("output x//5*15 + x%5*3 + 9", "(x//5*15+x%5*3+9+x%7*0+x%3*0+0*x)%256") + LOOSE,
        ),
        ("size", "tiers = [20]\n" + LOOSE),
        ("idioms", LOOSE + 'idioms = ["+"]'),
        ("variety", REPEATED),
        ("loop_coverage", IDLE_LOOP),
        ("edits", FEW_EDITS),
        ("blind_guess", LOOSE + "[probes]\nladder = [1]"),
        ("step_cap", LOOSE + "step_cap = 3000"),
        ("step_range", LOOSE + "min_steps = 1_900_000"),
        ("work_share", LOOSE + "min_work_share = 0.95"),
        ("mutation", LOOSE + "min_mutation_share = 1.0"),
        ("mutation", LOOSE + "mutation_positions = 9000"),
        ("statement_coverage", constructor("if x < 9 { output x } else { output x }", "x") + UNSEARCHED),
        ("input_sensitivity", constructor("output x // 16", "x//16") + UNSEARCHED),
        ("probes", LOOSE + "[probes]\nladder = [7_000_000]"),
        ("twins", LOOSE + "[twins]\ntolerance = 1e-9"),
        ("duplicate", constructor(*HARD) + LOOSE),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_a_spec_that_cannot_be_met_names_its_gate(build, tmp_path, gate, settings):
    with pytest.raises(CheckFailed, match=f"the gate '{gate}' blocks it") as error:
        build(settings, count=8)
    assert "hint: " in str(error.value)
    assert [path.name for path in tmp_path.iterdir()] == ["suite.toml"]


def test_the_reference_is_checked_on_every_input(build):
    with pytest.raises(InputError, match=r"input \[255\], the IR prints 0 and the reference gives 256"):
        build(constructor("output x + 1", "x + 1"))


def test_idiom_share():
    assert gates.idiom_share("[-]>>[->+<]>>>>>>>>>", ["[-]", "[->+<]"]) == 9 / 20


@pytest.mark.parametrize("text", ["+>" * 200, "".join(random.Random(1).choices("+-<>", k=150)) * 3])
def test_distinct_windows(text):
    windows = [text[start : start + 100] for start in range(len(text) - 99)]
    assert gates.distinct_windows(text) == len(set(windows)) / len(windows)


def test_the_mutation_share_is_what_stepping_every_mutant_gives():
    program = ",[->++>+<<]>.>+++"
    mutants = [
        run_brainfuck(program[:at] + new + program[at + 1 :], [5], 5000)
        for at, old in enumerate(program)
        for new in "+-,.".replace(old, "")
        if old in "+-,."
    ]
    changed = [(run.end, run.output) != ("halted", [10]) for run in mutants]
    assert 0 < gates.mutation_share(program, [5], len(mutants) // 3, 5000, Rng(0)) == np.mean(changed) < 1


def test_recorded_measures_are_those_of_the_printed_programs(quick_suite):
    items = records(quick_suite, "private/items.jsonl")
    for item in items:
        run = run_brainfuck(item["programs"]["E0"], item["input"])
        assert (run.steps, run.output) == (item["details"]["measures"]["steps"], item["output"])
    report = document(quick_suite, "public/validation.json")
    assert set(report["constructors"].values()) == {2}
    assert [tier["items"] for tier in report["tiers"]] == [8, 8]
    assert sum(report["rejections"].values()) == sum(sum(i["details"]["rejections"].values()) for i in items)
    assert [report["edits"][band] for band in ("early", "middle", "late", "endless")] == [6, 5, 5, 1]


@pytest.mark.parametrize(("changed", "near"), [(0, True), (4, True), (5, False)])
def test_near_duplicates_give_or_take_a_constant(changed, near):
    rng, index = np.random.default_rng(0), FunctionIndex(4)
    for trial in range(50):
        table = rng.integers(0, 256, 256, np.uint8)
        index.add(str(trial), table.tobytes())
        table += 77
        table[rng.choice(256, changed, replace=False)] += 1
        assert index.nearest(table.tobytes()) == ((str(trial), False) if near else None)
    index.close()


@pytest.mark.parametrize("name", load_document("release", "suite").data["constructors"])
def test_a_constructor_has_over_a_million_functions(name):
    """Among a million equally likely functions, 4,000 draws would repeat about 8 times."""
    loaded, rng = load_constructor(load_document(name, "constructor")), Rng(0)
    assert len({loaded.draw(rng).table.tobytes() for _ in range(4000)}) >= 4000 - 2


@pytest.mark.parametrize(
    ("table", "bucket"),
    [
        (X % 5, ("periodic", "up to 96", "up to 8", "up to 8", "up to 8")),
        (X + 9, ("additively periodic", "up to 8", "more", "up to 8", "up to 8")),
        (np.minimum(X, 200), ("neither", "up to 8", "more", "up to 8", "up to 8")),
        (X // 16, ("additively periodic", "up to 32", "up to 16", "up to 8", "up to 8")),
    ],
)
def test_profile_buckets(table, bucket):
    assert profile(table.astype(np.uint8)) == bucket


def test_census_of_a_users_constructor(call, write):
    ir = 'ir = "param a; input x; output x + a"\nreference = "(x+a)%256"\nparameters = { a = [1, 2, 3] }'
    done = call("census", write("few.toml", ir), "digits", "--samples", 50, "--gated", 3, "--json")
    census = json.loads(done.stdout)
    assert (census["functions"], census["functions_up_to_a_constant"]) == (53, 51)
    assert census["constructors"][0]["rejected"] == {"short_answer": 3}
    assert re.search(r"short_answer +100.0%", call("census", "digits", "--samples", 5, "--gated", 2).stdout)
