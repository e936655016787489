"""A prompt's legend: what each form of an encoding does, and the rules that a reader could not guess."""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from benchfck.toolchain.encodings.ambiguity import ANGLES, OPERAND
from benchfck.toolchain.encodings.codec import AnyCodec
from benchfck.toolchain.encodings.source.ops import BITWISE, EXTRAS, OPS
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.encodings.source.syntax import PLACEHOLDER

if TYPE_CHECKING:
    from benchfck.toolchain.encodings.row_codec import RowCodec

_INSTRUCTIONS = {
    "right": "move the pointer one cell to the right",
    "left": "move the pointer one cell to the left",
    "add": "add 1 to the current cell",
    "subtract": "subtract 1 from the current cell",
    "input": "read the next input byte into the current cell",
    "output": "print the current cell",
    "open": "loop start: if the current cell is 0, go to the instruction after the matching loop end",
    "close": "loop end: if the current cell is not 0, go to the instruction after the matching loop start",
}
_ROWS = {
    "move": "move the pointer to cell {cell}, which is {count} away, one cell a step",
    "add": "add {count} to cell {cell}",
    "subtract": "subtract {count} from cell {cell}",
    "input": "read the next input byte into cell {cell}",
    "output": "print cell {cell}",
    "jump_if_zero": "if cell {cell} is 0, run row {target} next",
    "jump_if_nonzero": "if cell {cell} is not 0, run row {target} next",
}
_SEPARATORS = {"": "with nothing between them", "\n": "one to a line", " ": "separated by spaces"}
_WRAPS = "255 plus 1 is 0, and 0 minus 1 is 255"


class _Parts(NamedTuple):
    intro: str
    # An op, one of its forms, and what it does. Both texts name operands in braces.
    entries: list[tuple[str, str, str]]
    notes: list[str]


def legend(codec: AnyCodec, program: str | None = None) -> str:
    """Given the program's text, it leaves out the optional forms that the program does not have."""
    own, (opening, closing) = codec.spec.legend, list(codec.spec.placeholders)
    if own.text is not None:
        return own.text.strip()
    operands = PLACEHOLDER if isinstance(codec, SourceCodec) else OPERAND
    brackets = "in angle brackets" if opening + closing == ANGLES else f"between {opening} and {closing}"

    def shown(text: str) -> str:
        return operands.sub(lambda match: opening + match[1] + closing, text)

    if isinstance(codec, SourceCodec):
        parts = _source(codec, program, brackets, shown)
    else:
        parts = _tape(codec, brackets) if codec.spec.level == "tape" else _rows(codec, brackets)
    lines = [parts.intro if own.intro is None else own.intro.strip()]
    for op, form, meaning in parts.entries:
        meaning = own.ops.get(op, meaning)
        if op not in own.omit:
            meaning = meaning if "{count}" in form else meaning.replace("{count}", "1")
            lines.append(f"{_quoted(shown(form))}: {shown(meaning)}")
    lines += map(shown, parts.notes) if own.notes is None else [own.notes.strip()]
    return "\n".join(filter(None, lines))


def _quoted(text: str) -> str:
    plain = text.isprintable() and text == text.strip() and "`" not in text
    return f"`{text}`" if plain else json.dumps(text, ensure_ascii=False)


def _layout(codec: "RowCodec") -> str:
    return _SEPARATORS.get(codec.spec.separator) or f"separated by {_quoted(codec.spec.separator)}"


def _tape(codec: "RowCodec", brackets: str) -> _Parts:
    entries = [
        (op, form, _INSTRUCTIONS[op] + (", {count} times" if "{count}" in form else ""))
        for op, forms in codec.forms.items()
        for form in forms
    ]
    counted, numbered, notes = codec.shows("count").any(), codec.shows("row").any(), []
    if counted or numbered:
        notes.append(f"A word {brackets} stands for a decimal number.")
    if numbered:
        notes.append("{row} is the instruction's own number, counting from 0.")
    several = "An instruction with a count of n takes n steps, and can be stopped partway."
    each = f"{several} Each other" if counted else "Each"
    notes += [
        "Instructions run in order unless one jumps. Loop starts and ends match like nested parentheses.",
        f"{each} instruction executed is one step, including a loop start or end, whether or not it jumps.",
    ]
    intro = f"The program is a sequence of instructions, {_layout(codec)}."
    return _Parts(f"{intro} The current cell is the one under the pointer.", entries, notes)


def _row_meaning(codec: "RowCodec", op: str, form: str) -> str:
    if op in ("add", "subtract") and "{count}" in form and codec.spec.on_tape:
        return _ROWS[op] + ", 1 a step"
    if not op.startswith("jump"):
        return _ROWS[op]
    if codec.spec.rows.closed_by_indent:
        return "as long as cell {cell} is not 0, repeat the rows that are indented under this one"
    cell = "cell {cell}" if "{cell}" in form else "the cell of the matching loop start"
    own, other, test = ("start", "end", "is 0") if op == "jump_if_zero" else ("end", "start", "is not 0")
    target = (
        "run row {target} next" if "{target}" in form else f"go to the row after the matching loop {other}"
    )
    return f"{f'loop {own}: ' if _nests(codec) else ''}if {cell} {test}, {target}"


def _nests(codec: "RowCodec") -> bool:
    """Whether a reader has to match loop starts with ends."""
    return codec.shows("target").sum() < 2 or not codec.shows("cell").all()


def _rows(codec: "RowCodec", brackets: str) -> _Parts:
    spec, unseen_ends = codec.spec, codec.spec.rows.closed_by_indent
    intro = f"The program is a sequence of rows, {_layout(codec)}."
    if codec.shows("target").any() or codec.shows("row").any():
        intro += " Rows are numbered from 0."
    entries = [
        (op, form, _row_meaning(codec, op, form)) for op, forms in codec.forms.items() for form in forms
    ]
    notes = [f"A word {brackets} stands for a decimal number."]
    if codec.shows("row").any():
        notes.append("{row} is the row's own number.")
    if not unseen_ends:
        notes += ["Loop starts and ends match like nested parentheses."] if _nests(codec) else []
        notes.append(
            "Rows run in order unless one jumps. The program halts when the next row would be past the last."
        )
    if not spec.on_tape:
        notes.append(
            f"Every cell starts at 0, and holds a number from 0 to 255 that wraps both ways: {_WRAPS}."
        )
        return _Parts(intro, entries, notes)
    loops = "and a loop takes one each time that it tests its cell: first, and after each trip."
    notes.append(
        "A row with a count of n takes n steps, and can be stopped partway. Any other row takes one step, "
        + (loops if unseen_ends else "including a jump, whether or not it is taken.")
    )
    if spec.carrier == "omitted":
        row = "a row acts" if codec.shows("cell").all() else "a row acts or a loop tests its cell"
        cell = "the row's cell" if codec.shows("cell").all() else "that cell"
        notes.append(f"Before {row}, the pointer moves to {cell}. Each cell moved is one more step.")
    else:
        notes.append("Only the rows that move the pointer change where it is.")
    return _Parts(intro, entries, notes)


def _source(codec: SourceCodec, program: str | None, brackets: str, shown: Callable[[str], str]) -> _Parts:
    syntax, spec = codec.syntax, codec.spec
    if program is None:
        used = {*syntax.forms, *(["array_argument"] if "perform" in syntax.forms else [])}
    else:
        used = codec.ops_in(program) if EXTRAS & syntax.forms.keys() else set()
    if not used.isdisjoint(BITWISE):  # all or none, since a shuffle mixes them
        used.update(BITWISE)
    listed = [op for op in OPS if op in syntax.forms and (op in used or op not in EXTRAS)]
    forms = {op: " ".join(codec.symbols.get(op, syntax.forms[op]).split()) for op in listed}
    unlisted = [op for op in ("program", "argument") if op not in spec.ops]
    unlisted += ["let"] if syntax.let_is_assign else []
    # In the order of the forms, so that a line's place does not give its meaning away.
    order = [" ".join(syntax.forms[op].split()) for op in forms]
    ops = sorted((op for op in forms if op not in unlisted), key=lambda op: order.index(forms[op]))
    notes = [f"A word {brackets} stands for a part of the program."]
    if "wrap" not in forms:
        notes.append(f"Every result is at once taken modulo 256, into 0 to 255: {_WRAPS}.")
    elif spec.stores_wrap:
        notes.append(
            "Arithmetic is exact, but a number is taken modulo 256 when it is stored, passed, "
            "returned or printed."
        )
    else:
        notes.append("Arithmetic is exact, and wraps only where the program says so.")
    notes.append(
        "Arrays count from 0" + ("." if "wrap" in forms else ", and an index is taken modulo the length.")
    )
    if "array_argument" in used:
        notes.append("A function gets a copy of a number, but the caller's own array, which it may change.")
    if "wrap" in forms and "bit_and" in forms:
        notes.append("The bits of a negative number are those of its two's complement.")
    if syntax.by_lines and "while" not in spec.legend.omit:
        notes.append(
            "Each statement, and each part of one, starts a line. A block's lines follow its heading."
        )
    if syntax.tiers:
        symbols = [[_symbol(syntax.forms[op], shown) for op in tier if op in forms] for tier in syntax.tiers]
        tiers = [" ".join(map(_quoted, tier)) for tier in symbols if tier]
        whatever = ", whatever they mean" if spec.shuffle else ""
        notes.append(
            f"From the loosest to the tightest{whatever}, operators bind in this order: {'; '.join(tiers)}."
        )
        notes.append("Operators that bind equally are worked out from left to right.")
    intro = "The program is a list of statements, which run in order. They are written in these forms:"
    return _Parts(intro, [(op, forms[op], OPS[op].meaning) for op in ops], notes)


def _symbol(form: str, shown: Callable[[str], str]) -> str:
    """`+` for an infix form, and the whole of any other."""
    infix = re.fullmatch(r"\{left\}(.+)\{right\}", form.strip())
    return infix[1].strip() if infix else shown(form)
