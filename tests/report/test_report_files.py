"""What `benchfck report` writes and prints, what it refuses, and what `verify` catches."""

import base64
import csv
import gzip
import json
import random
import re
import shutil

import pytest
from planted_runs import always_right, planted_run, planted_suite, table_in, write_report

from benchfck.base.errors import CheckFailed, InputError
from benchfck.measuring.page import render
from benchfck.measuring.report.terminal import headline
from benchfck.measuring.report.verify_report import verify_reports

HOSTILE = '=1+1 <img src=x onerror="x()">\x1b[2J\u202e\nnext'


def short_sighted(task, key, repeat):
    return task.step < 100


@pytest.fixture
def suite(tmp_path):
    return planted_suite(tmp_path / "suite", 3)


@pytest.fixture
def run(suite, tmp_path):
    return planted_run(suite, tmp_path / "run", short_sighted)


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    suite = planted_suite(folder / "suite", 3)
    replies = {"run": short_sighted, "perfect": always_right}
    write_report([planted_run(suite, folder / name, reply) for name, reply in replies.items()])
    return folder


def embedded(page, name):
    [packed] = re.findall(rf'id="{name}"[^>]*>([^<]*)<', page.read_text(encoding="utf-8"))
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def table_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_a_control_on_a_compiled_suite_from_the_command_line(call, quick_suite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert call("run", quick_suite, "-o", "run", "--control", "drift-after-100").returncode == 0
    done = call("report", "run")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[-1] == "Report: run/report.html"
    assert "control, not a model" in done.stdout
    assert done.stdout.count("\n") <= 20
    assert "confounded by length" in call("report", "run", "--tables").stdout
    halves = [row for row in table_of(tmp_path / "run/report/summary.csv") if row["measure"] == "steps_at_50"]
    assert len(halves) == 8
    assert all(float(row["low"]) <= 100 <= float(row["high"]) for row in halves)
    assert "reported numbers match" in call("verify", "run").stdout


def test_the_same_run_gives_the_same_bytes(run):
    written = write_report([run])
    before = [path.read_bytes() for path in (written.page, *written.data_files)]
    write_report([run])
    assert [path.read_bytes() for path in (written.page, *written.data_files)] == before
    assert embedded(written.page, "files")["summary.csv"].encode() == before[2]
    assert not any(str(run.parent).encode() in content for content in before)


def test_the_csv_has_one_number_a_row(run):
    write_report([run])
    rows = table_of(run / "report/summary.csv")
    names = [tuple(v for k, v in row.items() if k not in ("value", "low", "high", "note")) for row in rows]
    assert len(set(names)) == len(rows)
    first = rows[0]
    assert (first["family"], first["measure"], first["value"], first["n"]) == ("T1", "accuracy", "0.5", "90")
    assert {row["table"] for row in rows} == {
        "accuracy",
        "horizon",
        "contrast",
        "cost",
        "agreement",
        "parser_gap",
        "horizon_ratio",
        "first_failure",
        "wrong_field",
        "cause",
    }


def test_names_stay_text_everywhere(tmp_path):
    suite = planted_suite(tmp_path / "suite", 2, constructors=[HOSTILE])
    written = write_report([planted_run(suite, tmp_path / "run", always_right, model=HOSTILE)])
    spelt = HOSTILE.encode("unicode_escape").decode()
    rows = table_of(written.data_files[1])
    assert {row["run"] for row in rows} == {row["constructor"] for row in rows} - {""} == {"'" + spelt}
    assert headline(written.contents).startswith(spelt)
    assert not re.search("<img src=x|\x1b|\u202e", written.page.read_text(encoding="utf-8"))


def test_a_page_for_publishing_holds_no_key_and_no_reply(suite, run, tmp_path):
    keyed = write_report([run]).page
    assert "This page holds answer keys" in keyed.read_text(encoding="utf-8")
    assert "7001" in json.dumps(embedded(keyed, "examples"))
    page = write_report([run], tmp_path / "new/public.html", keys=False).page
    examples = embedded(page, "examples")
    shown = examples["examples"][0]
    assert {field for example in shown for field in example} == {
        "task_id",
        "where",
        "asked",
        "program",
        "prompt",
    }
    assert len(shown) == suite.manifest.tasks
    assert "7001" not in json.dumps(examples)
    public = json.dumps(embedded(page, "files")) + page.read_text(encoding="utf-8")
    assert not any(
        digest in public for digest in json.loads((run / "summary.json").read_text())["files"].values()
    )
    other = planted_run(suite, tmp_path / "other", lambda task, key, repeat: task.tier == 1 or None)
    assert embedded(write_report([other], keys=False).page, "examples")["examples"][0] == shown


def test_a_page_that_cannot_hold_everything_keeps_each_outcome_of_each_cell(tmp_path, monkeypatch):
    rng = random.Random(3)

    def reply(task, key, repeat):
        noise = rng.randbytes(60_000 if task.task_id == "i0:state:E2:3" else 1000).hex()
        return noise if task.task_id == "i0:state:E2:3" else f"{noise}\n{key.answer}"

    run = planted_run(planted_suite(tmp_path / "suite", 30), tmp_path / "run", reply)
    monkeypatch.setattr(render, "MAX_PAGE_BYTES", 600_000)
    written = write_report([run])
    assert written.page.stat().st_size <= 600_000
    examples = embedded(written.page, "examples")["examples"][0]
    assert len(examples) < written.report.runs[0].identity.responses
    for cell in written.report.runs[0].accuracy:
        inside = [e for e in examples if cell.where.items() <= e["where"].items()]
        shown = {e["verdicts"][cell.parser]["seen"] for e in inside}
        words = {"correct": "right", "unparsed": "no answer"}
        assert shown == {words[outcome] for outcome, count in cell.outcomes.items() if count}
    assert any("80,000 characters left out" in example["response"] for example in examples)


def test_bad_requests_name_their_cause_and_write_nothing(suite, run, tmp_path):
    replies = (run / "responses.jsonl").read_bytes()
    for folders, page, message in [
        ([tmp_path / "absent"], None, "no such folder"),
        ([suite.folder], None, "not a run"),
        ([run, run / "../run"], None, "named twice"),
        ([run] * 501, None, "limit of 500"),
        ([run], run / "responses.jsonl", "ends in .html"),
        ([run], suite.folder / "public/page.html", "inside the frozen suite"),
    ]:
        with pytest.raises(InputError, match=message):
            write_report(folders, page)
    assert (run / "responses.jsonl").read_bytes() == replies
    assert verify_reports(run) == ""


def test_a_moved_suite_can_be_named(suite, run, tmp_path):
    moved = suite.folder.rename(tmp_path / "moved")
    with pytest.raises(InputError, match="--suite"):
        write_report([run])
    with pytest.raises(InputError, match="none of the runs is of this suite"):
        write_report([run], suites=[planted_suite(tmp_path / "another", 1).folder])
    write_report([run], suites=[moved])
    assert "match the rows" in verify_reports(run, moved)


def test_a_run_in_which_every_request_failed_still_has_a_report(suite, tmp_path):
    written = write_report([planted_run(suite, tmp_path / "run", lambda *_: {"error": {"message": "down"}})])
    assert f"{suite.manifest.tasks} of {suite.manifest.tasks} replies are missing" in headline(
        written.contents
    )
    assert {cell.accuracy for cell in written.report.runs[0].accuracy} == {None}


def test_a_score_that_the_output_limit_caused_says_so(suite, tmp_path):
    cut = {"response": "Let me", "finish_reason": "length"}
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: cut if task.family == "T2" else None)
    written = write_report([run])
    assert "cut off (12)" in headline(written.contents)
    assert table_in(written.contents, "what-happened")[3]["cut_off"] == "3"


def test_edited_scores_are_not_reported(run):
    scores = run / "scores.jsonl"
    scores.write_text(scores.read_text().replace('"wrong"', '"correct"', 1))
    with pytest.raises(CheckFailed, match="has changed since the run was scored"):
        write_report([run])


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("summary.json", '"value": 0.5,', '"value": 0.51,', r"accuracy\[0\].accuracy.value is 0.51"),
        (
            "summary.json",
            '"correct": 45',
            '"correct": 46',
            r"accuracy\[0\].correct is 46, and the rows give 45",
        ),
        ("summary.json", '"p_holm": 1.0', '"p_holm": 0.01', "p_holm is 0.01"),
        ("summary.json", '"status": "', '"status": "above_range", "was": "', "crossings"),
        ("summary.json", '"runs"', '"ruins"', "not a benchfck report"),
        ("summary.csv", "accuracy,0.5,", "accuracy,0.6,", "differs from summary.json"),
        ("comparison.json", '"second_accuracy": 1.0', '"second_accuracy": 0.9', "comparison.json: .* is 0.9"),
    ],
)
def test_verify_catches_an_edited_number(compared, tmp_path, file, old, new, message):
    run = shutil.copytree(compared, tmp_path / "copy") / "run"
    path = run / "report" / file
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    with pytest.raises(CheckFailed, match=message):
        verify_reports(run)


def test_verify_catches_a_report_that_the_run_has_outgrown(suite, tmp_path):
    run = planted_run(suite, tmp_path / "run", lambda task, key, repeat: task.family == "T1" or None)
    write_report([run])
    planted_run(suite, run, always_right)
    with pytest.raises(CheckFailed, match="the run has changed since this report"):
        verify_reports(run)
    write_report([run])
    assert "match the rows" in verify_reports(run)


def test_verify_checks_a_comparison_or_says_that_it_cannot(compared, tmp_path):
    run = shutil.copytree(compared, tmp_path / "copy") / "run"
    assert re.fullmatch(r"[\d,]+ reported .* so do the [\d,]+ of comparison.json", verify_reports(run))
    shutil.rmtree(run.with_name("perfect"))
    assert "comparison.json is not checked" in verify_reports(run)
