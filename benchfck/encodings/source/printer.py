"""Terms to text, by filling in the spec's forms."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from benchfck.encodings.source.ops import OPS, OperandKind, Term
from benchfck.encodings.source.syntax import PLACEHOLDER, Syntax


class _Slot(NamedTuple):
    """One operand of a form, and the fixed text before it."""

    before: str
    part: int
    kind: OperandKind
    weakest: int


class _Form(NamedTuple):
    slots: list[_Slot]
    end: str
    level: int


class Printer:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._forms = {}
        for op, form in syntax.forms.items():
            *texts, end = PLACEHOLDER.split(form)[::2]
            slots = [
                _Slot(text, part, OPS[op].operands[operand], syntax.weakest(op, operand))
                for text, (operand, part) in zip(texts, syntax.operands(op), strict=True)
            ]
            self._forms[op] = _Form(slots, end, syntax.level(op))

    def program(self, procedures: Sequence[Term], body: Sequence[Term], shown_as: Mapping[str, str]) -> str:
        """`shown_as` gives, for a shuffled op, the op whose form it takes."""
        used: set[str] = set()
        blocks = [[self._term(term, 0, shown_as, used) for term in block] for block in (procedures, body)]
        helpers = [text for op, text in self._syntax.helpers.items() if op in used]
        definitions, statements = helpers + blocks[0], blocks[1]
        if "{definitions}" not in self._syntax.forms["program"]:
            statements = definitions + statements
        form, text = self._forms["program"], ""
        for slot in form.slots:
            text = _with_block(text + slot.before, (definitions, statements)[slot.part])
        return text + form.end

    def sample(self, term: Term) -> str:
        return self._term(term, 0, {}, set())

    def _term(self, term: Term, weakest: int, shown_as: Mapping[str, str], used: set[str]) -> str:
        op, parts, _ = term
        if op in ("variable", "number"):
            return str(parts[0])
        used.add(op)
        slots, end, level = self._forms[shown_as.get(op, op)]
        if level < weakest:
            return self._term(Term("group", (term,)), 0, shown_as, used)
        text = ""
        for before, index, kind, tightness in slots:
            part: Any = parts[index]
            if kind == "expression":
                text += before + self._term(part, tightness, shown_as, used)
            elif kind == "block":
                part = part or ([Term("pass")] if "pass" in self._forms else [])
                text = _with_block(text + before, [self._term(inner, 0, shown_as, used) for inner in part])
            elif kind == "expressions":
                text += before + self._syntax.comma.join(self._term(e, 0, shown_as, used) for e in part)
            elif kind == "names":
                text += before + self._syntax.comma.join(self.sample(Term("argument", (n,))) for n in part)
            elif kind == "numbers":
                text += before + self._syntax.comma.join(map(str, part))
            else:
                text += before + str(part)
        return text + end


def _with_block(text: str, statements: list[str]) -> str:
    """Each statement is indented as far as the line of the form on which the block stands."""
    line = text.rpartition("\n")[2]
    if not statements and not line.strip():
        return text.removesuffix(line).removesuffix("\n")
    indent = line.removesuffix(line.lstrip())
    return text + "\n".join(statements).replace("\n", "\n" + indent)
