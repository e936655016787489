import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from outsider import compact_rows, run_brainfuck, run_rows, verbose_rows

from benchfck import InputError, execute
from benchfck.api.one_program import load_codec
from benchfck.base.errors import Source
from benchfck.base.specs import shipped_specs
from benchfck.toolchain.encodings.legend import legend

PROGRAM = ",[->>+++<<]."
# Written out from the format's definition. No tool regenerates these.
TEXTS = {
    "E0": PROGRAM,
    "E2": "I0\nZ0>7\n-0\nM2*2\n+2*3\nM0*2\nN0>2\nO0",
    "E3": """INPUT cell 0
JUMP_IF_ZERO cell 0 target 7
SUBTRACT cell 0 count 1
MOVE cell 2 count 2
ADD cell 2 count 3
MOVE cell 0 count 2
JUMP_IF_NONZERO cell 0 target 2
OUTPUT cell 0""",
    "words": "read begin down right right up up up left left end write",
    "english": """0. Read a byte into cell 0.
1. Go to row 7 if cell 0 is zero.
2. Subtract 1 from cell 0.
3. Move 2 places, to cell 2.
4. Add 3 to cell 2.
5. Move 2 places, to cell 0.
6. Go to row 2 unless cell 0 is zero.
7. Print cell 0.""",
}


@pytest.fixture
def spec(tmp_path):
    def write(text):
        (tmp_path / "own.toml").write_text(text, encoding="utf-8")
        return tmp_path / "own.toml"

    return write


@pytest.mark.parametrize("name", TEXTS)
def test_fixed_texts(name):
    codec = load_codec(name, 0)
    assert codec.print(PROGRAM) == TEXTS[name]
    assert codec.parse(Source(TEXTS[name])) == PROGRAM
    run = execute(TEXTS[name], b"\2", encoding=name)
    assert (run.output, run.steps, run.cells) == (b"\0", 21, b"\0\0\6")


def test_fixed_text_with_permuted_mnemonics():
    codec = load_codec("mnemonics", 0)
    rows = "{input} 0|{jump_if_zero} 0 7|{subtract} 0 1|{move} 2 2|{add} 2 3|{move} 0 2|{jump_if_nonzero} 0 2"
    assert codec.print(PROGRAM) == (rows + "|{output} 0").replace("|", "\n").format(**codec.symbols)
    assert f"`{codec.symbols['add']} <cell> <count>`: add <count> to cell <cell>" in legend(codec)


@pytest.mark.parametrize(
    ("carrier", "text"),
    [
        ("expanded", "I0 Z0>11 -0 M1 M2 +2 +2 +2 M1 M0 N0>2 O0"),
        ("omitted", "I0 Z0>5 -0 +2*3 N0>2 O0"),
    ],
)
def test_fixed_texts_of_the_other_carriers(spec, carrier, text):
    codec = load_codec(spec(f'extends = "E2"\ncarrier = "{carrier}"\nseparator = " "'), 0)
    assert codec.print(PROGRAM) == text
    assert codec.parse(Source(text)) == PROGRAM


def test_other_scripts_and_reordered_operands(spec):
    path = spec(
        'extends = "E2"\nseparator = "؛ "\nrow_prefix = "({row}) "\n[ops]\n'
        'add = "أضف {count} إلى {cell}"\nmove = "{count}步到{cell}"\njump_if_zero = "{target}←{cell}"'
    )
    text = "(0) I0؛ (1) 7←0؛ (2) -0؛ (3) 2步到2؛ (4) أضف 3 إلى 2؛ (5) 2步到0؛ (6) N0>2؛ (7) O0"
    assert load_codec(path, 0).print(PROGRAM) == text
    assert execute(text, b"\2", encoding=path).cells == b"\0\0\6"


@given(st.integers(0, 255), st.integers(0, 200))
def test_all_encodings_are_in_one_state_after_every_step(value, step):
    program = ",[->>+++[-<++>]<<]>."
    expected = run_brainfuck(program, [value], step)
    for name, rows in (("E2", compact_rows), ("E3", verbose_rows)):
        found = run_rows(rows(load_codec(name, 0).print(program)), [value], step)
        assert (found.pointer, found.tape, found.output) == (expected.pointer, expected.tape, expected.output)


def test_no_symbol_keeps_its_meaning():
    drawn = [load_codec("E1", seed).symbols for seed in range(100)]
    assert all(sorted(s.values()) == sorted(s) and all(k != v for k, v in s.items()) for s in drawn)
    assert len({tuple(symbols.values()) for symbols in drawn}) > 95


@pytest.mark.parametrize(
    "name", [name for name in shipped_specs("encoding") if load_codec(name, 0).spec.on_tape]
)
def test_a_legend_explains_every_unit_and_what_a_step_is(name):
    codec = load_codec(name, 3)
    forms = re.findall(r"^`(.+)`: ", legend(codec), re.M)
    patterns = [re.sub(r"<\w+>", r"\\d+", re.escape(form)) for form in forms]
    units = [codec.write(column[:, None]) for column in codec.units(PROGRAM + ">+--").T]
    assert all(any(re.fullmatch(pattern, unit) for pattern in patterns) for unit in units)
    assert "one step" in legend(codec)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I0\nQ0", ":2:1: this is not E2 text"),
        ("I0\n+1", ":2:1: the pointer is not on this cell"),
        ("M3*2", ":1:1: the count is not the distance"),
        ("+0*0", "at least 1"),
        ("I0\nZ0>1\n-0\nN0>2", ":2:1: a jump's target"),
        ("Z0>1", "never closed"),
        ("M30000*30000", "the tape ends"),
        ("+0*999999999", "over 2,000,000 instructions"),
    ],
)
def test_every_operand_is_checked(text, words):
    with pytest.raises(InputError, match=words):
        execute(text, encoding="E2")


def test_the_length_limit():
    assert execute("+" * 2_000_000).steps == 2_000_000
    with pytest.raises(InputError, match="1:2000001: the program passes the limit"):
        execute("+" * 9_000_000)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('extends = "E0"\n[ops]\nadd = "-"', "reads the same as"),
        ('extends = "E0"\n[ops]\nadd = "--"', "is a prefix of"),
        ('extends = "E0"\n[ops]\nadd = ""', "cannot be empty"),
        ('extends = "E0"\n[ops]\nadd = "a{cell}"', "has no {cell}"),
        ('extends = "E0"\n[ops]\nrigth = "r"', "did you mean 'right'"),
        ('level = "tape"\n[ops]\nright = "r"', "'left' is missing"),
        ('extends = "words"\n[ops]\nadd = "down down"', "is a prefix of"),
        ('extends = "E2"\n[ops]\nadd = "+{cell}{count}"', "adjacent numbers"),
        ('extends = "E2"\n[ops]\nadd = "+{cell}0{count}"', "adjacent numbers"),
        ('extends = "E2"\nseparator = ""\nrow_prefix = "{row}:"', "adjacent numbers"),
        ('extends = "E2"\n[ops]\nadd = "+{cell}"', "loses {count}"),
        ('extends = "E2"\n[ops]\njump_if_zero = "Z{target}"', "loses {cell}"),
        ('extends = "E2"\n[ops]\ninput = "I{cel}"', "did you mean 'cell'"),
        ('extends = "E2"\n[ops]\nadd = "Z{count}>{cell}"', "reads the same as"),
        ('extends = "E2"\nshuffle = true', "no mnemonics"),
        ('extends = "E2"\nrow_prefix = "\\r"', "carriage return"),
    ],
)
def test_an_ambiguous_or_incomplete_encoding_is_refused_on_load(spec, text, words):
    with pytest.raises(InputError) as error:
        load_codec(spec(text), 0)
    assert words in str(error.value)
    assert re.search(r"\.toml:\d+: ", str(error.value))


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        (
            'extends = "E0"\n[ops]\nadd = ["+", "+{count}"]\nsubtract = ["-", "-{count}"]\n'
            'right = [">", ">{count}"]\nleft = ["<", "<{count}"]',
            ",[->2+3<2].",
        ),
        (
            'extends = "E0"\nseparator = " "\nrow_prefix = "{row}:"',
            "0:, 1:[ 2:- 3:> 4:> 5:+ 6:+ 7:+ 8:< 9:< 10:] 11:.",
        ),
        (
            'extends = "E2"\ncarrier = "omitted"\nindent = "  "\n[ops]\n'
            'add = "addi r{cell}, r{cell}, {count}"\n'
            'jump_if_zero = "while m[{cell}]:"\njump_if_nonzero = "end"',
            "I0\nwhile m[0]:\n  -0\n  addi r2, r2, 3\nend\nO0",
        ),
        ('extends = "cells"', "m[0] = read()\nwhile m[0] != 0:\n    m[0] -= 1\n    m[2] += 3\nwrite(m[0])"),
    ],
    ids=["counts", "numbers", "nested", "cells"],
)
def test_fixed_texts_with_counts_numbers_and_nesting(spec, settings, text):
    codec = load_codec(spec(settings), 0)
    assert codec.print(PROGRAM) == text
    assert codec.parse(Source(text)) == PROGRAM


def test_a_repeated_operand_must_agree(spec):
    with pytest.raises(InputError, match="the same each time"):
        execute("r0 = r1 + 2", encoding=spec('extends = "E2"\n[ops]\nadd = "r{cell} = r{cell} + {count}"'))


def test_a_legend_in_the_authors_words_follows_the_shuffle(spec):
    codec = load_codec(
        spec('extends = "E1"\n[legend]\nintro = "Légende :"\n[legend.ops]\nadd = "ajoute 1"'), 3
    )
    assert legend(codec).startswith("Légende :\n")
    assert f"`{codec.symbols['+']}`: ajoute 1" in legend(codec)


def test_placeholders_are_not_confused_with_a_forms_own_text(spec):
    assert "`Z«cell»>«target»`" in legend(load_codec(spec('extends = "E2"'), 0))
    assert "`Z<cell>><target>`" in legend(load_codec("E2", 0))
