"""The declaration of an encoding, and what it inherits through `extends`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from benchfck.base.errors import suggest
from benchfck.base.specs import AnyCase, Invalid, Name, Spec, validate
from benchfck.base.toml import Document
from benchfck.toolchain.encodings.ambiguity import ANGLES, OPERAND
from benchfck.toolchain.encodings.runner_spec import Runner
from benchfck.toolchain.encodings.source.fitting import Limits
from benchfck.toolchain.encodings.source.language import Language, language_of
from benchfck.toolchain.encodings.source.ops import EXTRAS, OPS, SHUFFLED, Allowance
from benchfck.toolchain.encodings.source.syntax import PLACEHOLDER, Syntax
from benchfck.toolchain.machine.program import Carrier

if TYPE_CHECKING:
    from benchfck.toolchain.encodings.row_forms import RowForms

Level = Literal["tape", "explicit", "cells", "source"]
Text = Annotated[str, Field(max_length=200)]
Passage = Annotated[str, Field(max_length=5000)]
Forms = Annotated[
    list[Text],
    BeforeValidator(lambda v: [v] if isinstance(v, str) else v, json_schema_input_type=str | list[str]),
]

_ROWS: tuple[Level, ...] = ("tape", "explicit", "cells")
_SOURCE_KEYS = ["layout", "precedence", "comma", "variable", "reserved", "helpers", "stores_wrap"]
_SOURCE_KEYS += ["allows", "binds_as", "limits"]
_KEY_LEVELS: dict[str, tuple[Level, ...]] = {
    "separator": _ROWS,
    "comments": ("tape",),
    "carrier": ("explicit",),
    "row_prefix": _ROWS,
    "mnemonics": _ROWS,
    "indent": ("explicit", "cells"),
    **dict.fromkeys(_SOURCE_KEYS, ("source",)),
}
# Below the source level a frozen suite lists all of these, and any other key only if it is set.
_FROZEN_KEYS = {"name", "description", "level", "separator", "shuffle", "comments", "carrier", "row_prefix"}
_FROZEN_KEYS |= {"ops", "mnemonics"}
_BRACKETS = (ANGLES, "«»", "⟨⟩", "⟦⟧")
_NOT_SYNTAX = {"name", "description", "legend", "reserved", "runner", "idiomatic", "allows", "limits"}


class LegendSpec(Spec):
    """The legend in the author's own words. Whatever is left out is written from the forms."""

    intro: Passage | None = None
    """Replaces the first line."""
    ops: dict[str, Passage] = Field(default={})
    """What an op does. It may name the op's operands, such as {cell}."""
    notes: Passage | None = None
    """Replaces the lines after the ops, on the order of running, steps, wrap-around and precedence."""
    omit: list[str] = Field(default=[])
    """Ops that need no line, because `intro` names a language that readers know."""
    text: Passage | None = None
    """Replaces the whole legend."""
    placeholders: Annotated[str, Field(min_length=2, max_length=2)] | None = None
    """The two brackets around an operand's name. By default a pair that no form holds."""


class EncodingSpec(Spec):
    """How programs are written."""

    name: Name
    """Names the encoding in tasks and reports. Defaults to the file's name."""
    description: str = ""
    level: Annotated[Level, AnyCase]
    """`tape`: instructions. `explicit`: rows that name a cell. `cells`: no pointer. `source`: the IR."""
    separator: Text = ""
    """What stands between two tokens or rows. By default nothing at tape level, else a line end."""
    shuffle: bool = False
    """Permute the tokens, mnemonics or operators for each item, so that none keeps its meaning."""
    comments: bool = False
    """Tape level: when reading a file, skip text that is no token instead of refusing it."""
    carrier: Annotated[Carrier, AnyCase] = "run_length"
    """Explicit level: a row for each run, a row for each step (`expanded`), or no move rows (`omitted`)."""
    row_prefix: Text = ""
    """Text before every token or row, such as "{row}: " to number them."""
    ops: dict[str, Forms]
    """Each op's form, with its operands in braces. An op with a {count} may have a second form without."""
    mnemonics: dict[str, Text] = Field(default={})
    """The word that {mnemonic} stands for in each op's forms."""
    indent: Text = ""
    """Explicit and cell levels: white space before a row, once for each loop around it."""
    layout: Annotated[Literal["free", "lines"], AnyCase] = "free"
    """Source level: whether line ends and indentation carry meaning, as in Python."""
    precedence: list[list[str]] = Field(default=[])
    """Source level: groups of operators, from the loosest to the tightest."""
    comma: Text = ", "
    """Source level: what stands between two arguments, or two values of an array."""
    variable: Text = "{name}"
    """Source level: how a name is written, such as "${name}" or "v{number}"."""
    reserved: list[Text] = Field(default=[])
    """Source level: names that no variable may have. `*` stands for any text."""
    helpers: dict[str, Passage] = Field(default={})
    """Source level: a definition that is printed first, if the program uses the op."""
    stores_wrap: bool = False
    """Source level: storing, passing or printing a value wraps it, as with C's unsigned char."""
    allows: list[Allowance] = Field(default=[])
    """Source level: what the language can do that needs no form. A program is rewritten to avoid the rest."""
    binds_as: dict[str, str] = Field(default={})
    """Source level: for a form such as "Math.floor({left} / {right})", the operator that it binds as."""
    limits: Limits = Limits()
    idiomatic: bool = False
    """Source level: print the simplest programs, too, with only the wraps that some input needs."""
    legend: LegendSpec = LegendSpec()
    runner: Runner | None = None

    @model_validator(mode="before")
    @classmethod
    def _defaults(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if str(data.get("level")).strip().lower() in ("explicit", "cells"):
            data = {"separator": "\n"} | data
        if data.keys() >= _FROZEN_KEYS and isinstance(legend := data.get("legend", {}), dict):
            data = data | {"legend": {"placeholders": ANGLES} | legend}
        return data

    @model_serializer(mode="wrap")
    def _frozen(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Without the keys that are not set, so that a new key changes no suite's id."""
        kept = set() if self.level == "source" else _FROZEN_KEYS
        data = {key: value for key, value in dump(self).items() if key in kept or self._is_set(key)}
        legend = self.legend.model_dump(exclude_defaults=True, exclude={"placeholders"})
        if self.placeholders != ANGLES or self.level == "source":
            legend["placeholders"] = self.placeholders
        data.pop("legend", None)
        if "limits" in data:
            data["limits"] = self.limits.model_dump(exclude_none=True)
        return data | {"legend": legend} if legend else data

    def _is_set(self, key: str) -> bool:
        return bool(getattr(self, key) != type(self).model_fields[key].default)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, levels in _KEY_LEVELS.items():
            if self.level not in levels and self._is_set(key):
                raise Invalid("this applies only with level = " + " or ".join(f'"{x}"' for x in levels), key)
        for key in ("separator", "row_prefix", "ops", "mnemonics", "indent", "comma", "helpers"):
            if any("\r" in text for text in _texts_in(getattr(self, key))):
                raise Invalid("a carriage return would not survive in a file", key, hint='use "\\n" alone')
        known = list(OPS if self.level == "source" else self.rows.known_ops)
        tables: dict[tuple[str, ...], Iterable[str]] = {
            ("ops",): self.ops,
            ("mnemonics",): self.mnemonics,
            ("helpers",): self.helpers,
            ("binds_as",): self.binds_as,
            ("legend", "ops"): self.legend.ops,
            ("legend", "omit"): self.legend.omit,
        }
        for table, ops in tables.items():
            if op := next((op for op in ops if op not in known), None):
                raise Invalid(
                    f"there is no such op at {self.level} level", *table, op, hint=suggest(op, known)
                )
        if self.level == "source":
            self._check_source()
        else:
            self.rows.check()
        if self.runner and self.shuffle:
            raise Invalid("no language knows an item's shuffled symbols, so none can run it", "runner")
        self._check_legend()
        return self

    def _check_source(self) -> None:
        for op, forms in self.ops.items():
            if len(forms) != 1:
                raise Invalid("at source level an op has one form", "ops", op)
        if "wrap" in self.language.syntax.forms and self.shuffle:
            hint = 'write wrap = "" in [ops], and every result wraps by itself'
            raise Invalid("a form for 'wrap' would use operators whose meanings change", "shuffle", hint=hint)

    def _check_legend(self) -> None:
        for op, meaning in self.legend.ops.items():
            own = [*OPS[op].operands] if self.level == "source" else self.rows.operands(op)
            if wrong := next((name for name in PLACEHOLDER.findall(meaning) if name not in own), None):
                raise Invalid(f"'{op}' has no {{{wrong}}}", "legend", "ops", op, hint=suggest(wrong, own))
        shuffled = [op for group in SHUFFLED for op in group] if self.level == "source" else self.ops
        if self.shuffle and (self.legend.text is not None or {*self.legend.omit} & {*shuffled}):
            key = "omit" if self.legend.text is None else "text"
            hint = "word each op in [legend.ops] instead"
            raise Invalid(
                "with `shuffle`, each item's legend must show its symbols", "legend", key, hint=hint
            )

    @property
    def on_tape(self) -> bool:
        """Whether the text has a pointer and steps, so that one can ask for the state after a step."""
        return self.level in ("tape", "explicit")

    @cached_property
    def placeholders(self) -> str:
        """The brackets of the legend. `Z{cell}>{target}` is shown as `Z«cell»>«target»`."""
        forms = self.row_prefix + "".join(_texts_in([*self.ops.values(), self.mnemonics]))
        if self.level == "tape" and not OPERAND.search(forms):
            return ANGLES
        unused = (pair for pair in _BRACKETS if pair[0] not in forms and pair[1] not in forms)
        return self.legend.placeholders or next(unused, _BRACKETS[-1])

    @cached_property
    def rows(self) -> "RowForms":
        """The forms of an encoding below the source level."""
        from benchfck.toolchain.encodings.row_forms import RowForms  # source text needs none of the tape

        return RowForms(self)

    @cached_property
    def language(self) -> Language:
        """The printer and parser of an encoding at the source level. An empty form counts as none."""
        forms = {"program": "{body}", "argument": "{name}"} | {
            op: own[0] for op, own in self.ops.items() if own[0].strip()
        }
        helpers = {op: text.strip() for op, text in self.helpers.items() if op in forms and text.strip()}
        by_lines = self.layout == "lines"
        names = self.variable, self.reserved
        return language_of(
            Syntax(forms, self.precedence, by_lines, self.comma, *names, helpers, self.allows, self.binds_as)
        )


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value]
    return [
        text for part in (value.values() if isinstance(value, dict) else value) for text in _texts_in(part)
    ]


def load_encoding(document: Document) -> EncodingSpec:
    if len(document.origins) < 2:
        return validate(EncodingSpec, document)
    document = _with_what_holds(document)
    try:
        return EncodingSpec.model_validate(document.data)
    except ValidationError:
        # Its own forms may clash with an inherited one that it can do without, as `^` for `multiply` does.
        return validate(EncodingSpec, _without_inherited_extras(document))


def _with_what_holds(document: Document) -> Document:
    """Some keys hold only for the forms beside them, so `extends` does not always pass them on."""
    data = dict(document.data)
    if data.get("shuffle") is True and document.distance("runner") > document.distance("shuffle"):
        data.pop("runner", None)
    if isinstance(data.get("ops"), dict) and data["ops"].get("wrap") == "":
        shifts = [op for op in ("safe_shift_left", "safe_shift_right") if document.distance("ops", op)]
        data["ops"] = {op: form for op, form in data["ops"].items() if op not in shifts}
    if isinstance(data.get("legend"), dict):
        data["legend"] = _legend_that_holds(document)
    return replace(document, data=data)


def _legend_that_holds(document: Document) -> dict[str, Any]:
    """That the program is Python 3 would be untrue in a file that extends `python` and changes `add`."""
    legend, distance = dict(document.data["legend"]), document.distance
    changes = document.data.keys() - _NOT_SYNTAX
    for key in {"text", "omit"} & legend.keys():
        if any(distance(change) < distance("legend", key) for change in changes):
            del legend[key]
    if "text" in legend and any(distance("legend", key) < distance("legend", "text") for key in legend):
        del legend["text"]
    if legend.get("placeholders") == ANGLES and distance("legend", "placeholders"):
        del legend["placeholders"]
    return legend


def _without_inherited_extras(document: Document) -> Document:
    """The spec without the inherited forms that a rewrite of the program can stand in for."""
    data = dict(document.data)
    if isinstance(data.get("allows"), list) and document.distance("allows"):
        data["allows"] = [allowance for allowance in data["allows"] if allowance != "array_of"]
    if isinstance(data.get("ops"), dict):
        inherited = [op for op in EXTRAS if document.distance("ops", op)]
        data["ops"] = {op: form for op, form in data["ops"].items() if op not in inherited}
    return replace(document, data=data)
