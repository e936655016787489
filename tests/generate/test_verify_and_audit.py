import hashlib
import json
import re
import shutil
import tomllib
from itertools import pairwise

import pytest
from suite_files import document, records, rewrite, seal

from benchfck import CheckFailed, InputError, Suite, compile_suite
from benchfck.addons.checking import verify_folder

KEYS, TASKS = "private/keys.jsonl", "public/tasks.jsonl"


@pytest.fixture
def suite(build):
    return build()


def verify(folder):
    return verify_folder(folder, None, lambda *_: None)


def first(rows, family):
    return next(row for row in rows if row["family"] == family and ":E3:" in row["task_id"])


def test_verify_and_audit_pass(call, quick_suite):
    assert "336 keys derived again" in call("verify", quick_suite).stdout
    done = call("audit", quick_suite)
    assert done.returncode == 0
    assert done.stdout.startswith((quick_suite / "public/validation.txt").read_text())


def test_a_changed_byte_fails(call, suite):
    with (suite / KEYS).open("a") as keys:
        keys.write(" ")
    done = call("verify", suite)
    assert done.returncode == 1
    assert "private/keys.jsonl does not match its SHA-256" in done.stderr


@pytest.mark.parametrize(
    ("family", "field", "forge", "words"),
    [
        ("T1", "answer", lambda text: text.replace('"pointer": ', '"pointer": 1'), "the program gives"),
        ("T2", "table", lambda text: text[:-2] + f"{int(text[-2:], 16) ^ 1:02x}", "table is wrong"),
        ("T2", "answer", lambda text: text.replace("[(", "[(1+"), "does not score"),
        ("T2", "token_cap", lambda cap: cap + 1, "token cap"),
        ("T3", "answer", lambda _: '{"output": null}', "the program gives"),
    ],
)
def test_a_wrong_key_fails_even_with_good_hashes(suite, family, field, forge, words):
    rewrite(suite, KEYS, lambda keys: (key := first(keys, family)).update({field: forge(key[field])}))
    with pytest.raises(CheckFailed, match=f"{family}.0:E3:.*{words}"):
        verify(suite)


def test_a_lost_key_fails(suite):
    rewrite(suite, KEYS, lambda keys: keys.pop(3))
    with pytest.raises(CheckFailed, match="no key in its place"):
        verify(suite)


def test_a_prompt_that_its_template_does_not_render_fails(suite):
    rewrite(suite, TASKS, lambda tasks: tasks[1].update(prompt=tasks[1]["prompt"] + " Hint: 7"))
    with pytest.raises(CheckFailed, match=r"tasks\.jsonl:2: the prompt is not what its template renders"):
        verify(suite)


def test_a_flattering_report_fails(suite):
    report = document(suite, "public/validation.json")
    report["measures"]["work_share"]["min"] = 0.99
    (suite / "public/validation.json").write_text(json.dumps(report))
    seal(suite)
    with pytest.raises(CheckFailed, match="'measures' is not what the suite's items give"):
        verify(suite)


def test_a_leaked_variable_fails(suite):
    rewrite(suite, TASKS, lambda tasks: tasks[0]["variables"].update(answer="7"))
    with pytest.raises(CheckFailed, match="leak: it has the variable answer"):
        verify(suite)


def test_a_leaked_seed_fails(build):
    seed = "0123456789abcdef0123456789abcdef"
    template = f'{{ id = "t", family = "T2", text = "{seed} {{{{ legend }}}} {{{{ program }}}}" }}'
    with pytest.raises(CheckFailed, match=r"leak: public/.* holds the seed"):
        verify(build(f'seed = "{seed}"\ntemplates = [{template}]'))


def test_a_missed_threshold_fails_the_audit(call, build):
    done = call("audit", build("[audit]\nmax_constructor_share = 0.25"))
    assert done.returncode == 1
    assert "largest constructor's share is 0.500, not <= 0.250" in done.stderr


def test_overlap_between_suites(call, quick_suite, build):
    done = call("audit", quick_suite, build(count=3))
    assert done.returncode == 1
    assert re.search(r"the same function: [23]\n", done.stdout)
    done = call("audit", quick_suite, build("seed = 99"))
    assert done.returncode == 0
    assert "the same function: 0\n  a near-duplicate: 0" in done.stdout


@pytest.mark.slow
def test_release_passes_its_audit(call, tmp_path):
    folder = compile_suite("release", tmp_path / "release").path
    assert call("audit", folder).returncode == 0
    report = document(folder, "public/validation.json")
    assert report["twins"] == {"E2": 30, "E3": 30}
    keys = [key for key in records(folder, KEYS) if ":E2:" in key["task_id"]]
    for family, limit in {"T1": 0.03, "T2": 0.03, "T3": 0.10}.items():
        answers = [key["answer"] for key in keys if key["family"] == family]
        most_common = max(map(answers.count, answers)) / len(answers)
        assert most_common == report["baselines"][family]["most-common"] <= limit


def test_a_private_suite(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for arguments in (("constructor", "my-secret"), ("suite", "held", "--private")):
        assert call("new", *arguments).returncode == 0
    spec = tmp_path / "held.toml"
    spec.write_text(
        spec.read_text().replace('# constructors = ["digits", "my-constructor', 'constructors = ["my-secret')
    )
    seed = tomllib.loads(spec.read_text())["seed"]
    assert len(bytes.fromhex(seed)) == 16
    whole = compile_suite(spec, tmp_path / "whole", count=2)
    assert "no leak" in verify(whole.path)[1]

    shown = shutil.copytree(whole.path, tmp_path / "shown", ignore=shutil.ignore_patterns("private"))
    text = "".join(path.read_text() for path in shown.rglob("*") if path.is_file())
    assert not any(secret in text for secret in (seed, "my-secret", "param "))
    assert "checking keys needs private/" in verify(shown)[1]
    task = next(iter(Suite(shown)))
    with pytest.raises(InputError, match="private/"):
        task.score("")

    shutil.copytree(whole.path / "private", shown / "private")
    commitment = document(shown, "manifest.json")["files"]["private/spec.toml"]
    assert commitment == hashlib.sha256((shown / "private/spec.toml").read_bytes()).hexdigest()
    assert Suite(shown).suite_id == whole.suite_id


def test_a_private_suite_needs_a_seed_that_cannot_be_guessed(build):
    with pytest.raises(InputError, match="new suite NAME --private"):
        build("private = true\nseed = 7")


@pytest.mark.parametrize(
    ("family", "words"), [("T1", "->"), ("T2", "first outputs"), ("T3", "edited: halts")]
)
def test_show(call, quick_suite, family, words):
    task, key = (first(records(quick_suite, name), family) for name in (TASKS, KEYS))
    shown = call("show", quick_suite, task["task_id"]).stdout
    assert task["prompt"] in shown
    assert key["answer"] in shown
    assert words in shown.split("== key ==")[1]
    if family == "T1":
        state, row = json.loads(key["answer"]), re.search(r"^-> .*", shown, re.M)[0].split()
        cells = [f"[{v}]" if at == state["pointer"] else str(v) for at, v in enumerate(state["cells"])]
        assert row[-len(cells) :] == cells


FOLDED = """
extends = "quick"
templates = ["t1-plain"]
[[encodings]]
extends = "E0"
name = "folded"
comments = false
ops = { add = ["+", "+{count}"], subtract = ["-", "-{count}"] }
"""


def test_show_names_what_ran_where_one_token_is_several_steps(call, write, tmp_path):
    suite = compile_suite(write("folded.toml", FOLDED), tmp_path / "suite", count=1)
    for task in suite:
        shown = call("show", suite.path, task.task_id).stdout.rpartition("==")[2]
        rows = [re.split(r"\s+", line.removeprefix("->").strip()) for line in shown.splitlines()[2:]]
        for before, (_, _, ran, *cells) in pairwise(rows):
            pointers = [[cell.startswith("[") for cell in each] for each in (before[3:], cells)]
            assert (ran in "<>") == (pointers[0] != pointers[1])
