"""The forms of an encoding below the source level, and the checks that they lose nothing."""

import re
from collections.abc import Mapping, Sequence

from benchfck.base.errors import suggest
from benchfck.base.specs import Invalid
from benchfck.toolchain.encodings.ambiguity import OPERAND, Form, refuse_ambiguity
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.machine.explicit import MOVE
from benchfck.toolchain.machine.program import ADD, CLOSE, INPUT, OPEN, OUTPUT, SUBTRACT, Carrier

TAPE_KINDS = {
    op: kind
    for kind, op in enumerate(("right", "left", "add", "subtract", "input", "output", "open", "close"))
}
ROW_KINDS = {
    "move": MOVE,
    "add": ADD,
    "subtract": SUBTRACT,
    "input": INPUT,
    "output": OUTPUT,
    "jump_if_zero": OPEN,
    "jump_if_nonzero": CLOSE,
}
_IN_BRACES = re.compile(r"\{(\w+)\}")


class RowForms:
    def __init__(self, spec: EncodingSpec) -> None:
        self.ops: Mapping[str, Sequence[str]] = spec.ops
        self.is_tape, self.mnemonics, self.shuffle = spec.level == "tape", spec.mnemonics, spec.shuffle
        self.row_prefix, self.separator, self.indent = spec.row_prefix, spec.separator, spec.indent
        self.carrier: Carrier = "omitted" if spec.level == "cells" else spec.carrier
        self.known_ops = TAPE_KINDS if self.is_tape else ROW_KINDS
        # The ops that programs use, each with its instruction.
        self.kinds = {op: k for op, k in self.known_ops.items() if op != "move" or self.carrier != "omitted"}
        # A loop has no last row, and ends where its indented rows do.
        self.closed_by_indent = bool(self.indent) and self.ops.get("jump_if_nonzero") == [""]

    def operands(self, op: str) -> list[str]:
        kind = self.known_ops[op]
        own = ["count"] if kind <= SUBTRACT else ["target"] if kind >= OPEN and not self.is_tape else []
        return [*([] if self.is_tape else ["cell"]), *own, "row"]

    def texts(self, op: str, mnemonic: str) -> list[str]:
        return [(self.row_prefix + form).replace("{mnemonic}", mnemonic) for form in self.ops[op] if form]

    def check(self) -> None:
        tables = {"ops": self.ops, "mnemonics": self.mnemonics} if self.mnemonics else {"ops": self.ops}
        for table, entries in tables.items():
            if op := next((op for op in self.kinds if op not in entries), None):
                raise Invalid(f"the op '{op}' is missing", table, hint=f'add a line {op} = "..."')
        for op, word in self.mnemonics.items():
            if not word or _IN_BRACES.search(word) or [*self.mnemonics.values()].count(word) > 1:
                raise Invalid("each op needs a plain word of its own", "mnemonics", op)
        if set(_IN_BRACES.findall(self.row_prefix)) - {"row"}:
            raise Invalid("the only operand allowed here is {row}", "row_prefix")
        for op in self.kinds:
            if op != "jump_if_nonzero" or not self.closed_by_indent:
                self._check_operands(op)
        own = [form for op in self.kinds for form in self.ops[op]]
        if self.shuffle and not self.mnemonics and (not self.is_tape or any(map(OPERAND.search, own))):
            hint = "give each op a word in [mnemonics], and write {mnemonic} in its forms"
            raise Invalid("there are no mnemonics to shuffle", "shuffle", hint=hint)
        if self.is_tape and ("{count}" in "".join(self.ops["add"])) != (
            "{count}" in "".join(self.ops["subtract"])
        ):
            message = "an edit turns 'add' into 'subtract', so give both a form with {count}, or neither"
            raise Invalid(message, "ops", "subtract")
        forms = [
            Form(op, word, text)
            for op in self.kinds
            for word in ([*self.mnemonics.values()] if self.shuffle else []) or [self.mnemonics.get(op, "")]
            for text in self.texts(op, word)
        ]
        if self.indent:
            self._check_indent([form.text for form in forms])
        refuse_ambiguity(forms, self.separator)

    def _check_indent(self, texts: list[str]) -> None:
        if self.indent.strip(" \t"):
            raise Invalid("an indent is spaces or tabs", "indent")
        if not self.separator.endswith("\n") or any("\n" in text or text[0].isspace() for text in texts):
            hint = 'use separator = "\\n", and start no form with a space'
            raise Invalid("each row needs a line of its own to be indented", "indent", hint=hint)
        if self.closed_by_indent and any("{row}" in text or "{target}" in text for text in texts):
            raise Invalid("rows cannot be numbered if a loop's end has no row", "ops", "jump_if_nonzero")

    def _check_operands(self, op: str) -> None:
        forms, kind = self.ops[op], self.kinds[op]
        if not forms or not all(forms):
            hint = "set `indent`, and a loop ends with its indented rows" if op == "jump_if_nonzero" else ""
            raise Invalid("an op cannot be empty", "ops", op, hint=hint)
        # A loop's end may leave out its cell, and either end its target: loops nest, so both can be found.
        required = ["mnemonic"] if self.mnemonics else []
        required += [] if self.is_tape or kind == CLOSE else ["cell"]
        allowed = [*required, *self.operands(op)]
        for form in forms:
            found = (OPERAND if self.is_tape and not self.mnemonics else _IN_BRACES).findall(form)
            if wrong := next((operand for operand in found if operand not in allowed), None):
                elsewhere = self.is_tape and wrong in ("cell", "target")
                hint = (
                    'for cells and targets, use level = "explicit"' if elsewhere else suggest(wrong, allowed)
                )
                raise Invalid(f"'{op}' has no {{{wrong}}}", "ops", op, hint=hint)
            if lost := next((operand for operand in required if operand not in found), None):
                raise Invalid(f"{form!r} loses {{{lost}}}", "ops", op, hint=f"add {{{lost}}} to it")
        counted = ["{count}" in form for form in forms]
        if len(set(counted)) < len(counted):
            raise Invalid("give at most one form with {count} and one without", "ops", op)
        if kind <= SUBTRACT and not self.is_tape and self.carrier != "expanded" and not any(counted):
            hint = 'add a form with {count}, or at explicit level set carrier = "expanded"'
            raise Invalid(f"{forms[0]!r} loses {{count}}", "ops", op, hint=hint)
