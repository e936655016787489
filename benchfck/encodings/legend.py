"""A prompt's legend for an encoding: what each token or row does, and how many steps it takes."""

import json

from benchfck.encodings.codec import AnyCodec, ExplicitCodec, TapeCodec
from benchfck.encodings.spec import PLACEHOLDER

_INSTRUCTIONS = {
    ">": "move the pointer one cell to the right",
    "<": "move the pointer one cell to the left",
    "+": "add 1 to the current cell",
    "-": "subtract 1 from the current cell",
    ",": "read the next input byte into the current cell",
    ".": "print the current cell",
    "[": "loop start: if the current cell is 0, go to the instruction after the matching loop end",
    "]": "loop end: if the current cell is not 0, go to the instruction after the matching loop start",
}
_ROWS = {
    "move": "move the pointer to cell <cell>, which is <count> away, one cell a step",
    "add": "add <count> to cell <cell>, 1 a step",
    "subtract": "subtract <count> from cell <cell>, 1 a step",
    "input": "read the next input byte into cell <cell>",
    "output": "print cell <cell>",
    "jump_if_zero": "if cell <cell> is 0, run row <target> next",
    "jump_if_nonzero": "if cell <cell> is not 0, run row <target> next",
}
_SEPARATORS = {"": "with nothing between them", "\n": "one to a line", " ": "separated by spaces"}


def legend(codec: AnyCodec) -> str:
    separator = codec.spec.separator
    layout = _SEPARATORS.get(separator) or f"separated by {_quoted(separator)}"
    lines = _tape_legend(codec, layout) if isinstance(codec, TapeCodec) else _explicit_legend(codec, layout)
    return "\n".join(lines)


def _quoted(text: str) -> str:
    plain = text.isprintable() and text == text.strip() and "`" not in text
    return f"`{text}`" if plain else json.dumps(text, ensure_ascii=False)


def _tape_legend(codec: TapeCodec, layout: str) -> list[str]:
    return [
        f"The program is a sequence of instructions, {layout}. "
        "The current cell is the one under the pointer.",
        *(f"{_quoted(codec.symbols[symbol])}: {meaning}" for symbol, meaning in _INSTRUCTIONS.items()),
        "Instructions run in order unless one jumps. Loop starts and ends match like nested parentheses.",
        "Each instruction executed is one step, including a loop start or end, whether or not it jumps.",
    ]


def _explicit_legend(codec: ExplicitCodec, layout: str) -> list[str]:
    lines = [f"The program is a sequence of rows, {layout}. Rows are numbered from 0."]
    for op, forms in codec.forms.items():
        for form in forms:
            meaning = _ROWS[op] if "{count}" in form else _ROWS[op].replace("<count>", "1").rsplit(", 1 a")[0]
            shown = PLACEHOLDER.sub(r"<\1>", form)
            lines.append(f"{_quoted(shown)}: {meaning}")
    lines.append("A word in angle brackets stands for a decimal number.")
    if codec.numbered:
        lines.append("<row> is the row's own number.")
    lines += [
        "Rows run in order unless one jumps. The program halts when the next row would be past the last.",
        "A row with a count of n takes n steps, and can be stopped partway. Any other row takes one step, "
        "including a jump, whether or not it is taken.",
    ]
    if codec.spec.carrier == "omitted":
        lines.append(
            "Before a row acts, the pointer moves to the row's cell. Each cell moved is one more step."
        )
    else:
        lines.append("Only the rows that move the pointer change where it is.")
    return lines
