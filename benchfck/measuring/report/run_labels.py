"""What tells the runs of one report apart: a label, the settings that were varied, and a step."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchfck.measuring.run.store.stored_run import StoredRun
from benchfck.measuring.run.usage import output_limit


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


def settings_of(run: StoredRun) -> dict[str, Any]:
    """All that may differ between two runs of one model. Every API's output limit has one name here."""
    info = run.info
    settings = {name: value for name, value in info.settings.items() if not output_limit({name: value})}
    settings |= {
        "max_tokens": output_limit(info.settings),
        "suite": run.suite.manifest.name,
        "encoding": info.selection.encodings,
        "template": info.selection.templates,
        "system": info.system,
        "no_prefill": info.no_prefill,
        "plain": info.plain,
    }
    return {name: value for name, value in settings.items() if value not in (None, [])}


def differing(runs: Sequence[StoredRun]) -> list[str]:
    """The names of the settings that are not the same in all these runs."""
    settings = [settings_of(run) for run in runs]
    names = dict.fromkeys(name for own in settings for name in own)
    return [name for name in names if len({spelt(own.get(name)) for own in settings}) > 1]


def labels_of(runs: Sequence[StoredRun]) -> list[RunLabel]:
    """For runs that come without labels. A setting is varied if it differs between runs of one model."""
    models = {run.info.model for run in runs}
    varied = {name for model in models for name in differing([r for r in runs if r.info.model == model])}
    labels = [
        RunLabel(label=run.info.model, varied={k: v for k, v in settings_of(run).items() if k in varied})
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
