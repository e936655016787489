"""A suite small enough for its keys to be worked out without the machine, and ways to read a run."""

import json
from pathlib import Path

from benchfck.base.specs import load_document
from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import Edit, Item
from benchfck.tasks.suite.suite_writer import staged_suite
from benchfck.tasks.suite.templates import load_template

TASKS = 20
ITEMS = {"item-add": ("+", 254), "item-sub": ("-", 9)}


def build_small(folder: Path, name="small") -> FrozenSuite:
    """Each item reads a byte, moves it by 1 three times, and prints it. Its edit reverses the direction."""
    templates = {
        f: load_template(load_document(f"{f.lower()}-plain", "template")) for f in ("T1", "T2", "T3")
    }
    with staged_suite(folder, {"name": name}) as writer:
        for tier, (item_id, (op, value)) in enumerate(ITEMS.items()):
            sign, other = (1, "-") if op == "+" else (-1, "+")
            program, edited = f",{op * 3}.", [(value - 3 * sign) % 256]
            questions = [
                ("T1", n, {"step": n + 1, "cells": 2}, {"pointer": 0, "cells": [(value + sign * n) % 256, 0]})
                for n in range(3)
            ]
            edit = {"offset": 1, "old": op * 3, "new": other * 3, "before": ",", "after": "."}
            questions += [("T2", 0, {"input_count": 1, "token_cap": 21}, None)]
            questions += [("T3", 0, {"edit": edit}, {"output": edited})]
            tasks = []
            for encoding in ("E0", "E1"):
                for family, question, variables, answer in questions:
                    task = templates[family].task(
                        variables | {"program": program, "input": [value], "legend": f"({encoding})"},
                        task_id=f"{item_id}:{family}.{question}:{encoding}",
                        item_id=item_id,
                        encoding=encoding,
                        question=question,
                        tier=tier,
                        step=variables.get("step", 0),
                    )
                    own = {"answer": json.dumps(answer)}
                    if family == "T2":
                        own["answer"] = f"def solve(inputs):\n    return [(inputs[0] {op} 3) % 256]"
                        own |= {
                            "table": bytes((x + 3 * sign) % 256 for x in range(256)).hex(),
                            "token_cap": 21,
                        }
                    key = new_key(task_id=task.task_id, family=family, **own)
                    tasks.append((task, key))
            item = Item(
                item_id=item_id,
                constructor="by-hand",
                tier=tier,
                input=[value],
                programs={"E0": program, "E1": program},
                brainfuck=program,
                output=[(value + 3 * sign) % 256],
                edits=[Edit(offset=1, old=op * 3, new=other * 3, band="early", output=edited)],
            )
            writer.add(item, tasks)
        writer.finish("programs", name, list(templates.values()), {})
    return FrozenSuite(folder)


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line]


def write_lines(path: Path, rows) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def outcomes(run: Path, parser="permissive_extract") -> dict[str, str]:
    return {s["task_id"]: s["outcome"] for s in lines(run / "scores.jsonl") if s["parser"] == parser}


def summary(run: Path) -> dict:
    return json.loads((run / "summary.json").read_bytes())
