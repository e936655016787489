"""All that is built once for a source-level spec, and shared by every item."""

from typing import Any

from benchfck.toolchain.encodings.source.checks import check_complete, checked_parser
from benchfck.toolchain.encodings.source.syntax import Syntax
from benchfck.toolchain.encodings.source.term_printer import Printer

_BUILT: dict[str, "Language"] = {}


class Language:
    """Raises Invalid if the syntax is incomplete or ambiguous."""

    def __init__(self, syntax: Syntax) -> None:
        check_complete(syntax)
        self.syntax = syntax
        self.printer = Printer(syntax)
        self.parser = checked_parser(syntax, self.printer)

    def __reduce__(self) -> tuple[Any, ...]:
        """The parser cannot be pickled, so a worker builds its own, once."""
        return language_of, (self.syntax,)


def language_of(syntax: Syntax) -> Language:
    if (key := repr(syntax)) not in _BUILT:
        _BUILT[key] = Language(syntax)
    return _BUILT[key]
