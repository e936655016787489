"""Question files in the shapes in which they are published."""

import csv
import io
import json
import sys
from datetime import date
from pathlib import Path

import pytest
from question_files import (
    COLUMNS,
    EXAM,
    HEADER,
    RIGHT_OPTIONS,
    build,
    build_from,
    keyed_options,
    parquet,
    workbook,
)

from benchfck.addons.questions.verify_questions import verify_questions
from benchfck.base.errors import InputError

CASES = Path(__file__).parents[1] / "cases/question-files"
ROWS = list(csv.reader(io.StringIO(EXAM)))
NUMBERED = 'question = "1"\noptions = ["2", "3", "4", "5"]\nanswer = "6"'
RIGHT_COLUMN = COLUMNS.replace('answer = "Answer Key"', 'answer = "Option 1"')
LISTED = 'question = "q"\noptions = ["o"]\nanswer = "a"'
NESTED = 'question = "q"\noptions = ["o.text"]\nanswer = "a"'


def build_lines(folder, rows, more="", columns=LISTED):
    content = "\n".join(json.dumps({"q": "Q", "o": options, "a": answer}) for options, answer in rows)
    return build(folder, content, more, file="q.jsonl", columns=columns)


@pytest.mark.parametrize(
    ("name", "keyed"),
    [
        ("correct-column", ["7"] * 3 + ["4"] * 3),
        ("headerless", ["7", "4"]),
        ("list-answer", ["7"]),
        ("mixed-keys", ["seven", "two", "four"]),
        ("nested", ["7"]),
        ("order-matters", ["A B and C", "لا شيء من ذلك", "أ ب ج", "以上都是"]),
        ("own-labels", ["7"] * 4 + ["4"] * 4),
    ],
)
def test_a_published_shape_gives_the_right_keys(tmp_path, name, keyed):
    suite = build_from(CASES / f"{name}.toml", tmp_path / "suite")
    assert keyed_options(suite) == keyed
    assert verify_questions(suite).startswith(f"{len(keyed)} prompts and keys match")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("one-odd-row", "csv:3: the answer '4' means '1' as a number from 1, but '4' as an option's text"),
        ("stray-quote", "csv:3: a stray quote makes one cell of lines 3 to 5"),
    ],
)
def test_a_file_that_would_give_wrong_keys_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        build_from(CASES / f"{name}.toml", tmp_path / "suite")


@pytest.mark.parametrize("more", ["", "skip_invalid = true"])
@pytest.mark.parametrize(
    ("usual", "odd", "readings"),
    [
        (["Q,4,3,2,1,4"], "Q,2.0,0.5,4.0,8.0,2", ["number", "text"]),
        (["Q,4,3,2,1,4"], "Q,5,6,7,8,7", ["text", "number"]),
        (["Q,B,A,AB,O,A"], "Q,w,x,y,z,D", ["label", "text"]),
        (["Q,w,x,y,z,1", "Q,w,x,y,z,3"], "Q,w,x,y,z,0", ["index", "number"]),
        (["Q,w,x,y,z,1", "Q,w,x,y,z,3"], "Q,w,x,y,z,4", ["number", "index"]),
        (["Q,w,x,y,z,B"], "Q,2,4,6,8,2", ["label_or_number", "text"]),
        (["Q,4,3,2,1,4"], "Q,w,x,y,z,B", ["label_or_number", "text"]),
    ],
)
@pytest.mark.parametrize("copies", [4, 20])
def test_one_odd_row_does_not_decide_for_the_file(tmp_path, usual, odd, readings, copies, more):
    with pytest.raises(InputError, match=r"means .* but ") as error:
        build(tmp_path, HEADER + "\n".join([*usual * copies, odd]), more)
    assert all(f'answer_is = "{reading}"' in str(error.value) for reading in readings)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("size", [2, 4, 10])
def test_evenly_spread_numbers_need_no_help(tmp_path, first, size):
    options = [f"option {place}" for place in range(size)]
    suite = build_lines(tmp_path, [(options, first + place) for place in range(size)] * 3)
    assert keyed_options(suite) == options * 3


@pytest.mark.parametrize("separator", ",\t;")
def test_a_file_without_a_header(tmp_path, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["a, b, c, d, e, f", *"wxyz", 4], *ROWS[1:]])
    suite = build(tmp_path, text.getvalue(), "header = false", columns=NUMBERED)
    assert keyed_options(suite) == ["z", *RIGHT_OPTIONS]


@pytest.mark.parametrize(
    ("content", "more", "columns", "message"),
    [
        (EXAM.removeprefix(HEADER), "", NUMBERED, "set header = false"),
        (EXAM.removeprefix(HEADER), "", COLUMNS, "set header = false"),
        (EXAM.removeprefix(HEADER), "header = false", COLUMNS, "are named 1 to"),
        (EXAM, "header = false", NUMBERED, ":1: the answer 'Answer Key' names no option"),
        ("Q,w,x,y,z,A\nQ,1,000,x,y,z,A\nQ,w,x,y,z,A", "header = false", NUMBERED, ":2: this row has 7 cells"),
        (EXAM, 'answer_is = "label"', RIGHT_COLUMN, "remove answer_is"),
    ],
)
def test_a_spec_that_does_not_fit_its_file(tmp_path, content, more, columns, message):
    with pytest.raises(InputError, match=message):
        build(tmp_path, content, more, columns=columns)


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({"text": ["w", "x"], "label": ["A", "B"]}, NESTED),
        ([{"Text": "w", "label": "1"}, {"Text": "x", "label": "2"}], NESTED),
        ({"A": "w", "B": "x"}, LISTED.replace('"o"', '"o.A", "o.B"')),
    ],
)
def test_nested_options(tmp_path, options, columns):
    assert keyed_options(build_lines(tmp_path, [(options, "B")], columns=columns)) == ["x"]
    content = parquet([{"q": "Q", "o": options, "a": "B", "image": b"\x89"}])
    assert keyed_options(build(tmp_path, content, file="q.parquet", columns=columns)) == ["x"]


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({"text": ["w", "x"], "label": ["B", "A"]}, NESTED),
        (["(B)w", "(A)x"], LISTED),
        (["(A)w", "(C)x", "(D)y"], LISTED),
    ],
)
def test_own_labels_out_of_order_are_refused(tmp_path, options, columns):
    with pytest.raises(InputError, match=":1: the options label themselves"):
        build_lines(tmp_path, [(options, "B")], columns=columns)


@pytest.mark.parametrize("answer", ["B", "7", "@", ["B"], "['B']"])
@pytest.mark.parametrize("form", ["({}){}", "{}){}", "{}. {}", "{}.{}", "{}、{}", "（{}）{}", "{}: {}"])
def test_own_labels_are_taken_off(tmp_path, form, answer):
    options = [form.format(*pair) for pair in zip("ABC", "678", strict=True)]
    suite = build_lines(tmp_path, [(options, options[1] if answer == "@" else answer)], "rotate = true")
    assert keyed_options(suite) == ["7"] * 3


@pytest.mark.parametrize(
    "options",
    [
        ["A. thaliana", "B. subtilis", "C. elegans"],
        ["B. subtilis", "A. thaliana", "E. coli"],
        ["(A) and (B)", "(B) and (C)", "(C) only"],
        ["1.5", "2.5", "3.5"],
        ["1:30", "2:30", "3:30"],
    ],
)
def test_what_only_looks_like_a_label_stays(tmp_path, options):
    suite = build_lines(tmp_path, [(options, "B"), (["w", "x"], "A")])
    assert next(suite.tasks()).variables["options"] == options


def test_a_cell_of_several_lines_is_no_stray_quote(tmp_path):
    suite = build(tmp_path, HEADER + '"Of a,b,c,d,e,f\nwhich is last?",w,x,y,f,D\n')
    assert keyed_options(suite) == ["f"]


@pytest.mark.parametrize(
    ("content", "more", "columns", "warning"),
    [
        (EXAM, "", RIGHT_COLUMN, "every key is A"),
        (HEADER + "Q,w,x,y,z,C\n" * 5, "", COLUMNS, "every key is C"),
        (EXAM + "Q,All of the above,x,y,z,", "rotate = true", RIGHT_COLUMN, "exam.csv:6: an option refers"),
        (EXAM + "Q,w,x,y,z,2", "", COLUMNS, "mix labels and numbers"),
        (EXAM, "rotate = true", RIGHT_COLUMN, ""),
    ],
)
def test_warnings(tmp_path, caplog, content, more, columns, warning):
    build(tmp_path, content, more, columns=columns)
    assert [warning in message for message in caplog.messages] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (
            "q.parquet",
            parquet([{k: v or None for k, v in zip(ROWS[0], row, strict=True)} for row in ROWS[1:]]),
        ),
        ("q.xlsx", workbook(Exam=ROWS)),
        (
            "Q.XLSX",
            workbook(Notes=[["Question"]], Empty=[], Exam=[["Title"], [], *ROWS[:2], [], ROWS[0], *ROWS[2:]]),
        ),
    ],
    ids=["parquet", "xlsx", "untidy xlsx"],
)
def test_parquet_and_xlsx_give_the_same_tasks_as_csv(tmp_path, file, content):
    suite = build(tmp_path / "other", content, file=file)
    assert list(suite.tasks()) == list(build(tmp_path / "plain").tasks())
    assert verify_questions(suite).startswith("3 prompts")


def test_a_spreadsheets_numbers_read_as_it_shows_them(tmp_path):
    content = workbook(Other=ROWS, Exam=[["Q", 7, 0.1 + 0.2, True, 0, 4]])
    suite = build(tmp_path, content, 'header = false\nsheet = "exam"', file="q.xlsx", columns=NUMBERED)
    assert next(suite.tasks()).variables["options"] == ["7", "0.3", "TRUE", "0"]


@pytest.mark.parametrize(
    ("sheets", "more", "message"),
    [
        ({"One": ROWS, "Two": ROWS}, "", "2 sheets have the spec's columns"),
        ({"Exam": ROWS}, 'sheet = "Exan"', "did you mean 'Exam'"),
        ({"Exam": [[], *ROWS, ["Q", date(2025, 1, 2), *"xyzA"]]}, "", "xlsx:6: 'Option 1' holds a date"),
        ({"Exam": {"A1": "Question", "XFD1048576": 1}}, "", "17,179,869,184 cells"),
    ],
)
def test_a_doubtful_workbook_is_refused(tmp_path, sheets, more, message):
    with pytest.raises(InputError, match=message):
        build(tmp_path, workbook(**sheets), more, file="q.xlsx")


@pytest.mark.parametrize(
    ("file", "module"), [("q.xlsx", "python_calamine"), ("q.parquet", "pyarrow.parquet")]
)
def test_without_the_extra(tmp_path, monkeypatch, file, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"benchfck\[tables\]"):
        build(tmp_path, file=file)
