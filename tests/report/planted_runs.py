"""A made-up program suite, and runs whose replies a test decides."""

import csv
import json
from dataclasses import asdict
from pathlib import Path

from benchfck.base.hashing import json_document
from benchfck.measuring.page import report_writer
from benchfck.measuring.report.contents import contents_of
from benchfck.measuring.report.opening import open_runs
from benchfck.measuring.report.run_labels import labels_of, names_of
from benchfck.measuring.report.scored_rows import RunRows
from benchfck.measuring.report.summary import compare, summarize
from benchfck.measuring.report.terminal import headline
from benchfck.measuring.report.views import RunView
from benchfck.measuring.run.exchange.importing import imported
from benchfck.measuring.run.scoring.scores import score_run
from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.families.function.answer import function_answer
from benchfck.tasks.families.state.answer import state_answer
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Item
from benchfck.tasks.suite.suite_writer import staged_suite
from benchfck.tasks.suite.templates import Template

STRICT, PERMISSIVE = "strict_exact", "permissive_extract"
LADDER = [2**n for n in range(2, 12)]
# The names mislead on purpose: contrasts must follow from the properties.
ENCODINGS = [
    {"name": "E1", "level": "explicit", "shuffle": False, "carrier": "run_length"},
    {"name": "plain", "level": "tape", "shuffle": False, "carrier": "run_length"},
    {"name": "E2", "level": "tape", "shuffle": True, "carrier": "run_length"},
]
TEMPLATES = [
    Template(id=name, family=family, text=name + " asks about\n{{ program }}")
    for name, family in (("state", "T1"), ("function", "T2"), ("edit", "T3"), ("edit-brief", "T3"))
]
WRONG = {
    "T1": state_answer(9, []),
    "T2": function_answer("0"),
    "T3": output_answer([]),
    "T4": output_answer([999]),
}


def planted_suite(folder: Path, items: int, constructors=("sum", "product")) -> FrozenSuite:
    with staged_suite(folder, {}) as writer:
        for number in range(items):
            constructor = constructors[number % len(constructors)]
            item = Item(item_id=f"i{number}", constructor=constructor, tier=number % 3, input=[], programs={})
            writer.add(item, _tasks(item, number))
        validation = {
            "encodings": ENCODINGS,
            "reference_encoding": "plain",
            "baselines": {"T1": {"most-common": 0.01, "initial-state": 0.04}, "T2": {"echo-input": 0.0}},
        }
        writer.finish("programs", "planted", TEMPLATES, {records.VALIDATION: json_document(validation)})
    return FrozenSuite(folder)


def _tasks(item, number):
    keys = {
        "T1": {"answer": state_answer(1, [7001, number])},
        "T2": {"answer": function_answer("inputs[0] ^ 77"), "table": bytes(x ^ 77 for x in range(256)).hex()},
        "T3": {"answer": output_answer([7003, number])},
    }
    for template in TEMPLATES:
        family = template.family
        conditions = [(e["name"], "") for e in ENCODINGS] + [("plain", "E1")] * (family == "T2")
        for encoding, twin in conditions:
            for question, step in enumerate({"T1": LADDER, "T2": [0], "T3": [0, 0]}[family]):
                task_id = f"{item.item_id}:{template.id}:{encoding}{twin}:{question}"
                task = template.task(
                    {"program": f"program {number}" + " x" * 30 * ("E1" in (encoding, twin))},
                    task_id=task_id,
                    item_id=item.item_id,
                    encoding=encoding,
                    question=question,
                    constructor=item.constructor,
                    tier=item.tier,
                    step=step,
                    twin=twin,
                )
                yield task, new_key(task_id=task_id, family=family, **keys[family])


def planted_run(suite: FrozenSuite, folder: Path, reply, repeats=1, model=None) -> Path:
    """`reply(task, key, repeat)` gives True or False for a right or wrong answer, a text, a whole
    record, or None for no response."""
    lines = []
    for task, key in zip(suite.tasks(), suite.keys(), strict=True):
        for repeat in range(repeats):
            said = reply(task, key, repeat)
            if said is not None:
                if not isinstance(said, str | dict):
                    said = key.answer if said else WRONG[task.family]
                record = said if isinstance(said, dict) else {"response": said}
                lines.append(json.dumps({"task_id": task.task_id, "repeat": repeat} | record))
    replies = folder.with_suffix(".jsonl")
    replies.parent.mkdir(exist_ok=True)
    replies.write_text("\n".join(lines))
    with imported(suite, replies, folder, model) as writer:
        score_run(writer)
    return folder


def write_report(folders, page=None, suites=(), **options):
    return report_writer.write_report(open_runs(folders, suites), page, **options)


def contents_for(*folders: Path, labels=None):
    """What a report says, without the time that its page takes."""
    runs = open_runs(folders)
    labels, rows = labels or labels_of(runs), [RunRows(run) for run in runs]
    report = compare(names_of(labels), rows, [summarize(run) for run in rows])
    return contents_of(
        report, [RunView(*run, PERMISSIVE) for run in zip(report.runs, rows, labels, strict=True)]
    )


def headline_of(*folders: Path, labels=None) -> str:
    return headline(contents_for(*folders, labels=labels))


def table_in(contents, name) -> list[dict]:
    [table] = [table for table in contents.tables if table.name == name]
    return list(csv.DictReader(table.saved("csv").decode().splitlines()))


def always_right(task, key, repeat):
    return key.answer


def report_of(*folders: Path, explain=None):
    """The numbers of a report, without the time that its page takes."""
    runs = open_runs(folders)
    rows = [RunRows(run, explain) for run in runs]
    return compare(names_of(labels_of(runs)), rows, [summarize(run) for run in rows])


def summary_of(run: Path, explain=None) -> dict:
    """The run's numbers, as a reader of the file gets them."""
    return json.loads(json_document(asdict(report_of(run, explain=explain))))["runs"][0]


def one(rows, parser=PERMISSIVE, where=None, **fields):
    [row] = [
        row
        for row in rows
        if row.get("parser", parser) == parser
        and where in (None, row["where"])
        and fields.items() <= row.items()
    ]
    return row
