"""Every place where something is added to the core. The core looks entries up here, and imports none of them.

They are offered in the `__init__.py` of `families`, `addons` and `legacy`.
"""

from typing import TYPE_CHECKING, Any

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.measuring.report.method import Baselines, ReportMethod
    from benchfck.measuring.run.policies.ladders import PolicyRules
    from benchfck.tasks.answers.family import Family
    from benchfck.tasks.answers.scoring import ParserRules
    from benchfck.tasks.generate.asker import Asker
    from benchfck.tasks.generate.hooks import BuildHook
    from benchfck.tasks.suite.kinds import SuiteKind

# By a family's name: how its replies are read and judged.
FAMILIES: Registry[str, "Family[Any]"] = Registry()
# By a family's name, if it asks about programs: how its questions and keys are made.
ASKERS: Registry[str, "Asker"] = Registry()
# By a setting of a suite, such as `twins.tiers`: what the build also does when that is set.
BUILD_HOOKS: Registry[str, "BuildHook"] = Registry()
# By the `kind` in a suite's manifest.
SUITE_KINDS: Registry[str, "SuiteKind"] = Registry()

# By the version that a stored file names: the rules of earlier releases.
EARLIER_PARSERS: Registry[int, "ParserRules"] = Registry()
EARLIER_POLICIES: Registry[int, "PolicyRules"] = Registry()
EARLIER_METHODS: Registry[int, "ReportMethod"] = Registry()
EARLIER_BASELINES: Registry[int, "type[Baselines]"] = Registry()
# A function that gives the fields in which a run's summary differed from today's.
EARLIER_SUMMARIES: Registry[int, Any] = Registry()
