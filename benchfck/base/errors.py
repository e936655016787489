"""Errors meant for users. Each is one finished message, so it crosses process borders intact."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

_EXCERPT_WIDTH = 100
# What could move the cursor, retitle the window or reorder the lines around it.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
ANOTHER_FOLDER = "\n  hint: choose another folder with -o"


class BenchfckError(Exception):
    """The base of every error that benchfck raises on purpose."""

    exit_status = 1


class CheckFailed(BenchfckError):
    """A gate, a hash, a verification or a run failed."""


class InputError(BenchfckError):
    """Bad usage or a bad input file."""

    exit_status = 2


@dataclass(frozen=True)
class Source:
    """Text, and where it stands: `first_line` is its line in `name` when it is part of a larger file."""

    text: str
    name: str = "<text>"
    first_line: int = 1

    def error(self, message: str, line: int, column: int | None = None, hint: str = "") -> InputError:
        """An error that quotes `line` of the text. Lines and columns count from 1."""
        place = f"{self.name}:{line + self.first_line - 1}" + (f":{column}" if column else "")
        lines = [f"{place}: {message}", *self._excerpt(line, column)]
        return InputError("\n".join(lines) + hint_line(hint))

    def error_at(self, message: str, offset: int, hint: str = "") -> InputError:
        line = self.text.count("\n", 0, offset) + 1
        return self.error(message, line, offset - self.text.rfind("\n", 0, offset), hint)

    def _excerpt(self, line: int, column: int | None) -> list[str]:
        lines = self.text.split("\n", line)
        if not 0 < line <= len(lines) or not lines[line - 1].strip():
            return []
        start = max(0, (column or 1) - _EXCERPT_WIDTH // 2)
        shown = lines[line - 1][start : start + _EXCERPT_WIDTH]
        quoted = "  | " + "".join(c if c.isprintable() else " " for c in shown)
        return [quoted, "  | " + " " * (column - 1 - start) + "^"] if column else [quoted]


def inert(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal only shows it."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def hint_line(hint: str) -> str:
    return f"\n  hint: {hint}" if hint else ""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint for a misspelt name: the nearest choice, or else the list of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(word.casefold()[:100], by_folded, n=1, cutoff=0.7):
        return f"did you mean '{by_folded[near[0]]}'?"
    return "choose from " + ", ".join(sorted(by_folded.values())[:40]) if by_folded else ""


class Mismatch(Exception):
    """What is wrong with one task. Whoever catches it adds the suite and the task's id."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Mismatch(problem)
