"""Everything that a question suite holds, derived from its spec and its source file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchfck.addons.questions.bank import Bank, ChoiceQuestion, read_bank
from benchfck.addons.questions.binary import read_parquet, read_xlsx
from benchfck.addons.questions.choice.answer import ChoiceFamily
from benchfck.addons.questions.delimited import read_delimited
from benchfck.addons.questions.objects import read_json
from benchfck.addons.questions.question_reader import NEWEST, QuestionReader
from benchfck.addons.questions.question_spec import DEFAULT_TEMPLATE, LABELS, Questions, QuestionSuite, fold
from benchfck.addons.questions.rotation import Rotation
from benchfck.addons.questions.table import MAX_SOURCE_BYTES, QuestionTable
from benchfck.base.errors import suggest
from benchfck.base.files import read_bytes
from benchfck.base.hashing import canonical_json, sha256
from benchfck.base.seeds import Rng
from benchfck.base.specs import folder_of, resolve, validate
from benchfck.base.toml import Document
from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.suite.suite_records import FrozenTask, Item, Key, RowDetails
from benchfck.tasks.suite.templates import Template, load_template

MAX_TASKS = 2_000_000
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_KNOWN_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", *_JSON_SUFFIXES)
_STARTS_AS_JSON = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"')


@dataclass(frozen=True)
class QuestionSet:
    spec: QuestionSuite
    reader: QuestionReader
    templates: list[Template]
    source: bytes
    source_sha256: str
    # What the source's copy is called, beside the resolved spec.
    source_name: str
    bank: Bank
    rotation: Rotation
    # Each sampled question, with the orders in which it is shown.
    chosen: list[tuple[ChoiceQuestion, list[list[int]]]]

    def resolved_spec(self) -> dict[str, Any]:
        settings = self.bank.settings.model_dump(exclude_none=True) | {"file": self.source_name}
        templates = [template.model_dump() for template in self.templates]
        own = self.spec.model_dump(exclude_none=True, exclude={"templates", "questions"})
        return own | {"questions": settings, "templates": templates}

    def unrotated(self) -> dict[str, str]:
        """By item: why a question that was to be rotated keeps one order."""
        kept = (question for question, orders in self.chosen if len(orders) == 1)
        return {_item_id(each): self.rotation.reason(each) for each in kept if self.spec.questions.rotate}

    def item(self, question: ChoiceQuestion, shown: list[list[int]]) -> Item:
        content = [question.context, question.text, question.options, question.right]
        details = RowDetails(
            source_sha256=self.source_sha256,
            row=question.number,
            line=question.line,
            id=question.source_id,
            row_sha256=sha256(canonical_json(content)),
            rotated=len(shown) > 1,
        )
        if self.spec.count:
            details.sample = {
                "seed": self.spec.seed,
                "count": self.spec.count,
                "of": len(self.bank.questions),
            }
        return Item(
            item_id=_item_id(question),
            constructor=question.group,
            tier=0,
            input=[],
            programs={},
            details=details,
        )

    def tasks(self, question: ChoiceQuestion, shown: list[list[int]]) -> Iterator[tuple[FrozenTask, Key]]:
        alphabet = self.spec.questions.labels
        labels = list(LABELS[alphabet][: len(question.options)])
        asked: dict[str, Any] = {"question": question.text, "context": question.context}
        for template in self.templates:
            for turn, order in enumerate(shown):
                task_id = f"{_item_id(question)}-{template.id}-r{turn}"
                options = [question.options[place] for place in order]
                task = template.task(
                    asked | {"options": options, "labels": labels},
                    task_id=task_id,
                    item_id=_item_id(question),
                    encoding=alphabet,
                    question=turn,
                    constructor=question.group,
                )
                answer = labels[order.index(question.right)]
                own = {"answer": answer, "labels": labels, "order": order}
                yield task, new_key(task_id=task_id, family=task.family, **own, **template.scoring)


def _item_id(question: ChoiceQuestion) -> str:
    # Not a hash of the row: with so few possible answers, that would give the key away.
    return f"q{question.number:06}"


def make_plan(document: Document, reader: QuestionReader = NEWEST) -> QuestionSet:
    spec = validate(QuestionSuite, document)
    settings = spec.questions
    roles = [settings.question, *settings.options]
    if settings.answer not in settings.options:
        roles.append(settings.answer)
    elif settings.answer_is not in (None, "text"):
        message = f"{settings.answer!r} is an option, so it holds the right option's text"
        raise document.error(("questions", "answer_is"), message, "remove answer_is")
    for column in roles:
        if roles.count(column) > 1:
            raise document.error(("questions",), f"the column {column!r} is named twice")
    for public in ("context", "group"):
        if (column := getattr(settings, public)) and fold(column) == fold(settings.answer):
            raise document.error(("questions", public), "this would publish the answer column")
    templates = _templates(document, spec)

    path = folder_of(document, ("questions", "file")) / settings.file.replace("\\", "/")
    if len(settings.file) > 1000 or not path.is_file():
        nearby = [file.name for file in path.parent.glob("*") if file.suffix != ".toml"]
        raise document.error(("questions", "file"), f"there is no file {path}", suggest(path.name, nearby))
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods"):
        raise document.error(("questions", "file"), f"{suffix} files are not read", "save it as .xlsx or CSV")
    if settings.sheet is not None and suffix != ".xlsx":
        raise document.error(("questions", "sheet"), "only an .xlsx file has sheets", "remove it")
    source = read_bytes(path, MAX_SOURCE_BYTES)
    if suffix not in _KNOWN_SUFFIXES:
        suffix = ".jsonl" if _STARTS_AS_JSON.match(source) else ".csv"
    bank = read_bank(_read_table(path, suffix, settings, reader), settings, reader.clean_row)

    questions = bank.questions
    if spec.count:
        if spec.count > len(questions):
            message = f"cannot sample {spec.count:,} of the {len(questions):,} questions in {path}"
            raise document.error(("count",), message, "lower it, or remove it to take them all")
        drawn = Rng(spec.seed, "question sample").sample(len(questions), spec.count)
        questions = [questions[place] for place in sorted(drawn)]
    rotation = reader.rotation(bank)
    chosen = [(question, rotation.orders(question)) for question in questions]
    if (tasks := len(templates) * sum(len(shown) for _, shown in chosen)) > MAX_TASKS:
        raise document.error(
            (), f"{tasks:,} tasks pass the limit of {MAX_TASKS:,}", "set count to take a sample"
        )
    return QuestionSet(
        spec, reader, templates, source, sha256(source), f"source{suffix}", bank, rotation, chosen
    )


def _read_table(path: Path, suffix: str, settings: Questions, reader: QuestionReader) -> QuestionTable:
    if suffix == ".parquet":
        return read_parquet(path, settings, reader.parquet_records)
    if suffix == ".xlsx":
        return read_xlsx(path, settings, reader.cell_looks)
    return read_json(path, settings) if suffix in _JSON_SUFFIXES else read_delimited(path, settings)


def _templates(document: Document, spec: QuestionSuite) -> list[Template]:
    templates: dict[str, Template] = {}
    for place, entry in enumerate(spec.templates or [DEFAULT_TEMPLATE[spec.questions.labels]]):
        key = ("templates", place)
        template = load_template(resolve(document, key, entry, "template"))
        if template.family != ChoiceFamily.name:
            raise document.error(key, f"{template.id} words {template.family} tasks", 'use family = "choice"')
        if template.id in templates:
            raise document.error(key, f"two templates have the id {template.id!r}")
        templates[template.id] = template
    return list(templates.values())
