"""Earlier parsers, policies and summaries. Each is loaded when a stored file names its version."""

from functools import partial
from typing import Any

from benchfck.families.reading.parser_versions import EARLIER_PARSERS
from benchfck.run.earlier_rules import EARLIER_POLICIES, EARLIER_SUMMARIES


def _parsers(version: int) -> Any:
    from benchfck.legacy.runs.parsers import RULES

    return RULES[version]


@EARLIER_POLICIES.offer(1)
def _first_policy() -> Any:
    from benchfck.legacy.runs.first_policy import RULES

    return RULES


def _summary() -> Any:
    from benchfck.legacy.runs.summaries import earlier_fields

    return earlier_fields


for _version in (1, 2):
    EARLIER_PARSERS.offer(_version)(partial(_parsers, _version))
    EARLIER_SUMMARIES.offer(_version)(_summary)
