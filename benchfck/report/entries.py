"""What tells the runs of one report apart: a label, the settings that were varied, and a step."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchfck.report.records import RunReport


@dataclass(kw_only=True)
class Entry:
    label: str
    varied: dict[str, Any] = field(default_factory=dict)
    step: int | float | None = None


def spelt(value: object) -> str:
    """A setting's value, for a name or a table's cell."""
    if isinstance(value, list):
        return " ".join(map(spelt, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def entries_of(runs: Sequence[RunReport]) -> list[Entry]:
    """For runs that no study describes. A setting is varied if it differs between runs of one model."""
    values: dict[tuple[str, str], set[str]] = {}
    names = sorted({name for run in runs for name in run.identity.settings})
    for run in runs:
        for name in names:
            values.setdefault((run.identity.model, name), set()).add(spelt(run.identity.settings.get(name)))
    varied = {name for (_, name), seen in values.items() if len(seen) > 1}
    entries = [
        Entry(
            label=run.identity.model, varied={k: v for k, v in run.identity.settings.items() if k in varied}
        )
        for run in runs
    ]
    if len(set(names_of(entries))) < len(entries):
        return [Entry(label=run.name) for run in runs]
    return entries


def labels_of(entries: Sequence[Entry]) -> list[str]:
    """Checkpoints may share a label, and are then told apart by their steps."""
    steps = Counter(label for label, _ in {(entry.label, entry.step) for entry in entries})
    return [
        f"{entry.label}, step {entry.step}"
        if steps[entry.label] > 1 and entry.step is not None
        else entry.label
        for entry in entries
    ]


def names_of(entries: Sequence[Entry]) -> list[str]:
    return [
        ", ".join([label, *(f"{name}={spelt(value)}" for name, value in entry.varied.items())])
        for label, entry in zip(labels_of(entries), entries, strict=True)
    ]
