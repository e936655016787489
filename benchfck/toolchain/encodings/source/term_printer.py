"""Terms to text, by filling in the spec's forms."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, assert_never

from benchfck.toolchain.encodings.source.ops import BRANCHING, OPS, OperandKind, Term
from benchfck.toolchain.encodings.source.syntax import PLACEHOLDER, Syntax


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


_THEN = 1  # the part of an `if` after which its `else_if` terms stand


class Printer:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._forms = {}
        for op, form in syntax.forms.items():
            *texts, end = PLACEHOLDER.split(form)[::2]
            slots = [
                _Slot(text, part, OPS[op].operands[operand], self._weakest(op, operand))
                for text, (operand, part) in zip(texts, syntax.operands(op), strict=True)
            ]
            self._forms[op] = _Form(slots, end, syntax.level(op))

    def _weakest(self, op: str, operand: str) -> int:
        """`(a + b) ^ c` and `(a & b) | c` get brackets that the grammar does not need."""
        syntax = self._syntax
        weakest = syntax.weakest(op, operand)
        if syntax.level(op) not in syntax.unclear_levels:
            return weakest
        infix = [level for level, tier in enumerate(syntax.tiers) if "right" in OPS[tier[0]].operands]
        return max(weakest, infix[-1] + 1) if infix else weakest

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
        op, parts = term.op, term.parts
        if op == "variable" and "value_of" in self._forms:
            op = "value_of"
        if op in ("variable", "number"):
            return str(parts[0])
        used.add(op)
        slots, end, level = self._forms[shown_as.get(op, op)]
        # Python needs no brackets in `(x & 1) == 1`, but a reader who knows C does.
        if level < weakest or (0 < weakest < level and level in self._syntax.unclear_levels):
            return self._term(Term("group", (term,)), 0, shown_as, used)
        text = ""
        for before, index, kind, tightness in slots:
            part: Any = parts[index]
            match kind:
                case "expression":
                    # `a ^ b ^ c` needs no help.
                    is_run = index == 0 and part.op == op and level in self._syntax.unclear_levels
                    text += before + self._term(part, level if is_run else tightness, shown_as, used)
                case "name" | "length":
                    text += before + str(part)
                case "block":
                    part = part or ([Term("pass")] if "pass" in self._forms else [])
                    text = _with_block(text + before, [self._term(each, 0, shown_as, used) for each in part])
                    for branch in parts[-1] if op in BRANCHING and index == _THEN else ():
                        text += "\n" + self._term(branch, 0, shown_as, used)
                case "expressions" | "names" | "numbers":
                    text += before + self._syntax.comma.join(self._term(e, 0, shown_as, used) for e in part)
                case _:
                    assert_never(kind)
        return text + end


def _with_block(text: str, statements: list[str]) -> str:
    """Each statement is indented as far as the line of the form on which the block stands."""
    line = text.rpartition("\n")[2]
    if not statements and not line.strip():
        return text.removesuffix(line).removesuffix("\n")
    indent = line.removesuffix(line.lstrip())
    return text + "\n".join(statements).replace("\n", "\n" + indent)
