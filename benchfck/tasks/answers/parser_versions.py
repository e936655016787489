"""The versions of the parsers. A suite is scored by the one that it froze."""

from typing import TYPE_CHECKING

from benchfck.base.registry import Registry

if TYPE_CHECKING:
    from benchfck.tasks.answers.scoring import ParserRules

# Raise it whenever any reply would be read differently, and offer the old rules to EARLIER_PARSERS.
PARSER_VERSION = 4
EARLIER_PARSERS: "Registry[int, ParserRules]" = Registry()
