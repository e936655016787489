"""A table as plain data, and as CSV, LaTeX and terminal text."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from benchfck.base.columns import columns
from benchfck.report.figures.charts import Link
from benchfck.report.tidy import csv_cell
from benchfck.report.wording import printable

# Braces keep TeX from reading `[` or `*` as part of the line break before it, and from joining `--`.
_LATEX = (
    {c: "\\" + c for c in "#$%&_{}"}
    | {c: "{" + c + "}" for c in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"'": r"\textquotesingle{}", "-": "-{}", "’": "'", "…": r"\ldots{}"}
    | {"–": "--", "−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "†": r"\dag{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
NEEDS_XELATEX = "Needs XeLaTeX or LuaLaTeX"
_UNICODE_ENGINE = r"\ifdefined\Umathcode"
# What fits a page of a paper: the characters across one of two columns, and the rows down it.
_LATEX_COLUMN, _LATEX_ROWS = 60, 45


@dataclass(frozen=True)
class Cell:
    text: str
    # In smaller type after the text, such as an interval.
    detail: str = ""
    # What the CSV holds in place of the text: a value, or a value with its low and high ends.
    numbers: Sequence[float | str | None] = ()
    link: Link | None = None
    # From 0 to 1: how deeply the page colours the cell.
    shade: float | None = None

    def __str__(self) -> str:
        return printable(f"{self.text} ({self.detail})" if self.detail else self.text)


@dataclass(frozen=True)
class Table:
    """The first column names the row."""

    name: str
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    # What holds for every row, such as the suite. The page says it once, and each file says it again.
    about: Mapping[str, str] = field(default_factory=dict)

    @property
    def numeric_columns(self) -> list[bool]:
        return [any(cell.numbers for cell in column) for column in zip(*self.rows, strict=True)]


def as_text(table: Table) -> str:
    lines = columns([list(map(printable, table.header)), *table.rows])
    return "\n".join([printable(table.title), *(f"  {line}" for line in lines)])


def as_csv(table: Table, separator: str = ",") -> str:
    """An estimate takes three columns, so that a spreadsheet gets numbers."""
    widths = [max(1, *(len(row[n].numbers) for row in table.rows)) for n in range(len(table.header))]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    header = [
        name + end
        for name, width in zip(table.header, widths, strict=True)
        for end in ("", " low", " high")[:width]
    ]
    about = {name: value for name, value in table.about.items() if name not in header}
    writer.writerow(map(csv_cell, [*header, *about]))
    for row in table.rows:
        values = [value for cell, width in zip(row, widths, strict=True) for value in _values(cell, width)]
        writer.writerow(map(csv_cell, [*values, *about.values()]))
    return text.getvalue()


def _values(cell: Cell, width: int) -> Iterator[object]:
    values = cell.numbers or [str(cell)]
    yield from values
    yield from [None] * (width - len(values))


def as_latex(table: Table) -> str:
    """A float for each page of rows. A wide one spans both columns, and shrinks if it must."""
    width = sum(max(len(str(row[n])) for row in table.rows) for n in range(len(table.header)))
    environment = "table" if width <= _LATEX_COLUMN else "table*"
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric_columns)
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    about = " ".join(f"{name}: {value}." for name, value in table.about.items())
    for start in range(0, len(table.rows), _LATEX_ROWS):
        caption = latex_text(f"{'Continued.' if start else table.caption} {about}".strip())
        lines += [
            rf"\begin{{{environment}}}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{latex_text(table.title)}. {caption}}}"
            + ("" if start else rf"\label{{tab:{table.name}}}"),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(map(latex_text, table.header)) + r" \\",
            r"\midrule",
            *(" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows[start : start + _LATEX_ROWS]),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\end{{{environment}}}",
        ]
    if any(_UNICODE_ENGINE in line for line in lines):
        lines.insert(
            1, f"% {NEEDS_XELATEX}, and a font that has its letters. pdfLaTeX shows them as [U+...]."
        )
    return "\n".join(lines) + "\n"


def _latex_cell(cell: Cell) -> str:
    text = latex_text(cell.text)
    return rf"{text} {{\scriptsize({latex_text(cell.detail)})}}" if cell.detail else text


@lru_cache(maxsize=4096)
def latex_text(text: str) -> str:
    return "".join(map(_latex_character, printable(text)))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # pdfLaTeX stops at a letter that its fonts lack, so only XeLaTeX and LuaLaTeX are given the letter.
    return rf"{_UNICODE_ENGINE} {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"
