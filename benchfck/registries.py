"""Every place where something is added to the core. The core looks entries up here, and imports none of them.

They are offered in the `__init__.py` of `families`, `addons` and `legacy`.
"""

from typing import TYPE_CHECKING, Any

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.tasks.answers.family import Family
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
