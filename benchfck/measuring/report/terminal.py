"""A report as text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchfck.measuring.report.contents import Contents
from benchfck.measuring.report.views import RunView, short_names
from benchfck.measuring.report.wording import counted, printable

# Some consoles lack these.
_ASCII = str.maketrans("–−×†’“”", '--x*\'""')
_MOST_OF_A_KIND = 12


def headline(contents: Contents, *, all_tables: bool = False) -> str:
    """The page's first screen."""
    tables = contents.tables if all_tables else contents.leading
    opening = [f"{contents.title}: {contents.extent}", *contents.answer, " ".join(contents.definitions)]
    lines = [*map(printable, [*opening, *contents.remarks]), *(table.as_text() for table in tables)]
    lines.append(_failures(contents.views))
    pairs = [] if all_tables else contents.pairs
    about = short_names([pair.factors for pair in pairs])
    lines += _first_few([pair.sentence(name) for pair, name in zip(pairs, about, strict=True)], "comparison")
    lines += _first_few(contents.cautions, "caution")
    return "\n".join(filter(None, lines)).translate(_ASCII)


def _first_few(sentences: Sequence[str], noun: str) -> Iterator[str]:
    yield from map(printable, sentences[:_MOST_OF_A_KIND])
    if more := sentences[_MOST_OF_A_KIND:]:
        yield f"The page has {counted(len(more), f'more {noun}')}."


def _failures(views: Sequence[RunView]) -> str:
    counts = sum((view.failures(range(len(view.seen))) for view in views), Counter[str]())
    seen = ", ".join(f"{failure} ({count:,})" for failure, count in counts.most_common())
    return seen and f"Failures among the {sum(len(view.seen) for view in views):,} requests: {seen}."
