"""A made-up ladder of T4 tasks, whose programs print four numbers at even intervals."""

from itertools import product
from pathlib import Path

from benchfck.base.hashing import json_document
from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Item
from benchfck.tasks.suite.suite_writer import staged_suite
from benchfck.tasks.suite.templates import Template

RUNGS = [2**n for n in range(3, 14)]
PRINTED = [11, 22, 33, 44]
ENCODINGS = [
    {"name": "E0", "level": "tape", "shuffle": False},
    {"name": "python", "level": "source", "shuffle": False},
    {"name": "swapped", "level": "source", "shuffle": True},
]
TEMPLATE = Template(id="output", family="T4", text="{{ program }}")


def planted_ladder(
    folder: Path,
    programs=8,
    dial="work",
    name="ladder",
    rungs=RUNGS,
    encodings=None,
    templates=(TEMPLATE,),
    kinds=None,
    printed=lambda item: PRINTED,
    constructor=lambda rung, number: "grown",
) -> FrozenSuite:
    """`kinds` has one for each program of a rung."""
    encodings = [encoding for encoding in ENCODINGS if encoding["name"] in (encodings or [encoding["name"]])]
    with staged_suite(folder, {}) as writer:
        for tier, rung in enumerate(rungs, 1):
            for number in range(programs):
                item = Item(
                    item_id=f"i{tier}-{number}",
                    constructor=constructor(rung, number),
                    tier=tier,
                    input=[],
                    programs={},
                )
                dials = {
                    "work": 40,
                    "size": 9,
                    "memory": 3,
                    dial: rung if dial == "depth" else round(rung * (0.8 + 0.4 * number / programs)),
                    "kind": kinds and kinds[number],
                }
                writer.add(item, _tasks(item, dials, encodings, templates, printed(item)))
        validation = {
            "revision": 2,
            "encodings": encodings,
            "reference_encoding": "E0",
            "dials": [dial],
            "tiers": [{"tier": tier, dial: rung} for tier, rung in enumerate(rungs, 1)],
            "baselines": {"T4": {"most-common": 0.01}},
            "rung_baselines": [
                {
                    "family": "T4",
                    "unit": dial,
                    "rung": rung,
                    "questions": 2 * programs,
                    "baselines": {"most-common": 0, "once": 1 / rung},
                }
                for rung in rungs
            ],
        }
        writer.finish("programs", name, templates, {records.VALIDATION: json_document(validation)})
    return FrozenSuite(folder)


def _tasks(item, dials, encodings, templates, printed):
    work_at = [dials["work"] * part // 4 for part in range(1, 5)]
    for encoding, template in product(encodings, templates):
        for question in range(2):
            task_id = f"{item.item_id}:{encoding['name']}:{question}:{template.id}"
            task = template.task(
                {"program": task_id},
                task_id=task_id,
                item_id=item.item_id,
                encoding=encoding["name"],
                question=question,
                constructor=item.constructor,
                tier=item.tier,
                **dials,
            )
            yield (
                task,
                new_key(
                    task_id=task_id,
                    family="T4",
                    answer=output_answer(printed),
                    work_at=work_at,
                    **template.scoring,
                ),
            )


def slipping_at(work, key):
    """The reply of a model whose every number is wrong once it has done this much work."""
    return output_answer([n if at <= work else n + 1 for n, at in zip(PRINTED, key.work_at, strict=True)])
