"""What a report of several runs leads with: the cautions, and the answer as text."""

from collections.abc import Sequence

from benchfck.report import wording
from benchfck.report.figures.outline import Outline
from benchfck.report.figures.tables import Table, as_text
from benchfck.report.records import Report, RunReport

_RUNS_NAMED, _CAUTIONS_SHOWN = 3, 8


def cautions(runs: Sequence[RunReport]) -> list[tuple[str, str]]:
    """Which runs each is about, and its words. That a run is a control, or has few items, comes first."""
    found = sorted(
        wording.shared_cautions(runs).items(),
        key=lambda each: ("control" not in each[0], " item" not in each[0], -len(each[1])),
    )
    return [(_who(names, len(runs)), caution) for caution, names in found]


def _who(names: Sequence[str], runs: int) -> str:
    if len(names) == runs:
        return "Every run" if runs > 1 else ""
    more = f" and {len(names) - _RUNS_NAMED:,} more" if len(names) > _RUNS_NAMED else ""
    return "; ".join(names[:_RUNS_NAMED]) + more


def top_as_text(report: Report, outline: Outline, *, with_cautions: bool = True) -> str:
    lines = []
    for sections in outline.suites.values():
        leading = [section for section in sections if section.leading]
        tables = [each for section in leading for each in section.exhibits if isinstance(each, Table)]
        lines += [f"{as_text(table)}\n{table.caption}" for table in tables[-1:]]
        lines += [wording.printable(finding) for section in leading for finding in section.findings]
    found = cautions(report.runs) if with_cautions else []
    lines += [wording.printable(f"{who}: {text}" if who else text) for who, text in found[:_CAUTIONS_SHOWN]]
    if len(found) > _CAUTIONS_SHOWN:
        lines.append(f"The page has {wording.counted(len(found) - _CAUTIONS_SHOWN, 'more caution')}.")
    return "\n".join(lines).translate(wording.ASCII)
