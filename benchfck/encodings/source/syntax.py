"""A source-level spec's forms, taken apart once for the printer, the grammar and the legend."""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchfck.encodings.source.ops import COMPARISONS, OPS

PLACEHOLDER = re.compile(r"\{(\w+)\}")
WORD = "[A-Za-z_][A-Za-z0-9_]*"
# A word, a number, a bracket or separator, or a run of any other signs, such as `<=`.
_TOKEN = re.compile(rf"{WORD}|[0-9]+|[()\[\]{{}},;]|[^\sA-Za-z0-9_()\[\]{{}},;]+")


def tokens_in(text: str) -> list[str]:
    return _TOKEN.findall(text)


@dataclass(frozen=True)
class Syntax:
    forms: Mapping[str, str]
    precedence: Sequence[Sequence[str]]
    by_lines: bool
    comma: str
    variable: str
    reserved: Sequence[str]
    helpers: Mapping[str, str]

    @cached_property
    def tiers(self) -> list[list[str]]:
        """The operators that have a form, loosest first."""
        tiers = ([op for op in tier if op in self.forms] for tier in self.precedence)
        return [tier for tier in tiers if tier]

    def level(self, op: str) -> int:
        """How tightly the op binds. One that `precedence` leaves out binds as tightly as a number."""
        return next((level for level, tier in enumerate(self.tiers) if op in tier), len(self.tiers))

    def weakest(self, op: str, operand: str) -> int:
        """The loosest level that may stand as this operand without a group.

        In `a - b` that is subtraction's own level on the left, and the next tighter one on the right.
        Comparisons do not chain. An operand with text on both sides, as in `f(a)`, may be anything.
        """
        level, form = self.level(op), self.forms[op].strip()
        if level == len(self.tiers):
            return 0
        if form.startswith(f"{{{operand}}}"):
            return level + 1 if op in COMPARISONS else level
        return level + 1 if form.endswith(f"{{{operand}}}") else 0

    @cached_property
    def literals(self) -> list[str]:
        """Every token that the forms spell out."""
        texts = [self.comma, *(PLACEHOLDER.sub(" ", form) for form in self.forms.values())]
        return sorted({token for text in texts for token in tokens_in(text)})

    @cached_property
    def unusable_name(self) -> re.Pattern[str]:
        patterns = [
            *(re.escape(word) + r"\Z" for word in self.literals),
            *map(fnmatch.translate, self.reserved),
        ]
        return re.compile("|".join(patterns))

    @cached_property
    def let_is_assign(self) -> bool:
        """As in Python, where the first assignment makes a variable."""
        return self.forms["let"].split() == self.forms["assign"].split()

    def operands(self, op: str) -> list[tuple[str, int]]:
        """The form's operands as they stand in it, each with its place among a term's parts."""
        order = list(OPS[op].operands)
        return [(operand, order.index(operand)) for operand in PLACEHOLDER.findall(self.forms[op])]
