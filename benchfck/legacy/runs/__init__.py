"""Earlier parsers, policies and summaries. Each is loaded when a stored file names its version."""

from functools import partial
from typing import Any

from benchfck.measuring.run.earlier_rules import EARLIER_POLICIES, EARLIER_SUMMARIES
from benchfck.tasks.answers.parser_versions import EARLIER_PARSERS


def _parsers(version: int) -> Any:
    from benchfck.legacy.runs.parsers import RULES

    return RULES[version]


@EARLIER_POLICIES.offer(1)
def _first_policy() -> Any:
    """It pooled the templates, and expected only a plain fall."""
    from benchfck.measuring.run.policies.ladders import PolicyRules
    from benchfck.measuring.statistics.placement import Shapes

    return PolicyRules(version=1, ladder_of=lambda task: (task.family, task.encoding), shapes=(Shapes(),))


def _summary() -> Any:
    from benchfck.legacy.runs.summaries import earlier_fields

    return earlier_fields


for _version in (1, 2, 3):
    EARLIER_PARSERS.offer(_version)(partial(_parsers, _version))
    EARLIER_SUMMARIES.offer(_version)(_summary)
