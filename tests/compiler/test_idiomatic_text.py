"""Loops, exits, procedures and bits at source level, and wraps only where some input needs them."""

import pytest
from compiler.constructs import CASES, EXAMPLE, example
from outsider import run_python

from benchfck import InputError, execute
from benchfck.base.errors import Source
from benchfck.base.specs import load_document
from benchfck.toolchain.encodings.codec import codec_for
from benchfck.toolchain.encodings.encoding_spec import load_encoding
from benchfck.toolchain.encodings.legend import legend
from benchfck.toolchain.encodings.source.ops import EXTRAS, OPS, Term
from benchfck.toolchain.encodings.source.to_program import ToProgram
from benchfck.toolchain.encodings.source.wrapping import Wrapper
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.value_ranges import bounds
from benchfck.toolchain.ir.walker import walk

SHIPPED = ["python", "c", "javascript", "swapped", "postfix"]
# Written out from each spec's forms. No tool regenerates these.
TEXTS = {
    "python": """def swap(a, i, j):
    t = a[i]
    a[i] = a[j]
    a[j] = t
def fold(n, v):
    if n == 0:
        return v
    return fold(n - 1, v >> 1) + fold(n - 1, (v & 15) | 64)
x = read()
m = [x, 7, x ^ 9, 200]
for i in range(len(m)):
    if m[i] == 7:
        continue
    if m[i] > 250:
        break
    swap(m, 0, i)
    write(fold(1, (m[0] << 1) % 256))""",
    "c": """#include <stdio.h>
static void swap(unsigned char a[], unsigned char i, unsigned char j) {
    unsigned char t = a[i];
    a[i] = a[j];
    a[j] = t;
}
static unsigned char fold(unsigned char n, unsigned char v) {
    if (n == 0) {
        return v;
    }
    return fold(n - 1, v >> 1) + fold(n - 1, (v & 15) | 64);
}

int main(void) {
    unsigned char x = getchar();
    unsigned char m[4] = {x, 7, x ^ 9, 200};
    for (int i = 0; i < 4; i++) {
        if (m[i] == 7) {
            continue;
        }
        if (m[i] > 250) {
            break;
        }
        swap(m, 0, i);
        putchar(fold(1, m[0] << 1));
    }
}""",
}


def codec_of(encoding):
    return codec_for(load_encoding(load_document(encoding, "encoding")), 0)


def printed(ir, encoding="python"):
    return codec_of(encoding).print(load_program(Source(ir)))


@pytest.mark.parametrize("name", TEXTS)
def test_fixed_texts(name):
    assert printed(EXAMPLE.replace("fold(3", "fold(1"), name) == TEXTS[name]


def test_cpython_agrees_on_every_input():
    text = printed(EXAMPLE)
    assert [run_python(text, [x]) for x in range(256)] == [example(x) for x in range(256)]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """An encoding with no optional form."""
    path = tmp_path_factory.mktemp("bare") / "bare.toml"
    blanks = "".join(f'{op} = ""\n' for op in sorted(EXTRAS))
    path.write_text(f'extends = "python"\nallows = []\n[ops]\n{blanks}')
    return path


@pytest.mark.parametrize("name", [*SHIPPED, "bare"])
def test_every_construct_reads_back_with_its_meaning(name, bare):
    codec = codec_of(bare if name == "bare" else name)
    for case, (ir, output, _) in CASES.items():
        text = codec.print(load_program(Source(f"input x\n{ir}")))
        assert walk(codec.parse(Source(text)), [5]).output == output, case
        if name in ("python", "bare"):
            assert run_python(text, [5]) == output, text
        if name == "bare":
            assert not {"for", "break", "continue", "^", "<<"} & {*text.split()}, text


@pytest.mark.parametrize("name", ["python", "c", "javascript", "swapped"])
def test_known_values_need_no_wrap(name):
    ir = "let x = 3; x = x + 4; array t = [3, 0, 2, 1]; x = t[x - 5]; if x > 1 { x -= 2 } else { x -= 9 }"
    text = printed(f"{ir}; output x", name)
    assert not any(wrap in text for wrap in ("256", "0xff", "(unsigned char)", "% 4", "& 3"))
    assert execute(text, encoding=name).output == b"\0"


@pytest.mark.parametrize(
    ("name", "line"),
    [("python", "m[(j - 1) % 32]"), ("c", "m[(j - 1) & 31]"), ("javascript", "m[(j - 1) & 31]")],
)
def test_an_index_wraps_once(name, line):
    assert line in printed("input x; array m[32]; for j in range(x) { output m[j - 1] }", name)


def test_bitwise_operators_get_brackets_that_python_does_not_need():
    text = printed("input x; if x & 1 == 1 { output x ^ 3 ^ x // 2 & 9 }")
    assert text == "x = read()\nif (x & 1) == 1:\n    write(x ^ 3 ^ ((x // 2) & 9))"


def test_a_wrap_stands_only_where_some_input_needs_it():
    ir = "input x; let a = x | 1; let b = 90; while a != b { if a > b { a -= b } else { b -= a } }"
    lines = printed(f"{ir}; output 7 // a; output a + 210; output a + 211; output 7 // (a - 1)").split("\n")
    assert "        a = a - b" in lines and "        b = b - a" in lines
    assert lines[-4:] == ["write(7 // a)", "write(a + 210)", "write((a + 211) % 256)", "write(div(7, a - 1))"]


def test_the_first_suites_text_is_kept_unless_the_encoding_is_idiomatic(write):
    ir = "input x; let a = x % 9; if a == 0 { } else if a == 1 { output a + 1 }; output a + 1"
    ending = "else:\n    if a == 1:\n        write((a + 1) % 256)\nwrite((a + 1) % 256)"
    assert printed(ir).endswith(ending)
    own = write("own.toml", 'extends = "python"\nidiomatic = true')
    assert printed(ir, own).endswith("elif a == 1:\n    write(a + 1)\nwrite(a + 1)")
    assert legend(codec_of(own)).startswith("The program is Python 3.")


def test_a_bound_that_would_move_is_copied_where_the_language_reads_it_again():
    ir = "input n; for i in range(n & 3) { n += 1 }"
    assert "range(n & 3)" in printed(ir)
    text = printed(ir, "javascript")
    assert "let stop = n & 3;\nfor (let i = 0; i < stop; i++)" in text
    with pytest.raises(InputError, match="bound may change"):
        execute(text.replace("< stop", "< n"), encoding="javascript")
    assert "i < (n & 3);" in printed("input n; for i in range(n & 3) { }", "c")


@pytest.mark.parametrize("name", ["swapped", "postfix"])
def test_a_legend_has_the_optional_forms_only_of_its_program(name):
    codec = codec_of(name)
    old, new = (legend(codec, printed(ir, name)) for ir in ("input x; output x + 1", EXAMPLE))
    for words in ("the bits that are set", "the caller's own array", "<<"):
        assert words in new and words not in old
    assert set(old.split("\n")[:-2]) < set(new.split("\n"))


def test_python_prints_only_what_cpython_compiles():
    def nested(loops, indexes):
        value = "m[1 - " * indexes + "x" + "]" * indexes
        return printed(
            f"input x; array m[3]\n{'while x > 250 {' * loops} x = {value} {'}' * loops}\noutput x"
        )

    assert run_python(nested(20, 25), [255]) == [0]
    with pytest.raises(InputError, match="nests 21 loops, and 'python' allows at most 20"):
        nested(21, 1)


def test_a_form_of_ones_own_displaces_an_inherited_optional_one(write):
    own = write("own.toml", 'extends = "python"\n[ops]\nmultiply = "{left} ^ {right}"')
    assert (
        execute(printed("input x; output x * 2; output x ^ 2", own), b"\7", encoding=own).output == b"\16\5"
    )


def test_an_op_that_is_not_handled_is_an_error(monkeypatch):
    monkeypatch.setitem(OPS, "halt", OPS["pass"])
    syntax = codec_of("python").syntax
    with pytest.raises(AssertionError, match="halt"):
        ToProgram([Term("halt")], syntax, {})
    with pytest.raises(AssertionError, match="halt"):
        Wrapper(codec_of("python").spec, {}, {}, idiomatic=False, reading=False).block([Term("halt")], {})


@pytest.mark.parametrize("operator", ["+", "-", "*", "&", "|", "^", "//", "%", "<<", ">>"])
def test_bounds_hold_every_result(operator):
    ends = [1, 2, 5, 8] if operator in ("//", "%", "<<", ">>") else [-8, -5, 0, 3, 8]
    ranges = [(low, high) for low in ends for high in ends if low <= high]
    apply = eval(f"lambda a, b: a {operator} b")
    for left in ranges:
        for right in ranges:
            low, high = bounds(operator, left, right)
            results = [
                apply(a, b) for a in range(left[0], left[1] + 1) for b in range(right[0], right[1] + 1)
            ]
            assert low <= min(results) and max(results) <= high
