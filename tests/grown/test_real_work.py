"""The gates on grown programs, checked by playing the lazy solver on the Python text."""

import ast
import json
import re
import shutil
from collections import Counter

import pytest
from outsider import run_python
from suite_files import document, keyed_tasks, rewrite, seal

from benchfck import CheckFailed, InputError, compile_suite
from benchfck.addons.checking import audit_suite, verify_folder
from benchfck.base.seeds import Rng
from benchfck.base.specs import load_document
from benchfck.tasks.generate.constructor import load_constructor
from benchfck.toolchain.ir.printer import print_program


@pytest.fixture(scope="module")
def runs(ladder):
    tasks = (task for task in keyed_tasks(ladder) if task["encoding"] == "python")
    return [
        (t, t["variables"]["program"], t["variables"]["input"], json.loads(t["answer"])["output"])
        for t in tasks
    ]


def test_deleting_any_drawn_statement_changes_the_answer(runs):
    for _, text, data, output in runs:
        lines = text.split("\n")
        for place, line in enumerate(lines):
            if drawn := re.match(r"( *)([abx]) = (?!read)", line):
                is_first = not re.search(rf"\b{drawn[2]}\b", "\n".join(lines[:place]))
                without = drawn[1] + (f"{drawn[2]} = 0" if is_first else "pass")
                assert run_python("\n".join([*lines[:place], without, *lines[place + 1 :]]), data) != output


def test_from_work_64_a_branch_goes_both_ways_and_no_state_repeats(runs):
    hard = [run for run in runs if run[0]["work"] >= 64]
    assert len(hard) >= 32
    for _, text, data, _ in hard:
        tree, ran, states = ast.parse(text), Counter(), []
        branches = [node for node in ast.walk(tree) if isinstance(node, ast.If)]

        def visit(line, names, _, ran=ran, states=states, first=branches[0].lineno):
            ran[line] += 1
            if line == first:
                states.append(tuple(names.get(name) for name in "abx"))

        run_python(text, data, visit)
        assert all(0.2 <= ran[node.body[0].lineno] / ran[node.lineno] <= 0.8 for node in branches)
        assert len(set(states)) == len(states)


def test_the_lowest_rungs_keep_their_numbers_small(runs):
    for task, text, data, output in runs:
        if task["work"] <= 10:
            values = []
            unwrapped = text.replace(" % 256", "")
            assert (
                run_python(unwrapped, data, lambda _, n, __, v=values: v.extend(n.get(k, 0) for k in "abx"))
                == output
            )
            assert 0 <= min(values) <= max(values) <= 99


def test_no_shortcut_works_from_work_16(runs, ladder):
    for task, text, data, output in runs:
        if task["tier"] >= 4:
            assert output not in (run_python(text, [0]), run_python(text.replace("while", "if"), data))
    rows = document(ladder, "public/validation.json")["rung_baselines"]
    assert [row["held"] for row in rows] == [False] * 3 + [True] * 5
    assert {*rows[-1]["baselines"]} == {"most-common", "echo-input", "ignore-input", "loops-once"}
    assert list(audit_suite(ladder))[-1] == "Every threshold is met."


def test_prompts_are_short(ladder):
    tokens = [
        (task["tier"], task["prompt_tokens"]) for task in keyed_tasks(ladder) if task["encoding"] == "E0"
    ]
    assert max(count for tier, count in tokens if tier == 1) <= 350
    assert max(count for _, count in tokens) <= 900


def test_a_guess_that_works_on_one_rung_is_reported(build):
    suite = build(
        'templates = ["t1-plain"]\n[probes]\nladder = [2, 1024]\n[audit]\nmax_baseline.T1 = 1', count=8
    )
    low, high = (row["baselines"] for row in document(suite, "public/validation.json")["rung_baselines"])
    tasks = [task for task in keyed_tasks(suite) if (task["step"], task["encoding"]) == (2, "E0")]
    moved = [task["variables"]["program"].startswith(">>") for task in tasks]
    assert (low["pointer-is-step"], high["pointer-is-step"]) == (sum(moved) / 8, 0)
    assert any(moved)


def test_the_audit_holds_each_rung_to_the_limit(write, tmp_path):
    parity = '{ name = "parity", ir = "input x; let n = 9; while n != 0 { n -= 1 } output x % 2" }'
    spec = f'extends = "ladder"\nconstructors = [{parity}]\ninputs_per_item = 1\n[dials]\nwork = 20'
    suite = compile_suite(write("own.toml", spec), tmp_path / "suite", count=4).path
    with pytest.raises(CheckFailed, match=r"best baseline on a rung of T4 is 1, not <= 0\.050"):
        list(audit_suite(suite))


def grammar(statements, more=""):
    table = ", ".join(f'"{text}" = 1' for text in statements)
    own = f'variables = 2, start = {{ "last + 3" = 1 }}, statements = {{ {table} }}{more}'
    return f'extends = "ladder"\nconstructors = [{{ name = "own", grammar = {{ {own} }} }}]\n'


MIXES, FAIR = "this = this + last + 1", "if last < 128 { this = this + 7 }"


@pytest.mark.parametrize(
    ("gate", "statements", "gates"),
    [
        ("idle_statement", ["this = this + 0; this = this + last"], ""),
        ("branch", [MIXES], ""),
        ("branch", [MIXES, "if last < 250 { this = this + 7 }"], "no_idle_statements = false"),
        (
            "repeated_state",
            ["this = 0 - this"],
            "min_branch_share = 0\nno_idle_statements = false\nmax_same_output = 0",
        ),
        (
            "slips",
            ["this = this // 2 + last // 2 + counter"],
            "min_branch_share = 0\nno_repeated_state = false\nmax_same_output = 0",
        ),
        ("input_sensitivity", ["this = 64 * last + 5"], ""),
    ],
)
def test_a_grammar_whose_work_can_be_skipped_is_refused(write, tmp_path, gate, statements, gates):
    spec = grammar(statements) + f"[dials]\nwork = 512\n[gates]\nmax_attempts = 5\n{gates}"
    with pytest.raises(CheckFailed, match=f"the gate '{gate}' blocks it"):
        compile_suite(write("own.toml", spec), tmp_path / "suite", count=1)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (grammar(["this = this + lats"]), "unknown name 'lats'.*did you mean 'last'"),
        (grammar(["this = this +"]), "this is not IR"),
        (grammar(["while this != 0 { this -= 1 }"]), "assignments and `if`s"),
        (grammar(["counter = 3"]), "only `this`"),
        (grammar(["this = last < 3"]), "expected a u8, found a bool"),
        (grammar(["this = e"], ', expressions.e = { "e + 1" = 1 }'), "'e' would hold itself"),
        (grammar([MIXES], ", numbers.last = 3"), "'last' already has a meaning"),
        (grammar([MIXES, FAIR]) + 'templates = ["t2-plain"]', "the suite asks T2"),
        ('extends = "ladder"\n[dials]\nwork = 8\nsize = 500', "`size` cannot be far above `work`"),
        ('extends = "ladder"\n[dials]\nwork = 1000000\nmemory = 1', "come back to an earlier state"),
        ('extends = "ladder"\n[dials]\nwork = 64\nmemory = 64', "cannot use that much `memory`"),
        ('extends = "ladder"\n[dials]\nwork = 1', "at least 2 units"),
        ('extends = "ladder"\n[dials]\nwork = 1000001', "less than or equal to 1000000"),
        ('extends = "quick"\n[dials]\nwork = 8', "a suite has one"),
    ],
    ids=lambda value: value[-24:],
)
def test_what_cannot_be_grown_is_refused_with_its_place(write, tmp_path, spec, words):
    with pytest.raises(InputError, match=rf"(?s)own\.toml:\d+: .*{words}"):
        compile_suite(write("own.toml", spec), tmp_path / "suite")


@pytest.mark.slow
def test_padding_that_cannot_fit_the_step_cap_is_given_up_early(build):
    with pytest.raises(CheckFailed, match="'step_cap' blocks it; all 6 candidates failed"):
        build("tiers = [200000]", count=1)


def test_the_dials_are_independent(slice_of):
    suite = slice_of(
        "ladder", 8, 'encodings = ["python"]\n[dials]\nwork = [200, 800]\nsize = [16, 48]\nmemory = [3, 9]'
    )
    tiers = document(suite, "public/validation.json")["tiers"]
    assert len({(tier["work"], tier["size"], tier["memory"]) for tier in tiers}) == 8
    for task in keyed_tasks(suite):
        for dial in ("work", "size", "memory"):
            assert abs(task[dial] / tiers[task["tier"] - 1][dial] - 1) <= 0.25


def drawn(name, works, count):
    constructor, rng = load_constructor(load_document(name, "constructor")), Rng(0)
    return [constructor.draw(rng, {"work": works[n % len(works)]}) for n in range(count)]


def test_formulas_have_hundreds_of_forms():
    texts = (print_program(function.program) for function in drawn("formula", [2, 4, 8, 16, 32], 1000))
    assert len({re.sub(r"\d+", "#", text) for text in texts}) >= 500


def test_the_held_out_grammar_shares_no_form_of_statement():
    def forms(name):
        text = "\n".join(print_program(function.program) for function in drawn(name, [128], 100))
        lines = (line.strip() for line in text.split("\n") if re.search(r"\b[abx] (=|<|>|%)", line))
        return {re.sub(r"\b[abx]\b", "v", re.sub(r"\d+", "#", with_this(line))) for line in lines}

    def with_this(line):
        target = re.match(r"(let )?(\w) =", line)
        return re.sub(rf"\b{target[2]}\b", "this", line) if target else line

    assert not forms("mixing") & forms("mixing-held-out")
    assert len(forms("mixing-held-out")) >= 10


@pytest.mark.parametrize(
    ("file", "family", "change", "words"),
    [
        ("private/keys.jsonl", "T4", lambda key: key.update(answer='{"output": [300]}'), "the program gives"),
        ("private/keys.jsonl", "T4", lambda key: key.update(work_at=[1]), "when each number is printed"),
        ("private/keys.jsonl", "T5", lambda key: key["inputs"].append([255]), "exactly the inputs"),
    ],
)
def test_verify_catches_a_forged_key(grown, tmp_path, file, family, change, words):
    suite = shutil.copytree(grown, tmp_path / "copy")
    rewrite(suite, file, lambda keys: change(next(key for key in keys if key["family"] == family)))
    with pytest.raises(CheckFailed, match=words):
        verify_folder(suite, None, lambda *_: None)


def test_verify_measures_the_dials_again(ladder, tmp_path):
    suite = shutil.copytree(ladder, tmp_path / "copy")
    assert "derived again" in verify_folder(suite, None, lambda *_: None)[1]
    for name in ("tasks", "index"):
        path = suite / f"public/{name}.jsonl"
        path.write_bytes(path.read_bytes().replace(b'"work":2,', b'"work":3,', 1))
    seal(suite)
    with pytest.raises(CheckFailed, match="its dials are not those of its run"):
        verify_folder(suite, None, lambda *_: None)
