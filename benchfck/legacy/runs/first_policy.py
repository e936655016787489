"""Version 1 of the adaptive policy. It pooled the templates, and expected only a plain fall."""

from benchfck.run.policies.ladders import PolicyRules
from benchfck.statistics.placement import Shapes

RULES = PolicyRules(version=1, ladder_of=lambda task: (task.family, task.encoding), shapes=(Shapes(),))
