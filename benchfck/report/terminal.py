"""A report's main numbers as text."""

from collections.abc import Iterable, Iterator, Sequence

from benchfck.base.columns import columns
from benchfck.report import wording
from benchfck.report.records import Accuracy, Contrast, Report, RunReport
from benchfck.report.wording import percent, printable
from benchfck.statistics.intervals import Estimate

_PARSER = "permissive_extract"
_MOST_ROWS = 40
_ASCII_DASHES = str.maketrans("–−", "--")


def terminal_summary(report: Report) -> str:
    blocks = [block for run in report.runs for block in _run(run)]
    blocks.append(_contrasts("Run against run", report.contrasts))
    if len({run.identity.suite_id for run in report.runs}) > 1:
        blocks.append("Runs of different suites are neither pooled nor compared.")
    return "\n\n".join(filter(None, blocks)).translate(_ASCII_DASHES)


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = [[printable(cell) for cell in row] for row in rows]
    if not body:
        return ""
    lines = [f"  {line}" for line in columns([header, *body[:_MOST_ROWS]])]
    if len(body) > _MOST_ROWS:
        lines.append(f"  and {len(body) - _MOST_ROWS:,} more rows, in the files")
    return "\n".join([title, *lines])


def _share(share: Estimate | None) -> str:
    return f"{percent(share):>5} ({wording.interval(share)})" if share else wording.NOTHING


def _run(run: RunReport) -> Iterator[str]:
    identity = run.identity
    heading = (
        f"{run.name} on {identity.suite_name} ({identity.suite_id[:12]}): "
        f"{identity.responses:,} of {identity.expected:,} responses, "
        f"{wording.counted(identity.items, 'item')}"
    )
    yield "\n".join(map(printable, [heading, *wording.cautions(run)]))
    is_choice = identity.suite_kind == "questions"
    yield _accuracy("Accuracy, with 95% intervals", run.accuracy, "template" if is_choice else "encoding")
    yield _accuracy("Accuracy by the key's position", run.accuracy, "key_label")
    yield _table(
        f"T1 horizon, from a logistic fit, under {_PARSER}",
        ["", "falls to 50%", "falls to 80%"],
        (
            [str(h.where["encoding"]), *(wording.crossing(h, at) for at in h.crossings)]
            for h in run.horizons
            if h.parser == _PARSER
        ),
    )
    yield _table(
        f"Chosen labels, under {_PARSER}",
        ["", "chosen", "is the key"],
        (
            [c.label, _share(c.chosen), percent(c.keyed)]
            for c in run.chosen_labels
            if c.parser == _PARSER and "template" not in c.where
        ),
    )
    yield _contrasts("Paired contrasts", run.contrasts)
    yield _table(
        f"Agreement, under {_PARSER}",
        ["", "across", "same answer", "all correct"],
        (
            [wording.short_condition(a.where), a.across, _share(a.same_answer), _share(a.all_correct)]
            for a in run.agreement
            if a.parser == _PARSER and (is_choice or a.across == "repeats")
        ),
    )


def _accuracy(title: str, cells: Sequence[Accuracy], factor: str) -> str:
    wanted = [cell for cell in cells if list(cell.where) == ["family", factor]]
    strict = [cell for cell in wanted if cell.parser != _PARSER]
    return _table(
        title,
        ["", "replies", "strict", "permissive", "unparsed", "truncated", "blind"],
        (
            [
                wording.short_condition(cell.where),
                f"{cell.responses:,}" + (f"/{cell.expected:,}" if cell.coverage < 1 else ""),
                _share(exact.accuracy),
                _share(cell.accuracy),
                f"{percent(exact.unparsed)} / {percent(cell.unparsed)}",
                percent(cell.truncated),
                percent(cell.baseline),
            ]
            for exact, cell in zip(strict, wanted[len(strict) :], strict=True)
        ),
    )


def _contrasts(title: str, contrasts: Sequence[Contrast]) -> str:
    return _table(
        f"{title}, under {_PARSER}",
        ["", "points (95% interval)", "Holm p", ""],
        (
            [
                f"{wording.short_condition(c.where)} {c.second} vs {c.first}".lstrip(),
                "{} ({} to {})".format(
                    *map(wording.points, (c.difference.value, c.difference.low, c.difference.high))
                ),
                wording.p_value(c.p_holm),
                "" if c.kind == "run" else wording.KINDS[c.kind].lower(),
            ]
            for c in contrasts
            if c.parser == _PARSER
        ),
    )
