"""What tells the runs of one report apart: a label, the settings that were varied, and a step."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchfck.measuring.run.store.stored_run import StoredRun


@dataclass(kw_only=True)
class RunLabel:
    label: str
    varied: dict[str, Any] = field(default_factory=dict)
    step: int | float | None = None


def spelt(value: object) -> str:
    """A setting's value, for a name or a table's cell."""
    if isinstance(value, list):
        return " ".join(map(spelt, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def labels_of(runs: Sequence[StoredRun]) -> list[RunLabel]:
    """For runs that come without labels. A setting is varied if it differs between runs of one model."""
    values = defaultdict(set)
    for name in {name for run in runs for name in run.info.settings}:
        for run in runs:
            values[run.info.model, name].add(spelt(run.info.settings.get(name)))
    varied = {name for (_, name), seen in values.items() if len(seen) > 1}
    labels = [
        RunLabel(label=run.info.model, varied={k: v for k, v in run.info.settings.items() if k in varied})
        for run in runs
    ]
    if len(set(names_of(labels))) == len(labels):
        return labels
    return [RunLabel(label=name) for name in _names_by_folder(runs)]


def _names_by_folder(runs: Sequence[StoredRun]) -> list[str]:
    """The model's name, with as much more as it takes to tell the runs apart."""
    models = Counter(run.info.model for run in runs)
    names = [
        run.info.model + (f" ({run.folder.resolve().name})" if models[run.info.model] > 1 else "")
        for run in runs
    ]
    if len(set(names)) == len(names):
        return names
    return [f"{number}: {name}" for number, name in enumerate(names, 1)]


def names_of(labels: Sequence[RunLabel]) -> list[str]:
    """Checkpoints may share a label, and are then told apart by their steps."""
    steps = Counter(label for label, _ in {(each.label, each.step) for each in labels})
    names = []
    for each in labels:
        step = [f"step {each.step}"] if steps[each.label] > 1 and each.step is not None else []
        settings = [f"{name}={spelt(value)}" for name, value in each.varied.items()]
        names.append(", ".join([each.label, *step, *settings]))
    return names
