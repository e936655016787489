import csv
import io
import json

import pytest
from question_files import EXAM, HEADER, RIGHT_OPTIONS, build, keyed_options

from benchfck.base.errors import InputError

ROWS = list(csv.reader(io.StringIO(EXAM)))
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


SAME_EXAM = {
    "crlf-and-bom.csv": "\ufeff" + EXAM.replace("\n", "\r\n"),
    "semicolons.csv": saved(delimiter=";"),
    "tabs.tsv": saved(delimiter="\t"),
    "declared.csv": "sep=^\n" + saved(delimiter="^"),
    "quoted.csv": saved(quoting=csv.QUOTE_ALL),
    "title.csv": 'A 5" exam, with a Question\n,,,\n\n' + EXAM + ",,,,,\n\n",
    "header-case.csv": EXAM.replace(
        HEADER, " QUESTION ,option_1,Option2,option 3,Option\xa04,\u200fanswer key\n"
    ),
    "columns-moved.csv": saved([["", *row[::-1]] for row in ROWS]),
    "rows-end-in-a-separator.csv": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "joined.csv": saved([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "typed-keys.csv": EXAM.replace(",B\n", ", b \n").replace(",C\n", ",(C)\n").replace(",A\n", ",أ\n"),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "nulls.jsonl": "\n".join(json.dumps({k.lower(): v or None for k, v in r.items()}) for r in RECORDS),
    "absent.jsonl": "\n".join(json.dumps({k: v for k, v in r.items() if v}) for r in RECORDS),
    "array.json": json.dumps(RECORDS, indent=2),
}


@pytest.mark.parametrize("file", SAME_EXAM)
def test_files_as_people_save_them_give_the_same_tasks(tmp_path, file):
    plain, other = build(tmp_path / "plain"), build(tmp_path / "other", SAME_EXAM[file], file=file)
    assert list(other.tasks()) == list(plain.tasks())
    assert keyed_options(other) == RIGHT_OPTIONS


def test_cells_stay_text(tmp_path):
    options = [task.variables["options"] for task in build(tmp_path).tasks()]
    assert options == [["7", "007", "7.0", "None"], ["NA", "null", "None"], ["yes", 'no, "one"']]


def test_a_json_list_of_options_keeps_the_spelling_of_numbers(tmp_path):
    content = '{"q": "Half\u2028of 1?", "choices": [0.50, 1e3, true], "a": 0}'
    suite = build(tmp_path, content, file="q.jsonl", columns='question="q"\noptions=["choices"]\nanswer="a"')
    [task] = suite.tasks()
    assert task.variables["options"] == ["0.50", "1e3", "true"]
    assert task.variables["question"] == "Half\u2028of 1?"
    assert keyed_options(suite) == ["0.50"]


@pytest.mark.parametrize(
    "answers",
    [("D", "a"), ("د", "ا"), ("4", "1"), ("٤", "1.0"), ("3", "0"), ("Z", "w"), ("Option 4", "option1")],
)
def test_the_one_reading_that_fits_every_row_is_taken(tmp_path, answers):
    content = HEADER + "".join(f"Q{n},w,x,y,z,{answer}\n" for n, answer in enumerate(answers))
    assert keyed_options(build(tmp_path, content)) == ["z", "w"]


@pytest.mark.parametrize(
    ("row", "readings"),
    [
        ("Q,w,x,y,z,2", {"number": "x", "index": "y"}),
        ("Q,4,3,2,1,4", {"number": "1", "text": "4"}),
        ("Blood group?,B,A,AB,O,A", {"label": "B", "text": "A"}),
        ("Q,w,,y,z,C", {"label": "y"}),
    ],
)
def test_an_ambiguous_answer_needs_the_spec_to_decide(tmp_path, row, readings):
    with pytest.raises(InputError, match=r"exam.csv:2: the answer .* but ") as error:
        build(tmp_path, HEADER + row)
    for reading, right in readings.items():
        assert f'answer_is = "{reading}"' in str(error.value)
        assert keyed_options(build(tmp_path, HEADER + row, f'answer_is = "{reading}"')) == [right]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.csv", "", ":1: the file is empty"),
        ("a.csv", HEADER, "it has 0 rows"),
        ("a.csv", EXAM.encode("utf-16"), ":1: this is not UTF-8"),
        ("a.csv", EXAM.replace("Answer Key", "Answer Kye"), "(?s):1: there is no column.*'Answer Kye'"),
        ("a.csv", HEADER[:-1] + ",Question\n", ":1: 2 columns are named 'Question'"),
        ("a.csv", EXAM + "Q,w,x,,,C\n", ":6: the answer 'C' names no option"),
        ("a.csv", EXAM + "Q,w,x,y,z,A and B\n", ":6: the answer 'A and B' names no option"),
        ("a.csv", EXAM + "Q,w,x,y,z,\n", ":6: 'Answer Key' is empty"),
        ("a.csv", EXAM + ",w,x,y,z,A\n", ":6: 'Question' is empty"),
        ("a.csv", EXAM + "Q,w,,,,A\n", ":6: a question takes 2 to 26 options"),
        ("a.csv", EXAM + "Q,w,x,w,z,A\n", ":6: the right option, 'w', is given twice"),
        ("a.csv", EXAM + "Q,1,000,x,y,z,A\n", ":6: this row has 7 cells"),
        ("a.csv", EXAM + 'Q,"w,x,y,z,A\nQ,w,x,y,z,A\n', ":6: cannot read the row"),
        (
            "a.jsonl",
            json.dumps(RECORDS[0]) + '\n{"Question": ',
            ":2: the record that starts here is not valid",
        ),
        ("a.jsonl", '{"Question": "a", "Question": "b"}', ":1: the field 'Question' is given twice"),
        ("a.jsonl", json.dumps(RECORDS[0] | {"Answer Key": ["A", "B"]}), ":1: 'Answer Key' holds a list"),
        ("a.jsonl", json.dumps(RECORDS[0] | {"Question": {"a": 1}}), ":1: 'Question' holds nested data"),
        ("a.jsonl", json.dumps(RECORDS[0] | {"Question": "\ud800"}), ":1: 'Question' holds half"),
        pytest.param("a.jsonl", '{"a":' * 100_000, ":1: this record is nested too deeply", id="deep"),
        ("a.xls", b"PK", "save it as .xlsx or CSV"),
        ("a.xlsx", b"PK", "not a readable .xlsx file"),
        ("a.parquet", EXAM, "not a readable .parquet file"),
    ],
)
def test_a_bad_file_is_refused_by_line_and_nothing_is_written(tmp_path, file, content, message):
    with pytest.raises(InputError, match=message):
        build(tmp_path, content, file=file)
    assert sorted(path.name for path in tmp_path.iterdir()) == [file, "exam.toml"]


def test_an_unquoted_separator_cannot_shift_options_into_an_unused_column(tmp_path):
    header = "Question,Answer Key,Option 1,Option 2,Option 3,Option 4\n"
    with pytest.raises(InputError, match=":3: this row has 7 cells"):
        build(tmp_path, header + "Q,A,w,x,y,z\nHow many?,B,1,000,20,30,\n")


def test_invalid_rows_are_left_out_only_on_request_and_are_listed(tmp_path):
    suite = build(tmp_path, EXAM + "Q,w,w,y,z,A\nTotal: 4\n", "skip_invalid = true")
    assert keyed_options(suite) == RIGHT_OPTIONS
    assert [row["line"] for row in suite.document("private/skipped.json")["rows"]] == [6, 7]
    assert suite.document("public/validation.json")["skipped_rows"] == 2


@pytest.mark.parametrize(
    ("setting", "shown"), [("", True), ('context = "Context"', True), ('context = ""', False)]
)
def test_a_context_column_is_shown_unless_the_spec_says_not(tmp_path, setting, shown):
    [task] = build(tmp_path, f"Context,{HEADER}A passage.,Q,w,x,y,z,A", setting).tasks()
    assert ("A passage." in task.prompt) == shown
