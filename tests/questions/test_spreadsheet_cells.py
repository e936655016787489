"""A cell gives what its author saw, or the build stops and names it."""

from functools import partial

import pytest
from question_files import build, parquet, workbook

from benchfck.addons.questions import freezing as building
from benchfck.addons.questions.verify_questions import verify_questions
from benchfck.base.errors import InputError
from benchfck.legacy.question_readers import READER_2

NUMBERED = 'question = "1"\noptions = ["2", "3", "4"]\nanswer = "5"\nheader = false'
MONEY = '"$"#,##0.00_);("$"#,##0.00)'


def sheet_with(folder, cell):
    return build(folder, workbook(Exam=[["Q", "x", cell, "y", "B"]]), file="q.xlsx", columns=NUMBERED)


@pytest.mark.parametrize(
    ("cell", "seen"),
    [
        ((0.25, 9), "25%"),
        ((0.125, 9), "13%"),
        ((-0.073, "0.0%"), "-7.3%"),
        ((0.07, 10), "7.00%"),
        ((1 / 3, 12), "1/3"),
        ((-2.75, 12), "-2 3/4"),
        ((5 / 12, 13), "5/12"),
        ((1.5, "?/?"), "3/2"),
        ((2.5, 2), "2.50"),
        ((1234.565, 4), "1,234.57"),
        ((7, "000"), "007"),
        ((1200, MONEY), "$1,200.00"),
        ((3, '0.0\\ "kg"'), "3.0 kg"),
        (b't="e"><v>#DIV/0!</v>', "#DIV/0!"),
        (b"><f>1/4</f><v>0.25</v>", "0.25"),
    ],
)
def test_a_cell_reads_as_it_was_shown(tmp_path, cell, seen):
    assert next(sheet_with(tmp_path, cell).tasks()).variables["options"] == ["x", seen, "y"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (1 / 3, "0.333333333333333, which a spreadsheet shows with fewer digits"),
        (b't="e"><f>1/0</f><v>#DIV/0!</v>', "a formula that gives #DIV/0!"),
        (b"><f>1+1</f><v></v>", "a formula whose value was not saved"),
        ((12000, 11), "12000 in the format"),
        ((-5, MONEY), "-5 in the format"),
    ],
)
def test_a_cell_that_cannot_be_told_is_named(tmp_path, cell, message):
    with pytest.raises(InputError, match=rf"q.xlsx:1: '3' holds {message}.*\(cell C1\)"):
        sheet_with(tmp_path, cell)


def test_a_suite_of_the_earlier_reader_still_verifies(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "make_plan", partial(building.make_plan, reader=READER_2))
    suite = sheet_with(tmp_path, (0.25, 9))
    assert next(suite.tasks()).variables["options"] == ["x", "0.25", "y"]
    assert verify_questions(suite).startswith("1 prompts and keys match")


def test_a_float32_keeps_the_digits_that_were_typed(tmp_path):
    import numpy as np

    narrow = np.float32
    record = {
        "q": "Q",
        "o": {"list": [narrow(0.1), narrow(2.7)]},
        "p": narrow(1e-3),
        "r": 0.1 + 0.2,
        "a": "B",
    }
    columns = 'question = "q"\noptions = ["o.list", "p", "r"]\nanswer = "a"'
    suite = build(tmp_path, parquet([record]), file="q.parquet", columns=columns)
    assert next(suite.tasks()).variables["options"] == ["0.1", "2.7", "0.001", "0.30000000000000004"]
