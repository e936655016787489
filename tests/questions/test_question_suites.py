import json
from collections import Counter

import pytest
from question_files import COLUMNS, EXAM, HEADER, RIGHT_OPTIONS, build, build_from, keyed_options

from benchfck.addons.questions.verify_questions import verify_questions
from benchfck.base.errors import CheckFailed, InputError
from benchfck.base.hashing import sha256
from benchfck.tasks.answers.scoring import score_reply
from benchfck.tasks.suite.frozen_suite import FrozenSuite

MANY = HEADER + "".join(f"Q{n},w,x,y,longest,{'AAAD'[n % 4]}\n" for n in range(40))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_rotation_moves_the_key_with_its_option_through_every_position(tmp_path):
    suite = build(tmp_path, more="rotate = true")
    assert keyed_options(suite) == ["007"] * 4 + ["None"] * 3 + ["yes"] * 2
    keys = list(suite.keys())[:4]
    assert {key.answer: key.order for key in keys} == {
        "B": [0, 1, 2, 3],
        "A": [1, 2, 3, 0],
        "D": [2, 3, 0, 1],
        "C": [3, 0, 1, 2],
    }
    assert [task.question for task in suite.tasks()] == [0, 1, 2, 3, 0, 1, 2, 0, 1]


def test_arabic_labels_and_both_spellings_of_the_fifth(tmp_path):
    content = "س,1,2,3,4,5,ج\nسؤال,أحمر,أخضر,أزرق,أسود,أبيض,ه\nسؤال آخر,نعم,لا,ربما,أبدا,دائما,هـ\n"
    columns = 'question = "س"\noptions = ["1", "2", "3", "4", "5"]\nanswer = "ج"'
    suite = build(tmp_path, content, 'labels = "arabic"', columns=columns)
    key = next(suite.keys())
    assert key.labels == ["أ", "ب", "ج", "د", "هـ"]
    assert keyed_options(suite) == ["أبيض", "دائما"]
    assert list(suite.templates) == ["choice-ar"]
    assert [score_reply(key, reply).strict_exact.correct for reply in ("هـ", "ه", "د")] == [True, True, False]


ORDER_BOUND = [
    "All of the above",
    "none of these.",
    "None of the answers is correct",
    "Both A and B",
    "(a) & (c)",
    "A, B and C only",
    "Neither",
    "Same as option B",
    "All except A",
    "A and B are false",
    "Both the first and second",
    "1 and 2",
    "١ و ٢ معا",
    "الأولى والثانية",
    "الاجابتين ( أ و ب )",
    "أ-ب",
    "جميع ما سبق",
    "كلُّ ما سَبَق صحيح",
    "لا شيء مما ذُكر",
    "لاشئ مماسبق",
    "جميع الإجابات صحيحة",
    "أ و ب",
    "أ وب معاً",
    "(أ + ج)",
    "الخياران أ و ب",
    "الإجابتان الأولى والثانية",
    "كلاهما",
    "A B and C",
    "A B C",
    "(B) (C) and (D)",
    "A and B but not C",
    "Same as above",
    "The former",
    "None of the alternatives",
    "لا شيء من ذلك",
    "لا شيء منها",
    "ليس أيا مما سبق",
    "الكل صحيح",
    "أ ب ج",
    "以上都是",
    "以上均不正确",
    "上述说法都对",
    "A和B",
    "Ａ、Ｂ、Ｃ",
    "AB都对",
    "都不是",
    "两者都是",
    "选项A和选项B",
    "无正确答案",
    "The first two answers",
    "The last option",
    "أول إجابتين",
    "الإجابتان الأخيرتان",
]
ORDER_FREE = [
    "None",
    "Vitamin A",
    "Above the clouds",
    "All mammals",
    "1, 2",
    "الجميع",
    "أبو بكر",
    "جواب الشرط",
    "وجد",
    "成都",
    "60岁以上",
    "维生素A",
    "A bee",
]


def test_questions_that_depend_on_their_order_stay_unrotated_and_are_named(tmp_path):
    rows = [f'Q,w,x,y,"{option}",A' for option in ORDER_BOUND]
    rows += ["Q,A. w,B. x,C. y,D. z,A", "选项B为什么错？,w,x,y,z,A", "Why is option B wrong?,w,x,y,z,A"]
    bound = [f"q{number:06}" for number in range(1, len(rows) + 1)]
    rows += [f'Q,w,x,y,"{option}",A' for option in ORDER_FREE]
    suite = build(tmp_path, HEADER + "\n".join(rows), "rotate = true")
    turns = Counter(task.item_id for task in suite.tasks())
    assert list(turns.values()) == [1] * len(bound) + [4] * len(ORDER_FREE)
    assert suite.document("public/validation.json")["unrotated"] == bound
    assert (
        f"Left unrotated ({len(ORDER_BOUND)}), because an option refers"
        in suite.path("public/validation.txt").read_text()
    )


def test_the_frozen_spec_rebuilds_the_suite_without_the_original_files(tmp_path):
    (tmp_path / "own.toml").write_text('family = "choice"\ntext = "{{ question }}\\r\\n{{ options }}"')
    top = 'seed = "s"\ncount = 2\ntemplates = ["choice-en-brief", "choice-ar-brief", "own.toml"]'
    content = "\ufeff" + (EXAM + "Broken\n").replace("\n", "\r\n")
    suite = build(tmp_path, content, "rotate = true\nskip_invalid = true", top)
    for original in ("own.toml", "exam.csv", "exam.toml"):
        (tmp_path / original).unlink()
    again = build_from(suite.folder / "private/spec.toml", tmp_path / "again")
    assert contents(again.folder) == contents(suite.folder)
    assert "match the 2 questions" in verify_questions(again)


def test_items_record_the_source_the_row_and_the_sample(tmp_path):
    content = "ID,Subject," + HEADER + "\n" + "".join(f"0{n},maths,Q{n},w,x,y,z,A\n" for n in range(50))

    def sample(seed):
        return list(
            build(tmp_path, content, 'id = "ID"\ngroup = "Subject"', f"seed = {seed}\ncount = 5").items()
        )

    items = sample(1)
    assert len(items) == 5
    assert items == sample(1)
    assert [item.item_id for item in items] != [item.item_id for item in sample(2)]
    for item in items:
        row = item.details.row
        assert (item.details.id, item.details.line, item.constructor) == (
            f"0{row - 1}",
            row + 2,
            "maths",
        )
        assert item.details.source_sha256 == sha256(content)
        assert item.details.sample == {"seed": 1, "count": 5, "of": 50}


def test_public_files_do_not_depend_on_which_option_is_right(tmp_path):
    def public(answer):
        content = f"{HEADER}Q,w,x,y,longest,{answer}"
        suite = build(tmp_path, content, "rotate = true")
        files = contents(suite.folder / "public")
        return {name: data.replace(sha256(content).encode(), b"") for name, data in files.items()}

    assert public("A") == public("D")


@pytest.mark.parametrize(("rotate", "most_common"), [("false", 0.75), ("true", 0.25)])
def test_blind_baselines(tmp_path, rotate, most_common):
    baselines = build(tmp_path, MANY, f"rotate = {rotate}").document("public/validation.json")["baselines"]
    assert baselines == {"choice": {"chance": 0.25, "most_common": most_common, "longest_option": 0.25}}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("private/keys.jsonl", '"answer":"B"', '"answer":"A"', "keys.jsonl:1: answer differs"),
        ("public/tasks.jsonl", "B. 007", "B. 008", "not what its template renders"),
        ("private/source.csv", ",B\n", ",A\n", "items.jsonl:1: details differs"),
        ("private/source.csv", ",B\n", ",Z\n", "no longer compile"),
        ("public/validation.json", '"chance": 0.3', '"chance": 0.1', "validation.json: it differs"),
    ],
)
def test_verify_does_not_rest_on_the_hashes(tmp_path, file, old, new, message):
    path = build(tmp_path).folder / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(CheckFailed, match=message):
        verify_questions(FrozenSuite(tmp_path / "suite", check=False))


def test_a_cell_is_never_run_as_a_template(tmp_path):
    [task] = build(tmp_path, HEADER + "{{ 6 + 1 }} <b>,{% if %},x,y,z,A").tasks()
    assert "{{ 6 + 1 }} <b>" in task.prompt
    assert "A. {% if %}" in task.prompt


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"top": "count = 4"}, "exam.toml:1: count: cannot sample 4 of the 3 questions"),
        ({"top": 'templates = ["choice-en", "choice-en"]'}, "two templates have the id"),
        ({"more": "rotat = true"}, "did you mean 'rotate'"),
        ({"more": 'group = "answer key"'}, "would publish the answer column"),
        ({"columns": COLUMNS.replace("Option 4", "Question")}, "'Question' is named twice"),
        ({"more": 'sheet = "Exam"'}, "only an .xlsx file has sheets"),
    ],
)
def test_a_bad_spec_is_refused_and_the_old_suite_is_kept(tmp_path, settings, message):
    before = build(tmp_path)
    with pytest.raises(InputError, match=message):
        build(tmp_path, **settings)
    assert json.loads((before.folder / "manifest.json").read_text())["suite_id"] == before.suite_id
    assert keyed_options(before) == RIGHT_OPTIONS


def test_a_column_of_ids_is_refused_as_a_group(tmp_path):
    content = "ID," + HEADER + "".join(f"{n},Q{n},w,x,y,z,A\n" for n in range(1001))
    with pytest.raises(InputError, match="'ID' has 1,001 values, over the limit of 1,000"):
        build(tmp_path, content, 'group = "ID"')
