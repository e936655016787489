"""A table as plain data, and as terminal text, CSV and LaTeX."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from benchfck.base.columns import columns
from benchfck.measuring.report.tidy import CsvRow, csv_of
from benchfck.measuring.report.views import Link
from benchfck.measuring.report.wording import printable, spelt_out

# Braces keep TeX from reading `[` or `*` as part of the line break before it, and from joining `--`.
_LATEX = (
    {c: "\\" + c for c in "#$%&_{}"}
    | {c: "{" + c + "}" for c in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"'": r"\textquotesingle{}", "-": "-{}", "’": "'", "“": "``", "”": "''", "…": r"\ldots{}"}
    | {"–": "--", "−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "†": r"\dag{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
_NEEDS_XELATEX = "Needs XeLaTeX or LuaLaTeX, and a font that has its letters. pdfLaTeX shows them as [U+...]."
_UNICODE_ENGINE = r"\ifdefined\Umathcode"
# What fits a page of a paper: the characters across one of two columns, and the rows down it.
_LATEX_COLUMN, _LATEX_ROWS = 60, 45
_MOST_UNFOLDED = 16


@dataclass(frozen=True)
class TableCell:
    text: str
    # In smaller type after the text, such as an interval.
    detail: str = ""
    # What a CSV holds in place of the text, by the suffix of its column: "", "_low" and so on.
    values: Mapping[str, object] = field(default_factory=dict)
    link: Link | None = None

    def __str__(self) -> str:
        return printable(f"{self.text} ({self.detail})" if self.detail else self.text)


# Each heading, to its cell. Plain text is the value of a factor: it says what the row is about.
TableRow = Mapping[str, TableCell | str | None]


class ReportTable:
    """A column with nothing in it is left out. So is a factor with one value, which only files repeat."""

    def __init__(self, name: str, title: str, caption: str, rows: Iterable[TableRow]) -> None:
        self.name, self.title, self.caption = name, title, caption
        self.shared: dict[str, str] = {}
        self.columns: dict[str, list[TableCell]] = {}
        rows = list(rows)
        self.length, self.is_folded = len(rows), len(rows) > _MOST_UNFOLDED
        for heading in dict.fromkeys(heading for row in rows for heading in row):
            cells = [row.get(heading) or TableCell("") for row in rows]
            if isinstance(cells[0], str) and cells.count(cells[0]) == len(cells):
                self.shared[heading] = cells[0]
            elif any(map(str, cells)):
                self.columns[heading] = [TableCell(c) if isinstance(c, str) else c for c in cells]

    def folded(self) -> Self:
        """Closed on the page until the reader opens it."""
        self.is_folded = True
        return self

    @property
    def rows(self) -> list[tuple[TableCell, ...]]:
        return list(zip(*self.columns.values(), strict=True))

    @property
    def numeric_columns(self) -> list[bool]:
        values = ([cell.values.get("", "") for cell in cells] for cells in self.columns.values())
        return [not all(isinstance(value, str) for value in column) for column in values]

    def as_text(self) -> str:
        lines = columns([list(map(printable, self.columns)), *self.rows])
        return "\n".join([printable(self.title), *(f"  {line}" for line in lines), f"  {self.caption}"])

    def saved(self, kind: str) -> bytes:
        return _as_csv(self) if kind == "csv" else _as_latex(self).encode()


def _as_csv(table: ReportTable) -> bytes:
    """A column for each variable, so that an estimate takes three."""
    found: dict[str, list[object]] = {}
    for heading, cells in table.columns.items():
        values = [cell.values or {"": cell.text} for cell in cells]
        for suffix in dict.fromkeys(suffix for each in values for suffix in each):
            found[heading.replace(" ", "_") + suffix] = [each.get(suffix) for each in values]
    rows: list[CsvRow] = [dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)]
    return csv_of([row | table.shared for row in rows], [*found, *table.shared])


def _as_latex(table: ReportTable) -> str:
    """A float for each page of rows. A wide one spans both columns, and shrinks if it must."""
    rows = [" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows]
    width = sum(max(len(str(cell)) for cell in cells) for cells in table.columns.values())
    environment = "table" if width <= _LATEX_COLUMN else "table*"
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric_columns)
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for start in range(0, len(rows), _LATEX_ROWS):
        caption = f"{table.title}. {'Continued.' if start else table.caption} {spelt_out(table.shared)}"
        lines += [
            rf"\begin{{{environment}}}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{_latex_text(caption)}}}" + ("" if start else rf"\label{{tab:{table.name}}}"),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(map(_latex_text, table.columns)) + r" \\",
            r"\midrule",
            *rows[start : start + _LATEX_ROWS],
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\end{{{environment}}}",
        ]
    if any(_UNICODE_ENGINE in line for line in lines):
        lines.insert(1, f"% {_NEEDS_XELATEX}")
    return "\n".join(lines) + "\n"


def _latex_cell(cell: TableCell) -> str:
    text = _latex_text(cell.text)
    return rf"{text} {{\scriptsize({_latex_text(cell.detail)})}}" if cell.detail else text


@lru_cache(maxsize=4096)
def _latex_text(text: str) -> str:
    return "".join(map(_latex_character, printable(text)))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # pdfLaTeX stops at a letter that its fonts lack, so only XeLaTeX and LuaLaTeX are given the letter.
    return rf"{_UNICODE_ENGINE} {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"
