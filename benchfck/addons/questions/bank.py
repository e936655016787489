"""From the rows of a file to questions that each have one right answer."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from benchfck.addons.questions.answers import DESCRIPTIONS, UnreadRow, infer_reading, places_named
from benchfck.addons.questions.own_labels import misplaced, own_labels, usually_labelled
from benchfck.addons.questions.question_spec import DEFAULT_CONTEXT, LABELS, Questions, Reading
from benchfck.addons.questions.table import MAX_QUESTIONS, QuestionTable, Row
from benchfck.base.errors import InputError, Source, hint_line

MAX_GROUPS = 1_000
_OTHER_LINES_NAMED = 10
# How pandas saves a list of one answer in a CSV file.
_LIST_OF_ONE = re.compile(r"""\[ *(['"]?)(\w{1,2})\1 *\]""")


RowCleaner = Callable[[UnreadRow, Row, Questions, bool], tuple[UnreadRow, str]]


@dataclass(frozen=True)
class ChoiceQuestion:
    # Counts the file's records from 1, so a question keeps its number in any sample.
    number: int
    line: int
    source_id: str
    group: str
    context: str
    text: str
    options: list[str]
    right: int


@dataclass(frozen=True)
class Bank:
    """`settings` has what was inferred filled in. `skipped` says why each line was left out."""

    settings: Questions
    questions: list[ChoiceQuestion]
    skipped: dict[int, str]


def read_bank(table: QuestionTable, settings: Questions, clean: RowCleaner) -> Bank:
    source = table.source
    if not 0 < len(table.rows) <= MAX_QUESTIONS:
        raise InputError(
            f"{source.name}: it has {len(table.rows):,} rows; a suite takes 1 to {MAX_QUESTIONS:,}"
        )
    has_context = DEFAULT_CONTEXT in table.columns.intersection(settings.optional_columns)
    context = settings.context or (DEFAULT_CONTEXT if has_context else "")

    def cell(row: Row, column: str | None) -> str:
        texts = row.cells[column] if column else []
        if len(texts) > 1:
            raise source.error(f"{column!r} holds a list, where one text is expected", row.line)
        return "".join(texts)

    labelled = usually_labelled([_options(row, settings) for row in table.rows])
    candidates, skipped = {}, {}
    for number, row in enumerate(table.rows, 1):
        candidate, fault = _unread(row, settings, labelled, clean)
        if cause := fault or _incomplete(cell(row, settings.question), candidate, settings):
            skipped[row.line] = cause
        else:
            candidates[number] = candidate
    if not (settings.skip_invalid and candidates):
        _refuse(source, skipped)

    stated = "text" if settings.answer in settings.options else settings.answer_is
    reading = stated or infer_reading(source, list(candidates.values()))
    questions = []
    for number, candidate in candidates.items():
        row, places = table.rows[number - 1], places_named(candidate, reading)
        if cause := _without_one_answer(candidate, places, reading):
            skipped[row.line] = cause
            continue
        questions.append(
            ChoiceQuestion(
                number=number,
                line=row.line,
                source_id=cell(row, settings.id),
                group=cell(row, settings.group),
                context=cell(row, context),
                text=cell(row, settings.question),
                options=[option for option in candidate.shown if option],
                right=sum(map(bool, candidate.options[: places[0]])),
            )
        )
    if not (settings.skip_invalid and questions):
        _refuse(source, skipped)
    if (groups := len({question.group for question in questions})) > MAX_GROUPS:
        raise InputError(
            f"{source.name}: {settings.group!r} has {groups:,} values, over the limit of {MAX_GROUPS:,}"
            + hint_line("a column that identifies each row goes in `id`")
        )
    resolved = settings.model_copy(update={"answer_is": reading, "context": context})
    return Bank(resolved, questions, dict(sorted(skipped.items())))


def _options(row: Row, settings: Questions) -> list[str]:
    return [text for column in settings.options for text in row.cells[column]]


def _unread(row: Row, settings: Questions, labelled: bool, clean: RowCleaner) -> tuple[UnreadRow, str]:
    """The row's answer and options, and what is wrong with them, if anything."""
    options, answers = _options(row, settings), row.cells[settings.answer]
    # With no header, a column's name is only its number, which no answer means.
    columns = [column if settings.header else "" for column in settings.options for _ in row.cells[column]]
    unread, fault = clean(
        UnreadRow(row.line, "".join(answers), options, columns, options), row, settings, labelled
    )
    if len(answers) > 1:
        fault = f"{settings.answer!r} holds a list of {len(answers)} answers, and a question takes one"
    return unread, fault


def cleaned_row(unread: UnreadRow, row: Row, settings: Questions, labelled: bool) -> tuple[UnreadRow, str]:
    """With the options' own labels taken off, and its fault."""
    answer = unread.answer
    if answer not in unread.options and (listed := _LIST_OF_ONE.fullmatch(answer)):
        answer = listed[2]
    labels, shown = own_labels(unread.options, labelled)
    labels = labels or row.cells.get(settings.labels_column, [])
    return replace(unread, answer=answer, shown=shown), row.fault or misplaced(labels)


def _incomplete(question: str, row: UnreadRow, settings: Questions) -> str:
    filled, most = sum(map(bool, row.options)), len(LABELS[settings.labels])
    if not question:
        return f"{settings.question!r} is empty"
    if not 2 <= filled <= most:
        return f"a question takes 2 to {most} options, and this one has {filled}"
    return "" if row.answer else f"{settings.answer!r} is empty"


def _without_one_answer(row: UnreadRow, places: Sequence[int], reading: Reading) -> str:
    if not places:
        return f"the answer {row.answer!r:.60} names no option of this row as {DESCRIPTIONS[reading]}"
    shown = [unicodedata.normalize("NFC", option) for option in row.shown]
    if shown.count(shown[places[0]]) > 1:
        return f"the right option, {shown[places[0]]!r:.60}, is given twice, so two labels would be right"
    return f"the answer {row.answer!r:.60} fits {len(places)} options" if len(places) > 1 else ""


def _refuse(source: Source, problems: dict[int, str]) -> None:
    if not problems:
        return
    first, *others = sorted(problems)
    message = str(source.error(problems[first], first))
    if others:
        lines = ", ".join(map(str, others[:_OTHER_LINES_NAMED]))
        more = ", ..." if len(others) > _OTHER_LINES_NAMED else ""
        message += f"\n  other invalid lines ({len(others):,}): {lines}{more}"
    raise InputError(message + hint_line("mend it, or set skip_invalid = true under [questions]"))
