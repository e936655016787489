"""A line of a worked solution: the text that runs, a bar, and what it does."""

from benchfck.base.errors import BenchfckError

MAX_LINES = 3_000


class TooLong(BenchfckError):
    """The solution would have more than MAX_LINES lines."""


def line(text: str, effect: str) -> str:
    """Rows that stand on several lines in the prompt are joined with `; `."""
    return "; ".join(row.strip() for row in text.splitlines()) + f" | {effect}"
