"""A report as one tidy table: a row for each number."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from benchfck.measuring.report.method import NEWEST_METHOD, ReportMethod
from benchfck.measuring.report.report_records import Contrast, Horizon, HorizonRatio, Report, RunReport
from benchfck.measuring.report.wording import printable
from benchfck.measuring.statistics.intervals import IntervalEstimate

_FORMULA_STARTS = ("=", "+", "-", "@")

CsvRow = dict[str, Any]


def tidy_csv(report: Report, method: ReportMethod = NEWEST_METHOD) -> bytes:
    suites = {run.name: run.identity.suite_id for run in report.runs}
    rows = [
        {"run": run.name, "suite_id": suites[run.name]} | row for run in report.runs for row in _rows_of(run)
    ]
    rows += [{"suite_id": suites[c.first]} | row for c in report.contrasts for row in _contrast(c)]
    rows += [{"suite_id": suites[r.first]} | _ratio(r) for r in report.horizon_ratios]
    return csv_of([{"format_version": report.format_version} | row for row in rows], method.csv_columns)


def csv_of(rows: Sequence[CsvRow], columns: Sequence[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_csv_cell, columns))
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue().encode()


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return int(value) if value.is_integer() else f"{value:.6g}"
    if isinstance(value, str):
        # A spreadsheet would run such a cell as a formula.
        return ("'" if value.lstrip().startswith(_FORMULA_STARTS) else "") + printable(value)
    return value


def _measures(about: CsvRow, **measures: IntervalEstimate | float | None) -> Iterator[CsvRow]:
    for measure, value in measures.items():
        numbers = asdict(value) if isinstance(value, IntervalEstimate) else {"value": value}
        yield about | {"measure": measure} | numbers


def _estimate(measure: str, value: float | None, low: float | None, high: float | None) -> CsvRow:
    return {"measure": measure, "value": value, "low": low, "high": high}


def _about(table: str, record: Any, n: int | None, **more: object) -> CsvRow:
    optional = {name: getattr(record, name, None) for name in ("parser", "items")}
    # The column `kind` says what kind of row it is.
    where = {"program_kind" if name == "kind" else name: value for name, value in record.where.items()}
    return {"table": table, **where, **optional, "n": n, **more}


def _contrast(c: Contrast) -> Iterator[CsvRow]:
    note = "confounded by length" if c.kind == "raw" else ""
    return _measures(
        _about("contrast", c, c.pairs, kind=c.kind, first=c.first, second=c.second, note=note),
        difference=c.difference,
        first_accuracy=c.first_accuracy,
        second_accuracy=c.second_accuracy,
        token_ratio=c.token_ratio,
        p=c.p,
        p_holm=c.p_holm,
    )


def _horizon(h: Horizon) -> Iterator[CsvRow]:
    about = _about("horizon", h, h.responses, unit=h.unit)
    flags = "".join(f"; limited by {limit.cause}" for limit in h.limits)
    doubts = {"the points contradict the fit": h.misfit, "falls twice": h.two_falls, "above a dip": h.dip}
    doubts["the mix is not whole"] = h.partial_mix
    flags += "".join(f"; {doubt}" for doubt, holds in doubts.items() if holds)
    for at in h.crossings:
        measure = f"steps_at_{at.level * 100:.0f}"
        yield about | _estimate(measure, at.steps, at.low, at.high) | {"note": at.status + flags}
    if h.ceiling is not None:
        yield about | _estimate("ceiling", h.ceiling, h.ceiling_low, h.ceiling_high)
    if h.work_per_1k_tokens is not None:
        yield from _measures(about, work_per_1k_tokens=h.work_per_1k_tokens)
    for limit in h.limits:
        stopped = about | {"kind": limit.cause, "n": limit.of}
        yield from _measures(stopped, stopped_requests=limit.requests, limit=limit.setting)
    for measure, counts in (("ending", h.endings), ("witness", h.witnesses)):
        for label, count in counts.items():
            yield about | {"kind": measure, "label": label, "measure": "count", "value": count}
    for kind, parts in (("subset", h.subsets), ("algorithms", h.kinds)):
        for part in parts:
            own = about | {"kind": kind, "label": part.label, "items": part.items, "n": part.responses}
            at = part.crossing
            yield own | _estimate("part_at_50", at.steps, at.low, at.high) | {"note": at.status}
            yield own | {"measure": "ratio"} | (asdict(part.ratio) if part.ratio else {})


def _ratio(r: HorizonRatio) -> CsvRow:
    notes = {"different suites": not r.same_suite, "limited": r.limited}
    about = _about("horizon_ratio", r, None, kind=r.kind, first=r.first, second=r.second, unit=r.unit)
    note = "; ".join(text for text, holds in notes.items() if holds)
    return about | {"measure": "ratio", "note": note} | (asdict(r.ratio) if r.ratio else {})


def _failures(run: RunReport) -> Iterator[CsvRow]:
    for s in run.still_right:
        about = _about("still_right", s, s.responses, work=s.work_from)
        yield from _measures(about, still_right=s.share, mean_work=s.mean_work)
        if s.left_out:
            yield from _measures(about, left_out=s.left_out)
    for slips in run.slips:
        about = _about("slips", slips, slips.responses)
        yield about | _estimate("work_between", slips.work_between, slips.low, slips.high)
        yield from _measures(about, slips=slips.slips, work_seen=slips.work_seen)
    for table, shares in (
        ("cause", run.causes),
        ("mistake", run.mistakes),
        ("wrong_field", run.wrong_fields),
    ):
        for w in shares:
            yield from _measures(_about(table, w, w.responses, label=w.label), share=w.share, count=w.count)
    for f in run.first_failures:
        about = _about("first_failure", f, f.ladders)
        quartiles = dict(zip(("step_p25", "step_median", "step_p75"), f.steps, strict=False))
        yield from _measures(about, failed=f.failed, at_first_probe=f.at_first_probe, **quartiles)
        for kind, counts in (("outcome", f.outcomes), ("wrong_field", f.wrong_fields)):
            for label, count in counts.items():
                yield from _measures(about | {"kind": kind, "label": label}, count=count)


def _rows_of(run: RunReport) -> Iterator[CsvRow]:
    for a in run.accuracy:
        about = _about("accuracy", a, a.responses)
        if a.accuracy or not run.identity.adaptive:
            yield from _measures(about, accuracy=a.accuracy, correct=a.correct)
        yield from _measures(about, expected=a.expected, coverage=a.coverage)
        yield from _measures(about, unparsed=a.unparsed, truncated=a.truncated)
        yield from _measures(about | {"note": a.baseline_name}, baseline=a.baseline)
        if a.mean_step is not None:
            yield from _measures(about, mean_step=a.mean_step)
    for h in run.horizons:
        yield from _horizon(h)
    yield from map(_ratio, run.horizon_ratios)
    for contrast in run.contrasts:
        yield from _contrast(contrast)
    for cost in run.cost:
        for name, amount in cost.amounts.items():
            numbers = {f"{name}_{k}": v for k, v in asdict(amount).items() if k != "responses"}
            yield from _measures(_about("cost", cost, amount.responses), **numbers)
    for g in run.agreement:
        yield from _measures(
            _about("agreement", g, g.sets, kind=g.across),
            same_answer=g.same_answer,
            same_verdict=g.same_verdict,
            all_correct=g.all_correct,
        )
    for c in run.chosen_labels:
        about = _about("chosen_label", c, c.responses, label=c.label)
        yield from _measures(about, chosen=c.chosen, keyed=c.keyed)
    for gap in run.parser_gaps:
        yield from _measures(_about("parser_gap", gap, gap.responses), gap=gap.gap)
    for rung in run.key_probabilities:
        about = _about("key_probability", rung, rung.responses)
        yield from _measures(about, probability=rung.probability, baseline=rung.baseline)
    yield from _failures(run)
    if run.identity.dollars is not None:
        yield {"table": "cost", "measure": "dollars", "value": run.identity.dollars}
