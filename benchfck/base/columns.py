"""Plain text in columns. Never wrapped or cut to the terminal's width, so that no digit is lost."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


def columns(rows: Iterable[Sequence[object]], numbers_from: int | None = None) -> list[str]:
    """The columns from `numbers_from` on are aligned right."""
    texts = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]

    def padded(place: int, text: str) -> str:
        gap = " " * (widths[place] - cell_len(text))
        return text + gap if numbers_from is None or place < numbers_from else gap + text

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in texts]
