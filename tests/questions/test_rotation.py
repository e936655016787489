"""Rotation keeps a question's meaning, and nothing public tells its key."""

import json
import random
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from question_files import build, keyed_options

from benchfck import run_suite
from benchfck.addons.questions import freezing as building
from benchfck.addons.questions.guessable_keys import key_leak
from benchfck.addons.questions.verify_questions import verify_questions
from benchfck.api.write_report import report_runs
from benchfck.base.errors import InputError
from benchfck.legacy.question_readers import READER_2, READER_3

CASES = Path(__file__).parents[1] / "cases/question-files"
LISTED = 'question = "question"\noptions = ["options"]\nanswer = "answer"'
RIGHT_FIRST = 'question = "Q"\noptions = ["Right", "W1", "W2", "W3"]\nanswer = "Right"'
GPQA = "Q,Right,W1,W2,W3\n" + "".join(f"Q{n},right {n},a {n},b {n},c {n}\n" for n in range(120))


def rotated(folder, rows, more="", rotate="true"):
    fields = ("question", "options", "answer", "subject")
    content = "\n".join(json.dumps(dict(zip(fields, row, strict=False))) for row in rows)
    return build(folder, content, f"rotate = {rotate}\n{more}", file="q.jsonl", columns=LISTED)


def reasons(suite):
    return list(suite.document("public/validation.json")["unrotated_because"].values())


def keys_of(suite):
    return list(suite.keys())


def own_options(number):
    return [f"{word} {number}" for word in ("pear", "plum", "fig", "lime")]


@pytest.fixture
def as_version_2(monkeypatch):
    monkeypatch.setattr(building, "make_plan", partial(building.make_plan, reader=READER_2))


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("options-in-question", ["listed"]),
        ("labels-in-option", ["refers"]),
        ("first-two-answers", ["refers"] * 2),
    ],
)
def test_published_questions_keep_their_one_order(tmp_path, name, why):
    content = (CASES / f"{name}.jsonl").read_bytes()
    suite = build(tmp_path, content, "rotate = true", file="q.jsonl", columns=LISTED)
    assert reasons(suite) == why
    assert [key.answer for key in keys_of(suite)] == [
        json.loads(row)["answer"] for row in content.splitlines()
    ]


@pytest.mark.parametrize(
    ("question", "options", "is_listed"),
    [
        ("Which?\nA. iron\nB. mercury\nC. tin", ["iron", "mercury", "tin"], True),
        ("Which? **A:** Iron **B:** Mercury", ["iron", "mercury"], True),
        ("Which? 1) iron 2) mercury 3) tin", ["iron", "mercury", "tin"], True),
        ("Which? (a) Fe (b) Hg (c) Sn", ["iron", "mercury", "tin"], True),
        ("Which? (A) iron (B) mercury (C) tin", ["A", "B", "C"], True),
        ("أيها؟ أ- حديد ب- زئبق", ["حديد", "زئبق"], True),
        ("哪个是液体A.铁B.汞", ["铁", "汞"], True),
        ("Is iron or mercury liquid?", ["iron", "mercury"], False),
        ("Is a bat a bird or a mammal?", ["bird", "mammal", "fish"], False),
        ("If a = 1 and b = 2, what is b - a?", ["1", "2", "3"], False),
    ],
)
def test_a_question_that_lists_its_options(tmp_path, question, options, is_listed):
    suite = rotated(tmp_path, [(question, options, "B")], 'answer_is = "label"')
    assert reasons(suite) == ["listed"] * is_listed


def test_an_option_that_recurs_in_one_place_needs_no_word_list(tmp_path):
    rows = [("Q", [*own_options(n)[: 2 + n % 2], "Keine davon"], "A") for n in range(3)]
    rows += [("Q", [*own_options(n)[: n % 3], "Wien", *own_options(n)[n % 3 : 2]], "A") for n in range(3, 9)]
    rows += [("Q", ["0", str(n), str(2 * n)], "A") for n in (11, 13, 17)]
    rows += [("Q", ["ja", "nein", "vielleicht"], "A")] * 5
    suite = rotated(tmp_path, rows)
    assert reasons(suite) == ["recurs"] * 3
    text = suite.path("public/validation.txt").read_text()
    assert "because an option stands in the same place in many questions" in text
    assert "q000001 q000002 q000003\n" in text


def test_a_spec_adds_patterns(tmp_path):
    options = ["Les deux PREMIÈRES réponses", "les deux mains", "(x"]
    rows = [("Q", ["un", option], "A") for option in options] + [("Voir la figure", ["p", "q"], "A")]
    suite = rotated(tmp_path, rows, 'keep_order = ["deux * reponses", "(x", "figure"]')
    assert suite.document("public/validation.json")["unrotated"] == ["q000001", "q000003", "q000004"]
    assert "no id or group predicts a key" in verify_questions(suite)
    with pytest.raises(InputError, match="keep_order"):
        rotated(tmp_path, rows, 'keep_order = ["*"]')


def test_the_tasks_are_the_same_whichever_option_the_file_puts_first(tmp_path):
    def prompts(turn):
        options = own_options(0)
        suite = rotated(tmp_path, [("Q", options[turn:] + options[:turn], "A")])
        return [(task.task_id, task.prompt) for task in suite.tasks()]

    assert prompts(0) == prompts(1) == prompts(2) == prompts(3)


def test_an_id_does_not_tell_the_key_when_the_right_option_is_first(tmp_path):
    unrotated = "".join(f"Q,right {n},None of the above,b {n},c {n}\n" for n in range(120, 150))
    listed = "Which? (A) tin (B) zinc (C) right one (D) lead,right one,lead,tin,zinc"
    suite = build(tmp_path, GPQA + unrotated + listed, "rotate = true", columns=RIGHT_FIRST)
    assert {text.split()[0] for text in keyed_options(suite)} == {"right"}
    first = [key.answer for key in keys_of(suite) if key.task_id.endswith("-r0")]
    assert max(Counter(first[:120]).values()) < 45
    assert set(first[120:150]) == set("ABC")
    assert first[150] == "C"
    assert key_leak(suite) == ""


def test_an_older_suite_that_leaks_verifies_and_is_not_published(tmp_path, as_version_2):
    suite = build(tmp_path, GPQA, "rotate = true", "count = 3", columns=RIGHT_FIRST)
    assert [key.answer for key in keys_of(suite)] == list("ADCB") * 3
    assert "but public/ leaks" in verify_questions(suite)
    run = run_suite(suite.folder, tmp_path / "run", control="perfect").path
    with pytest.raises(InputError, match="--no-keys cannot hide this suite's keys"):
        report_runs([run], keys=False)
    assert not (run / "report.html").exists()


@pytest.mark.parametrize(
    ("answer", "clue"),
    [
        (lambda n, rng: "C", "the end of its id"),
        (lambda n, rng: "ABCD"[n % 4], "the row number"),
        (lambda n, rng: "ABCD"[n // 10], "its group"),
        (lambda n, rng: rng.choice("ABCD"), ""),
    ],
)
def test_the_scan_finds_what_predicts_keys(tmp_path, as_version_2, answer, clue):
    rng = random.Random(1)
    rows = [("Q", own_options(n), answer(n, rng), f"s{n // 10}") for n in range(40)]
    leak = key_leak(rotated(tmp_path, rows, 'group = "subject"'))
    assert clue in leak if clue else not leak


@pytest.mark.slow
def test_figures_without_keys_are_not_put_beside_figures_with_them(tmp_path):
    suite = rotated(tmp_path, [("Q", own_options(n), "A") for n in range(2)])
    run = run_suite(suite.folder, tmp_path / "run", control="perfect").path
    report_runs([run], figures=tmp_path / "keyed")
    with pytest.raises(InputError, match="left files here that may tell keys"):
        report_runs([run], figures=tmp_path / "keyed", keys=False)
    for parser in ("strict_exact", "permissive_extract"):
        report_runs([run], figures=tmp_path / "clean", keys=False, parser=parser)


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("أيها؟", ["الخشب", "الحديد", "النحاس", "(أ) و (ت) معاً"]),
        ("أيها؟", ["الخشب", "الحديد", "النحاس", "الخيار ث"]),
        ("أيها؟", ["أ) الخشب", "ب) الحديد", "ت) النحاس", "ث) الذهب"]),
        ("أيها؟ أ) خشب ب) حديد ت) نحاس ث) ذهب", ["الخشب", "الحديد", "النحاس", "الذهب"]),
    ],
)
def test_labels_in_the_order_of_the_alphabet_keep_a_question_still(tmp_path, question, options):
    assert len(keys_of(rotated(tmp_path, [(question, options, "B")]))) == 1


def test_a_suite_that_rotated_such_labels_still_verifies(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "make_plan", partial(building.make_plan, reader=READER_3))
    content = (CASES / "labels-in-option.jsonl").read_bytes()
    suite = build(tmp_path, content, "rotate = true", file="q.jsonl", columns=LISTED)
    assert verify_questions(suite).startswith("4 prompts and keys match")


@pytest.mark.parametrize(
    ("question", "options", "more", "warns"),
    [
        ("Что из этого металл?", ["дерево", "железо", "всё перечисленное"], "", True),
        ("Что из этого металл?", ["дерево", "железо", "медь"], 'keep_order = ["перечисленное"]', False),
        ("Which letter names an angle?", ["θ", "π", "the third"], "", False),
    ],
)
def test_rotating_an_unknown_script_warns(tmp_path, caplog, question, options, more, warns):
    rotated(tmp_path, [(question, options, "B")], more)
    assert ("in Cyrillic script" in caplog.text) == warns
    assert ("script" in caplog.text) == warns


def test_json_lines_in_a_text_file_are_read(tmp_path):
    row = json.dumps({"question": "Which?", "options": ["iron", "tin"], "answer": "B"})
    suite = build(tmp_path, f"\ufeff{row}\r\n{row}", file="q.txt", columns=LISTED)
    assert [key.answer for key in keys_of(suite)] == ["B", "B"]
    assert verify_questions(suite).startswith("2 prompts")


def test_a_list_of_questions_inside_an_object_is_named(tmp_path):
    wrapped = {"version": 1, "questions": [{"question": "Which?", "options": ["iron", "tin"], "answer": "B"}]}
    with pytest.raises(InputError, match="in a list inside the field 'questions'"):
        build(tmp_path, json.dumps(wrapped), file="q.json", columns=LISTED)
