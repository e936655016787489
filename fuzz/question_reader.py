"""Fuzzes the reading of question files. See README.md."""

import csv
import io
import json
import random
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import driver

TESTS = Path(__file__).parents[1] / "tests"
sys.path.append(str(TESTS))

with driver.instrumented():
    from question_files import parquet, workbook

    from benchfck.addons.questions.question_suite import make_plan
    from benchfck.addons.questions.question_validation import companion_files
    from benchfck.base.errors import InputError
    from benchfck.base.toml import read_toml

FOLDER = tempfile.TemporaryDirectory()
NAMED = 'question = "q"\noptions = ["A", "B", "C"]\nanswer = "key"'
LISTED = 'question = "q"\noptions = ["o"]\nanswer = "key"'
NESTED = 'question = "q.stem"\noptions = ["q.choices.text"]\nanswer = "key"'
ROWS = [["q", "A", "B", "C", "key"], ["One?", "(A)1", "(B)2", "(C)3", "B"], ["Two\n?", 4, 5.5, "A and B", 3]]
RECORD = {
    "q": {"stem": "One?", "choices": [{"label": "A", "text": "1"}, {"label": "B", "text": "2"}]},
    "key": "B",
}
SHEET = "xl/worksheets/Exam.xml"


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def with_sheet(xml):
    """A changed zip file fails its checksum at once, so the sheet is changed inside a sound one."""
    file, sound = io.BytesIO(), zipfile.ZipFile(io.BytesIO(workbook(Exam=ROWS)))
    with zipfile.ZipFile(file, "w") as archive:
        for name in sound.namelist():
            archive.writestr(name, xml if name == SHEET else sound.read(name))
    return file.getvalue()


# A suffix, the spec's columns, a sound input, and what turns an input into the file.
KINDS = [
    (".csv", NAMED, as_csv(ROWS), bytes),
    (".csv", NAMED.replace('"key"', '"A"'), as_csv(ROWS), bytes),
    (
        ".csv",
        'header = false\nquestion = "1"\noptions = ["2", "3", "4"]\nanswer = "5"',
        as_csv(ROWS[1:]),
        bytes,
    ),
    (".jsonl", LISTED, b'{"q": "One?", "o": ["A. x", "B. y"], "key": ["B"]}', bytes),
    (".jsonl", NESTED, json.dumps(RECORD).encode(), bytes),
    (".parquet", NESTED, parquet([RECORD]), bytes),
    (".xlsx", NAMED, workbook(Exam=ROWS), bytes),
    (".xlsx", NAMED, zipfile.ZipFile(io.BytesIO(workbook(Exam=ROWS))).read(SHEET), with_sheet),
]


def planned(suffix, settings, content):
    Path(FOLDER.name, f"q{suffix}").write_bytes(content)
    spec = Path(FOLDER.name, "q.toml")
    spec.write_text(f'[questions]\nfile = "q{suffix}"\nrotate = true\n{settings}')
    return make_plan(read_toml(spec))


def check(data):
    """The first byte picks the kind of file. The only error allowed is InputError."""
    kind, skip = divmod(sum(data[:1]) % (2 * len(KINDS) + 2), 2)
    with suppress(InputError):
        if kind == len(KINDS):
            check_known_keys(random.Random(data))
            return
        suffix, settings, _, pack = KINDS[kind]
        settings += "\nskip_invalid = true" if skip else ""
        plan = planned(suffix, settings, pack(data[1:]))
        companion_files(plan)
        for question, orders in plan.chosen:
            right = question.options[question.right]
            assert all(question.options) and question.options.count(right) == 1
            for task, key in plan.tasks(question, orders):
                assert task.variables["options"][key.labels.index(key.answer)] == right
        frozen = f'{settings}\nanswer_is = "{plan.bank.settings.answer_is}"'
        try:
            again = planned(suffix, frozen, plan.source)
        except InputError as error:
            raise AssertionError("verify would refuse this suite") from error
        assert again.chosen == plan.chosen


def check_known_keys(rng):
    """A file whose options look like answers is refused, or gets the keys that its author meant."""
    pool = ["0", "1", "2", "3", "2.0", "A", "B", "C", "b", "(C)", "x", "y"]
    rows = [(rng.sample(pool, 3), rng.randrange(3)) for _ in range(rng.randint(1, 8))]
    spelling = rng.choice(["ABC", "123", "012", None])
    content = as_csv([ROWS[0], *(["Q", *options, (spelling or options)[right]] for options, right in rows)])
    assert [question.right for question, _ in planned(".csv", NAMED, content).chosen] == [r for _, r in rows]


def seeds():
    for kind, (_, _, sound, _) in enumerate(KINDS):
        yield from (bytes([2 * kind + skip]) + sound for skip in (0, 1))
    yield bytes([2 * len(KINDS)])


if __name__ == "__main__":
    driver.run(check, seeds())
