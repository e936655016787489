"""A report as text: its headline, and on request its tables."""

from collections.abc import Iterator

from benchfck.base.columns import columns
from benchfck.families.reading.scoring import Parser
from benchfck.report import wording
from benchfck.report.figures.comparisons import difference_cell, ratio_cell
from benchfck.report.figures.exhibits import RunView, share_cell
from benchfck.report.figures.horizons import ceiling_cell, horizon_cell
from benchfck.report.figures.outline import outline
from benchfck.report.figures.tables import Table, as_text
from benchfck.report.findings import findings
from benchfck.report.records import Report
from benchfck.report.wording import ASCII, printable

_MOST_COMPARISONS = 8


def headline(report: Report, parser: Parser = "permissive_extract") -> str:
    """A few lines for each run: its horizons, its accuracy where it has none, and what to beware of."""
    views = [RunView(number, run, parser) for number, run in enumerate(report.runs)]
    blocks = [*map(_run, views), _between_runs(report, views[0])]
    return "\n\n".join(filter(None, ("\n".join(map(printable, lines)) for lines in blocks))).translate(ASCII)


def all_tables(report: Report, parser: Parser = "permissive_extract") -> str:
    tables = [exhibit for exhibit in outline(report, parser).exhibits() if isinstance(exhibit, Table)]
    several = len(report.runs) > 1
    return "\n\n".join((f"[{t.name}] " if several else "") + as_text(t) for t in tables).translate(ASCII)


def _run(view: RunView) -> Iterator[str]:
    run, identity = view.run, view.run.identity
    yield f"{run.name} on {identity.suite_name} ({identity.suite_id[:12]}): {wording.run_line(run)}"
    horizons = view.own(run.horizons)
    rows = [
        [
            wording.condition(horizon.where).replace(" · ", " in ", 1).replace(" · ", " under "),
            f"50% horizon, in {horizon.unit}: {horizon_cell(horizon, horizon.crossings[0])}",
            f"ceiling {ceiling}" if (ceiling := str(ceiling_cell(horizon))) else "",
            f"{wording.amount(rate)} work per 1,000 output tokens"
            if (rate := horizon.work_per_1k_tokens)
            else "",
        ]
        for horizon in horizons
    ]
    fitted = {h.where["family"] for h in horizons if h.crossings[0].status != "too_few_probes"}
    for cell in view.by("family"):
        if cell.accuracy and cell.where["family"] not in fitted:
            blind = "" if cell.baseline is None else f"blind {wording.percent(cell.baseline)}"
            rows.append([wording.condition(cell.where), f"accuracy: {share_cell(cell.accuracy)}", blind, ""])
    yield from (f"  {line}" for line in columns(rows))
    yield from findings(run, view.parser)
    yield from wording.limits(run, view.parser)
    yield from wording.cautions(run)


def _between_runs(report: Report, view: RunView) -> Iterator[str]:
    rows = [
        [f"{r.second} against {r.first}", wording.short_condition(r.where), f"horizon {ratio_cell(r)}"]
        for r in view.own(report.horizon_ratios)
    ] + [
        [
            f"{c.second} against {c.first}",
            wording.short_condition(c.where),
            f"accuracy {difference_cell(c)} points, Holm p {wording.p_value(c.p_holm)}",
        ]
        for c in view.own(report.contrasts)
    ]
    if len(rows) > _MOST_COMPARISONS:
        yield f"The runs are compared in {len(rows):,} rows; --tables prints them."
    else:
        yield from columns(rows)
    yield from wording.unpaired(report.unpaired)
