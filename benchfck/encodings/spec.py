"""The declaration of an encoding, and the checks that it is complete."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from benchfck.base.errors import suggest
from benchfck.base.specs import AnyCase, Invalid, Name, Spec
from benchfck.encodings.ambiguity import Form, refuse_ambiguity
from benchfck.machine.explicit import MOVE, Carrier
from benchfck.machine.program import ADD, CLOSE, INPUT, OPEN, OUTPUT, SUBTRACT

TAPE_OPS = ("right", "left", "add", "subtract", "input", "output", "open", "close")
ROW_KINDS = {
    "move": MOVE,
    "add": ADD,
    "subtract": SUBTRACT,
    "input": INPUT,
    "output": OUTPUT,
    "jump_if_zero": OPEN,
    "jump_if_nonzero": CLOSE,
}
PLACEHOLDER = re.compile(r"\{(\w+)\}")
_COUNTED = ("move", "add", "subtract")
_MAX_FORM_LENGTH = 200

Text = Annotated[str, Field(max_length=_MAX_FORM_LENGTH)]
Forms = Annotated[
    list[Text],
    BeforeValidator(lambda v: [v] if isinstance(v, str) else v, json_schema_input_type=str | list[str]),
]


class EncodingSpec(Spec):
    """How programs are written."""

    name: Name
    """Names the encoding in tasks and reports. Defaults to the file's name."""
    description: str = ""
    level: Annotated[Literal["tape", "explicit"], AnyCase]
    """`tape`: one token an instruction. `explicit`: rows that name their cell, count and jump target."""
    separator: Text = ""
    """What stands between two tokens or rows. By default nothing at tape level, else a line end."""
    shuffle: bool = False
    """Permute the tokens, or the mnemonics, for each item, so that none keeps its meaning."""
    comments: bool = False
    """Tape level: when reading a file, skip text that is no token instead of refusing it."""
    carrier: Annotated[Carrier, AnyCase] = "run_length"
    """Explicit level: a row for each run, a row for each step (`expanded`), or no move rows (`omitted`)."""
    row_prefix: Text = ""
    """Explicit level: text before every row, such as "{row}: " to number them."""
    ops: dict[str, Forms]
    """Each op's text. At explicit level: a form with {cell} and {count} or {target}, or a list of two."""
    mnemonics: dict[str, Text] = Field(default={})
    """Explicit level: the word that {mnemonic} stands for in each op's forms."""

    @model_validator(mode="before")
    @classmethod
    def _default_separator(cls, data: Any) -> Any:
        explicit = isinstance(data, dict) and str(data.get("level")).strip().lower() == "explicit"
        return {"separator": "\n"} | data if explicit else data

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_table("ops", self.ops)
        for op, forms in self.ops.items():
            if not forms or not all(forms):
                raise Invalid("an op cannot be empty", "ops", op)
        for key in ("separator", "row_prefix", "ops", "mnemonics"):
            if "\r" in "".join(_texts_in(getattr(self, key))):
                raise Invalid("a carriage return would not survive in a file", key, hint='use "\\n" alone')
        if self.level == "tape":
            self._check_tape()
        else:
            self._check_explicit()
        refuse_ambiguity(self._every_form(), self.separator, numbers=self.level == "explicit")
        return self

    @property
    def op_names(self) -> tuple[str, ...]:
        """The ops that programs in this encoding use."""
        if self.level == "tape":
            return TAPE_OPS
        return tuple(op for op in ROW_KINDS if op != "move" or self.carrier != "omitted")

    def forms(self, op: str, mnemonic: str) -> list[str]:
        return [(self.row_prefix + form).replace("{mnemonic}", mnemonic) for form in self.ops[op]]

    def _every_form(self) -> list[Form]:
        """Each form under each mnemonic that a shuffle could give it."""
        if self.level == "tape":
            return [Form(op, "", self.ops[op][0]) for op in TAPE_OPS]
        return [
            Form(op, word, text)
            for op in self.op_names
            for word in (self.mnemonics.values() if self.shuffle else [self.mnemonics.get(op, "")])
            for text in self.forms(op, word)
        ]

    def _check_table(self, table: str, entries: dict[str, Any]) -> None:
        known = TAPE_OPS if self.level == "tape" else tuple(ROW_KINDS)
        for op in entries:
            if op not in known:
                raise Invalid(
                    f"there is no such op at {self.level} level", table, op, hint=suggest(op, known)
                )
        for op in self.op_names:
            if op not in entries:
                raise Invalid(f"the op '{op}' is missing", table, hint=f'add a line {op} = "..."')

    def _check_tape(self) -> None:
        for key in ("carrier", "row_prefix", "mnemonics"):
            if getattr(self, key) != type(self).model_fields[key].default:
                raise Invalid('this applies only with level = "explicit"', key)
        for op, forms in self.ops.items():
            if len(forms) > 1 or {"cell", "count", "target", "row"} & {*PLACEHOLDER.findall(forms[0])}:
                hint = 'for operands, use level = "explicit"'
                raise Invalid("a tape-level op is one text without operands", "ops", op, hint=hint)

    def _check_explicit(self) -> None:
        if self.comments:
            raise Invalid('this applies only with level = "tape"', "comments")
        if self.shuffle and not self.mnemonics:
            hint = "give each op a word in [mnemonics], and write {mnemonic} in its forms"
            raise Invalid("there are no mnemonics to shuffle", "shuffle", hint=hint)
        if self.mnemonics:
            self._check_table("mnemonics", self.mnemonics)
        for op, word in self.mnemonics.items():
            if not word or PLACEHOLDER.search(word) or [*self.mnemonics.values()].count(word) > 1:
                raise Invalid("each op needs a plain word of its own", "mnemonics", op)
        if set(PLACEHOLDER.findall(self.row_prefix)) - {"row"}:
            raise Invalid("the only operand allowed here is {row}", "row_prefix")
        for op in self.op_names:
            self._check_operands(op)

    def _check_operands(self, op: str) -> None:
        required = ["cell", "target"] if op.startswith("jump") else ["cell"]
        required += ["mnemonic"] if self.mnemonics else []
        allowed = [*required, "row", "count"] if op in _COUNTED else [*required, "row"]
        for form in self.ops[op]:
            operands = PLACEHOLDER.findall(self.row_prefix + form)
            for operand in operands:
                if operand not in allowed:
                    raise Invalid(f"'{op}' has no {{{operand}}}", "ops", op, hint=suggest(operand, allowed))
                if operands.count(operand) > 1:
                    raise Invalid(f"{{{operand}}} appears twice in {form!r}", "ops", op)
            for operand in required:
                if operand not in operands:
                    raise Invalid(f"{form!r} loses {{{operand}}}", "ops", op, hint=f"add {{{operand}}} to it")
        counted = ["{count}" in form for form in self.ops[op]]
        if len(set(counted)) < len(counted):
            raise Invalid("give at most one form with {count} and one without", "ops", op)
        if op in _COUNTED and self.carrier != "expanded" and not any(counted):
            hint = 'add a form with {count}, or set carrier = "expanded"'
            raise Invalid(f"{self.ops[op][0]!r} loses {{count}}", "ops", op, hint=hint)


def _texts_in(value: str | dict[str, Any]) -> list[str]:
    return [value] if isinstance(value, str) else ["".join(texts) for texts in value.values()]
