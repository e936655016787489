"""A source-level spec's forms, taken apart once for the printer, the grammar and the legend."""

import fnmatch
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchfck.toolchain.encodings.source.ops import (
    BITWISE,
    COMPARISONS,
    FOR_LOOPS,
    FORMS_OF,
    OPS,
    OperandKind,
)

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
    allows: Sequence[str]
    binds_as: Mapping[str, str]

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
        Comparisons do not chain. An operand with text on both sides, as in `f(a)`, may be anything,
        unless `binds_as` says that this text is an operator, as in `Math.floor(a / b)`.
        """
        level, form = self.level(op), self.forms[op].strip()
        if op in self.binds_as and level == len(self.tiers):
            if operand not in ("left", "right", "stop"):
                return 0
            inner = self.level(self.binds_as[op])
            return inner if operand == "left" else inner + 1
        if level == len(self.tiers):
            return 0
        if form.startswith(f"{{{operand}}}"):
            return level + 1 if op in COMPARISONS else level
        return level + 1 if form.endswith(f"{{{operand}}}") else 0

    @cached_property
    def unclear_levels(self) -> set[int]:
        """Those of the bitwise operators, whose precedence few readers remember."""
        return {self.level(op) for op in BITWISE if op in self.forms} - {len(self.tiers)}

    def kind(self, op: str, operand: str) -> OperandKind:
        kind = OPS[op].operands[operand]
        return "expressions" if kind == "numbers" and "array_of" in self.allows else kind

    @cached_property
    def constructs(self) -> set[str]:
        """The constructs of the IR that it can write, of those that a rewrite can remove."""
        formed = {name for name, ops in FORMS_OF.items() if all(op in self.forms for op in ops)}
        declared = {"forward_call"} if "declaration" in self.forms else set()
        cannot_leave = "perform" in self.forms and "leave" not in self.forms
        return (formed | declared | {*self.allows}) - ({"early_return"} if cannot_leave else set())

    @cached_property
    def rereads_stop(self) -> bool:
        """As in C, where a `for` names its variable again in a test, which is made before every trip."""
        return any(self.forms.get(op, "").count("{name}") > 1 for op in FOR_LOOPS)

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
