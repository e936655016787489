"""The rules of earlier releases. Each is loaded when a stored file names its version."""

from functools import partial
from typing import Any

from benchfck import registries
from benchfck.addons.questions import OLD_READERS


def _question_reader(version: int) -> Any:
    from benchfck.legacy.question_readers import READERS

    return READERS[version]


def _parsers(version: int) -> Any:
    from benchfck.legacy.runs.parsers import RULES

    return RULES[version]


def _report_method(version: int) -> Any:
    from benchfck.legacy.reports.methods import Method1, Method2, Method3

    return (Method1, Method2, Method3)[version - 1]()


for _version in (1, 2, 3):
    OLD_READERS.offer(_version)(partial(_question_reader, _version))
    registries.EARLIER_PARSERS.offer(_version)(partial(_parsers, _version))
    registries.EARLIER_METHODS.offer(_version)(partial(_report_method, _version))


@registries.EARLIER_SUMMARIES.offer(1, 2, 3)
def _summary() -> Any:
    from benchfck.legacy.runs.summaries import earlier_fields

    return earlier_fields


@registries.EARLIER_POLICIES.offer(1)
def _first_policy() -> Any:
    """It pooled the templates, and expected only a plain fall."""
    from benchfck.measuring.run.policies.ladders import PolicyRules
    from benchfck.measuring.statistics.placement import Shapes

    return PolicyRules(version=1, ladder_of=lambda task: (task.family, task.encoding), shapes=(Shapes(),))


@registries.EARLIER_BASELINES.offer(1)
def _baselines() -> Any:
    from benchfck.legacy.reports.baselines import BaselinesFromKeys

    return BaselinesFromKeys
