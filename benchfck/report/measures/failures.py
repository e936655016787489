"""Where replies go wrong, and how."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from benchfck.families.output.answer import OutputKey
from benchfck.families.reading.scoring import PARSERS, Parser
from benchfck.report.records import FirstFailures, StillRight, Where, WrongShare
from benchfck.report.rows import Numbers, Rows, numbered
from benchfck.run.store.records import Diagnosis
from benchfck.suite.records import STEPS, rung_of


def still_right(rows: Rows) -> list[StillRight]:
    """A reply counts once in each doubling of work in which its program prints, by the last number there.

    So a short task says nothing about work that it never reaches, and a slip is never given a place
    more exact than the two numbers that it lies between. A reply with no answer is left out.
    """
    if not rows.difficulty["work"].any():
        return []
    keys = rows.run.suite.keys()
    work_at = {key.task_id: key.work_at for key in keys if isinstance(key, OutputKey) and key.work_at}
    found = []
    for parser in PARSERS:
        for where, at in rows.answered_conditions():
            printing = Counter(
                work_from
                for row in at.tolist()
                for work_from in set(map(rung_of, work_at.get(rows.tasks[row].task_id, ())))
            )
            for work_from, marks in sorted(_marks(rows, parser, at, work_at).items()):
                marked, work, right = np.transpose(marks)
                found.append(
                    StillRight(
                        parser=parser,
                        where=where,
                        work_from=work_from,
                        mean_work=float(2 ** np.log2(work).mean()),
                        items=rows.item_count(marked),
                        responses=len(marked),
                        share=rows.share(marked, right),
                        left_out=printing[work_from] - len(marked),
                    )
                )
    return found


def _marks(
    rows: Rows, parser: Parser, at: Numbers, work_at: Mapping[str, list[int]]
) -> dict[int, list[tuple[int, int, bool]]]:
    """For each doubling of work: each row, its work at the number printed, and whether it is right so far."""
    marks = defaultdict(list)
    for row, correct in zip(at.tolist(), rows.correct(parser, at), strict=True):
        printed, wrong = work_at.get(rows.tasks[row].task_id, []), rows.wrong[parser].get(row)
        prefix = len(printed) if correct else wrong.details.get("right_prefix") if wrong else None
        if prefix is not None:
            latest = {rung_of(work): (row, work, place < prefix) for place, work in enumerate(printed)}
            for work_from, mark in latest.items():
                marks[work_from].append(mark)
    return marks


def mistakes(rows: Rows) -> list[WrongShare]:
    """An answer that strict_exact reads, permissive_extract reads alike, so its kind is the same for both."""
    names, codes = rows.mistake.values, rows.mistake.codes
    found: list[WrongShare] = []
    for parser in PARSERS if rows.method > 2 else PARSERS[1:]:
        labels = {row: {str(names[codes[row]])} for row in rows.wrong[parser] if codes[row] >= 0}
        found += shares_by_label(rows, parser, labels)
    return found


def wrong_fields(rows: Rows) -> list[WrongShare]:
    found: list[WrongShare] = []
    for parser in PARSERS:
        named = {row: score.details.get("wrong_fields") for row, score in rows.wrong[parser].items()}
        labels = {row: _fields(names) for row, names in named.items() if names}
        found += shares_by_label(rows, parser, labels)
    return found


def _fields(names: Iterable[str] | None) -> set[str]:
    """`cells[3]` and `cells[5]` are both `cells`."""
    return {name.partition("[")[0] for name in names or ()}


def shares_by_label(rows: Rows, parser: Parser, labels: Mapping[int, set[str]]) -> Iterator[WrongShare]:
    """In each condition, among the rows that have any label."""
    for where, asked in rows.conditions():
        at = np.array([row for row in asked.tolist() if row in labels], np.intp)
        for label in sorted({label for row in at for label in labels[row]}):
            has_it = np.array([label in labels[row] for row in at])
            yield WrongShare(
                parser=parser,
                where=where,
                label=label,
                items=rows.item_count(at),
                responses=len(at),
                count=int(has_it.sum()),
                share=rows.share(at, has_it),
            )


def first_failures(rows: Rows) -> list[FirstFailures]:
    """An adaptive run skips most of a program's probes, so its first failures say nothing."""
    if rows.adaptive:
        return []
    family = {task.task_id: task.family for task in rows.tasks}
    failures = defaultdict(list)
    for failure in rows.run.diagnoses():
        failures[failure.parser, family.get(failure.task_id), failure.encoding].append(failure)
    return [
        _first_failures(
            rows, parser, where, at, failures[parser, str(where["family"]), str(where["encoding"])]
        )
        for parser in PARSERS
        for where, at in rows.answered_cells("family", "encoding")
        if rows.difficulty[STEPS][at].any()
    ]


def _first_failures(
    rows: Rows, parser: Parser, where: Where, at: Numbers, failures: list[Diagnosis]
) -> FirstFailures:
    steps = [failure.step for failure in failures]
    return FirstFailures(
        parser=parser,
        where=where,
        items=rows.item_count(at),
        ladders=int(numbered(rows.item[at], rows.factors["template"].codes[at], rows.repeat[at]).max()) + 1,
        failed=len(failures),
        at_first_probe=sum(failure.last_correct_step is None for failure in failures),
        steps=np.percentile(steps, [25, 50, 75], method="inverted_cdf").tolist() if steps else [],
        outcomes=_counted(failure.outcome for failure in failures),
        wrong_fields=_counted(name for failure in failures for name in _fields(failure.wrong_fields)),
    )


def _counted(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items()))
