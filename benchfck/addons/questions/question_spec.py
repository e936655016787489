"""The spec of a question suite."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import Field

from benchfck.base.specs import AnyCase, Name, SeedValue, Spec

Alphabet = Literal["latin", "arabic"]
Reading = Literal["label", "number", "index", "text", "column", "label_or_number"]

LABELS: dict[Alphabet, tuple[str, ...]] = {
    "latin": tuple("ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    "arabic": ("أ", "ب", "ج", "د", "هـ", "و", "ز", "ح", "ط", "ي"),
}
DEFAULT_TEMPLATE: dict[Alphabet, str] = {"latin": "choice-en", "arabic": "choice-ar"}

DEFAULT_CONTEXT = "Context"

Column = Annotated[str, Field(min_length=1)]


def fold(name: str) -> str:
    """A column's name without what people vary: case, spacing and invisible direction marks."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in letters if not (c.isspace() or c in "_-" or unicodedata.category(c) == "Cf"))


class Questions(Spec):
    """A file of multiple-choice questions, and what its columns mean."""

    file: str
    """A CSV, TSV or JSON Lines file in UTF-8, or a Parquet or .xlsx file, relative to this spec."""
    header: bool = True
    """Whether a row names the columns. If not, they are named "1", "2" and so on."""
    sheet: str | None = None
    """The sheet of an .xlsx file. Needed only when several have the columns."""
    question: Column
    """The column that holds the question. In JSON and Parquet, `a.b` is the field b inside a."""
    options: list[Column] = Field(min_length=1, max_length=len(LABELS["latin"]))
    """The columns that hold the options, in order. In JSON and Parquet, one may hold a list of them."""
    answer: Column
    """The column that says which option is right. It may be the option that is always right."""
    answer_is: Annotated[Reading, AnyCase] | None = None
    """How to read the answer: a `label` such as B, a `number` from 1, an `index` from 0, the option's
    `text`, the name of its `column`, or a mix, `label_or_number`. Needed only when the file allows more
    than one reading."""
    context: str | None = None
    """The column of a passage shown before the question. Defaults to Context, if the file has such a
    column; "" shows none."""
    id: Column | None = None
    """A column that identifies each row. It is recorded with the item."""
    group: Column | None = None
    """A column, such as the subject, by which reports break accuracy down."""
    labels: Annotated[Alphabet, AnyCase] = "latin"
    """The letters that label the options in prompts."""
    rotate: bool = False
    """Ask each question once per cyclic order of its options."""
    keep_order: list[Annotated[str, Field(pattern=r"[^*\s]")]] | None = Field(default=None, max_length=100)
    """Phrases that keep a question from being rotated, if its text or an option holds one. Case and accents
    are ignored, and `*` stands for any text."""
    skip_invalid: bool = False
    """Leave out rows that have no single right answer, instead of stopping at them."""

    @property
    def required_columns(self) -> list[str]:
        extras = filter(None, (self.context, self.id, self.group))
        return list(dict.fromkeys((self.question, *self.options, self.answer, *extras)))

    @property
    def optional_columns(self) -> list[str]:
        """Those that are used if the file has them, though the spec does not name them."""
        taken = set(map(fold, self.required_columns))
        columns = (DEFAULT_CONTEXT if self.context is None else "", self.labels_column)
        return [column for column in columns if column and fold(column) not in taken]

    @property
    def labels_column(self) -> str:
        """Where the options are `choices.text`, the file may label them in `choices.label`."""
        parent = self.options[0].rpartition(".")[0]
        return f"{parent}.label" if parent and len(self.options) == 1 else ""

    def share_found(self, names: Iterable[str]) -> float:
        """The share of its columns that are among `names`."""
        wanted = set(map(fold, self.required_columns))
        return len(wanted.intersection(map(fold, names))) / len(wanted)


class QuestionSuite(Spec):
    """A suite of your own multiple-choice questions."""

    format_version: Literal[1] = 1
    """The version of the spec format."""
    name: Name = "questions"
    """Names the suite in reports. Defaults to the file's name."""
    description: str = ""
    """A note for people who read the spec."""
    seed: SeedValue = 0
    """Chooses the sample when `count` is set."""
    count: int | None = Field(default=None, ge=1)
    """The size of a seeded sample of the questions. Defaults to all of them."""
    templates: list[str | dict[str, Any]] | None = Field(default=None, min_length=1, max_length=32)
    """The wordings: shipped names, paths or inline tables. Defaults to choice-en, or to choice-ar with
    Arabic labels."""
    questions: Questions
    """The file of questions."""
