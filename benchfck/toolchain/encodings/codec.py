"""An encoding's printer and parser for one item."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from benchfck.base.seeds import Rng, Seed
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec
from benchfck.toolchain.encodings.source.ops import SHUFFLED
from benchfck.toolchain.encodings.source.source_codec import SourceCodec
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.machine.program import SYMBOLS

if TYPE_CHECKING:
    from benchfck.toolchain.encodings.row_codec import RowCodec


AnyCodec: TypeAlias = "RowCodec | SourceCodec"
_UNSHUFFLED: dict[str, "RowCodec"] = {}


def print_in(codec: AnyCodec, source: Program, brainfuck: str) -> str:
    """A compiled program, at whichever level the encoding prints."""
    return codec.print(source) if isinstance(codec, SourceCodec) else codec.print(brainfuck)


def _symbol_groups(spec: EncodingSpec) -> list[dict[str, str]]:
    """The symbols before any shuffle, in the groups within which they may change places."""
    if spec.level == "source":
        forms = spec.language.syntax.forms
        groups = [group for group in SHUFFLED if spec.shuffle and group.keys() <= forms.keys()]
        return [{op: forms[op] for op in group} for group in groups]
    if spec.level == "tape":
        shown = (spec.mnemonics.get(op) or spec.ops[op][0] for op in spec.rows.kinds)
        return [dict(zip(SYMBOLS, shown, strict=True))]
    return [{op: spec.mnemonics[op] for op in spec.rows.kinds if spec.mnemonics}]


def codec_with(spec: EncodingSpec, symbols: Mapping[str, str]) -> AnyCodec:
    """The codec of a task that shows these symbols."""
    if spec.level == "source":
        return SourceCodec(spec, symbols if spec.shuffle else {})
    from benchfck.toolchain.encodings.row_codec import ExplicitCodec, TapeCodec  # loads the tape

    codec = TapeCodec if spec.level == "tape" else ExplicitCodec
    if spec.shuffle:
        return codec(spec, symbols)
    if (declaration := spec.model_dump_json()) not in _UNSHUFFLED:
        _UNSHUFFLED[declaration] = codec(spec, _symbol_groups(spec)[0])
    return _UNSHUFFLED[declaration]


def usual_codec(spec: EncodingSpec) -> AnyCodec:
    """The codec before any shuffle."""
    return codec_with(spec, {op: symbol for group in _symbol_groups(spec) for op, symbol in group.items()})


def codec_for(spec: EncodingSpec, seed: Seed) -> AnyCodec:
    """The codec of the item with this seed. After a shuffle, no symbol has its usual meaning."""
    if not spec.shuffle:
        return codec_with(spec, {})
    rng, symbols = Rng(seed, "symbols", spec.name), dict[str, str]()
    for group in _symbol_groups(spec):
        shown = list(group.values())
        while any(map(str.__eq__, shown, group.values())):
            shown = rng.shuffled(shown)
        symbols.update(zip(group, shown, strict=True))
    return codec_with(spec, symbols)
