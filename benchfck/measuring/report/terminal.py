"""A report as text."""

from collections import Counter
from collections.abc import Sequence

from benchfck.measuring.report.contents import Contents
from benchfck.measuring.report.views import RunView
from benchfck.measuring.report.wording import counted, printable

# Some consoles lack these.
_ASCII = str.maketrans("–−×†’“”", '--x*\'""')
_MOST_OF_A_KIND = 8


def headline(contents: Contents, *, all_tables: bool = False) -> str:
    """The page's first screen."""
    tables = contents.tables if all_tables else contents.leading
    opening = [f"{contents.title}: {contents.extent}", *contents.answer, " ".join(contents.definitions)]
    lines = [*map(printable, [*opening, *contents.remarks]), *(table.as_text() for table in tables)]
    lines.append(_failures(contents.views))
    if len(contents.pairs) <= _MOST_OF_A_KIND and not all_tables:
        lines += [printable(str(pair)) for pair in contents.pairs]
    lines += map(printable, contents.cautions[:_MOST_OF_A_KIND])
    if more := contents.cautions[_MOST_OF_A_KIND:]:
        lines.append(f"The page has {counted(len(more), 'more caution')}.")
    return "\n".join(filter(None, lines)).translate(_ASCII)


def _failures(views: Sequence[RunView]) -> str:
    counts = sum((view.failures(range(len(view.seen))) for view in views), Counter[str]())
    seen = "; ".join(f"{failure}: {count:,}" for failure, count in counts.most_common())
    return seen and f"Of all {sum(len(view.seen) for view in views):,} requests, {seen}."
