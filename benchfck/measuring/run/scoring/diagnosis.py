"""Where on an item's ladder of T1 probes a model first goes wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from benchfck.measuring.run.store.run_records import Diagnosis, ScoreRow
from benchfck.measuring.run.store.stored_run import Scored
from benchfck.tasks.suite.suite_records import IndexEntry


def earliest_failures(rows: Iterable[Scored]) -> Iterator[Diagnosis]:
    """One record for each ladder, under each parser, that has a failure. `rows` are one item's responses."""
    ladders: dict[object, list[tuple[IndexEntry, ScoreRow]]] = defaultdict(list)
    for task, *scores in rows:
        if task.step:
            for score in scores:
                ladders[task.encoding, task.template_id, score.repeat, score.parser].append((task, score))
    for ladder in ladders.values():
        last_correct = None
        for task, score in sorted(ladder, key=lambda probe: probe[0].step):
            if not score.correct:
                yield Diagnosis(
                    item_id=task.item_id,
                    encoding=task.encoding,
                    template_id=task.template_id,
                    repeat=score.repeat,
                    parser=score.parser,
                    task_id=task.task_id,
                    step=task.step,
                    outcome=score.outcome,
                    wrong_fields=score.details.get("wrong_fields"),
                    last_correct_step=last_correct,
                )
                break
            last_correct = task.step
