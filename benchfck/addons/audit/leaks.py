"""Looking in a suite's public files for what should be private."""

import json
from collections.abc import Iterator

from benchfck.base.errors import require
from benchfck.tasks.answers.family_names import family_named
from benchfck.tasks.generate.suite_plan import MIN_SECRET_SEED, SuitePlan
from benchfck.tasks.suite import suite_records as records
from benchfck.tasks.suite.frozen_suite import FrozenSuite
from benchfck.tasks.suite.suite_records import FrozenTask, Item, Key
from benchfck.tasks.suite.templates import Template


def check_task(task: FrozenTask, key: Key, item: Item, template: Template, label: str) -> None:
    """Raises Mismatch. A template's own text is the same for every item, so it can give nothing away."""
    extra = sorted(task.variables.keys() - {*family_named(task.family).variables, "examples"})
    require(not extra, f"leak: it has the variable {', '.join(extra)}")
    require(task.constructor == label, "leak: its constructor is not shown by its public label")
    secrets = {
        "its answer": key.answer,
        **{f"the item's {n}": getattr(item.drawn, n) for n in ("seed", "reference")},
    }
    # Examples that are turns, or direct, are the same for every task. Some may share an answer with one.
    around_program = task.last_turn if template.examples_as == "turns" else task.prompt
    if template.direct and template.examples_as != "turns":
        for example in task.variables.get("examples", ()):
            around_program = around_program.replace(example["solution"], "", 1)
    around_program = around_program.replace(task.variables["program"], "")
    for name, secret in secrets.items():
        require(secret in template.text or secret not in around_program, f"leak: the prompt holds {name}")


def leaks_in_files(suite: FrozenSuite, plan: SuitePlan) -> Iterator[str]:
    secrets = {}
    if len(seed := str(plan.spec.seed)) >= MIN_SECRET_SEED:
        secrets[seed] = "the seed"
    for constructor in plan.constructors:
        if constructor.spec.ir:
            secrets[constructor.spec.ir.strip()] = f"the source of the constructor '{constructor.spec.name}'"
    as_json = {json.dumps(secret, ensure_ascii=False)[1:-1]: what for secret, what in secrets.items()}
    public_files = [records.MANIFEST, *(name for name in suite.manifest.files if name.startswith("public/"))]
    for name in public_files if secrets else ():
        spellings = as_json if ".json" in name else secrets
        with suite.path(name).open(encoding="utf-8", errors="replace", newline="\n") as file:
            for part in file if name.endswith(".jsonl") else [file.read()]:
                yield from (f"{name} holds {what}" for text, what in spellings.items() if text in part)
    if plan.spec.private:
        shown = suite.document(records.VALIDATION)["constructors"]
        if shown.keys() != {plan.label(constructor.spec.name) for constructor in plan.constructors}:
            yield f"{records.VALIDATION} names the constructors"
