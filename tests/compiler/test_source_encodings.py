"""Source-level encodings. CPython and a C compiler run their text, and know nothing of the package."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from outsider import run_python

from benchfck import InputError, execute, lower
from benchfck.api.one_program import load_codec
from benchfck.base.errors import Source
from benchfck.toolchain.compiler.population import random_program
from benchfck.toolchain.encodings.legend import legend
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.interpreter import interpret

IR = """input x
array m = [1, 2, 3]
let n = 3
while n != 0 {
    if x < 9 { m[x] = (x + 1) * 2 } else { x = x // n }
    n -= 1
}
output m[2] - x"""
# Written out from each spec's forms. No tool regenerates these.
TEXTS = {
    "python": """x = read()
m = [1, 2, 3]
n = 3
while n != 0:
    if x < 9:
        m[x % 3] = (x + 1) * 2
    else:
        x = x // n
    n = n - 1
write((m[2] - x) % 256)""",
    "c": """#include <stdio.h>

int main(void) {
    unsigned char x = getchar();
    unsigned char m[3] = {1, 2, 3};
    unsigned char n = 3;
    while (n != 0) {
        if (x < 9) {
            m[x % 3] = (x + 1) * 2;
        } else {
            x = x / n;
        }
        n = n - 1;
    }
    putchar(m[2] - x);
}""",
    "javascript": """let x = read();
const m = [1, 2, 3];
let n = 3;
while (n !== 0) {
  if (x < 9) {
    m[x % 3] = (x + 1) * 2;
  } else {
    x = Math.floor(x / n);
  }
  n = n - 1;
}
write((m[2] - x) & 0xff);""",
    "postfix": """read -> x
[1, 2, 3] -> m
3 -> n
begin n 0 != while
  x 9 < if
    x 1 + 2 * x !m
  else
    x n / -> x
  end
  n 1 - -> n
repeat
2 @m x - write""",
}
AWKWARD = [
    "input x; output 0 - x; output x * x * x * x * x; output (x - 200) // 3; output (x - 200) % 7",
    "input x, y; output x // y; output x % y; output x // 0; output x % (y - y)",
    "input x, y; output x - (y - 3); output x // (y * 2); output -x * 3; output u8(not x < y and y != 0) + 1",
    "input x; array m[5]; m[x - 9] = x; m[m[x] + 255] += 250; output m[x * 7]; output m[9]",
    "input class, int; let read = class + int; let main = read * 2; "
    "let EOF = main; let None = EOF; output None",
    "input div; proc write(char, lambda: bool) -> bool { return lambda or char > 7 } "
    "output u8(write(div, false)) // div",
    "input x; let a = x < 3; let b = (x > 9) == a; if b { } else { output u8(a) } output u8(b)",
]
POP = "def pop(s):\n    s[0] = (s[0] + 1) % 256\n    return s[0]\n"
VALUES = [0, 1, 2, 7, 128, 200, 255]


def cases(count):
    """Each program, a few of its inputs, and what the IR prints on them."""
    programs = [load_program(Source(text)) for text in AWKWARD] + [
        random_program("source", n) for n in range(count)
    ]
    for program in programs:
        inputs = [
            [VALUES[(lane + 3 * n * lane) % 7] for n in range(len(program.inputs))] for lane in range(7)
        ]
        printed = interpret(program, np.array(inputs, np.uint8).reshape(7, -1).T).printed
        yield program, [(data, printed.of(lane)) for lane, data in enumerate(inputs)]


@pytest.mark.parametrize("name", TEXTS)
def test_fixed_texts(name):
    assert lower(IR, name) == TEXTS[name]
    run = execute(TEXTS[name], b"\5", encoding=name)
    assert (run.output, run.steps) == (b"\7", 15)


@pytest.mark.parametrize(
    "count", [60, pytest.param(600, marks=pytest.mark.slow), pytest.param(10_000, marks=pytest.mark.optin)]
)
def test_cpython_runs_the_python_text(count):
    codec = load_codec("python", 0)
    for program, runs in cases(count):
        text = codec.print(program)
        assert [(data, run_python(text, data)) for data, _ in runs] == runs, text


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
@pytest.mark.parametrize(
    "count", [8, pytest.param(100, marks=pytest.mark.slow), pytest.param(1_500, marks=pytest.mark.optin)]
)
def test_a_c_compiler_runs_the_c_text(tmp_path, count):
    codec = load_codec("c", 0)
    for program, runs in cases(count):
        (tmp_path / "p.c").write_text(text := codec.print(program))
        subprocess.run(
            ["cc", "-std=c99", "-pedantic-errors", "-ftrapv", "-w", "p.c"], cwd=tmp_path, check=True
        )
        for data, output in runs:
            done = subprocess.run([tmp_path / "a.out"], input=bytes(data), capture_output=True, check=True)
            assert [*done.stdout] == output, text


MEANINGS = {
    "«left» plus «right»": lambda a, b: (a + b) % 256,
    "«left» minus «right»": lambda a, b: (a - b) % 256,
    "«left» times «right»": lambda a, b: a * b % 256,
    "«left» divided by": lambda a, b: a // b,
    "the remainder": lambda a, b: a % b,
}


@pytest.mark.parametrize("seed", range(5))
def test_the_legend_of_swapped_says_what_its_operators_do(seed):
    told = legend(load_codec("swapped", seed))
    symbols = {words: re.search(rf"^`«left» (\S+) «right»`: {words}", told, re.M)[1] for words in MEANINGS}
    assert all(map(str.__ne__, symbols.values(), ["+", "-", "*", "//", "%"]))
    for words, symbol in symbols.items():
        run = execute(f"x = read()\nwrite(x {symbol} 7)", b"\xfe", encoding="swapped", seed=seed)
        assert [*run.output] == [MEANINGS[words](254, 7)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = read()\nwrite(x + 1)", ":2:7: this value may lie outside 0 to 255"),
        ("x = read()\nwrite(7 // x)", "this divisor may be 0"),
        ("x = read()\n  write(x)", ":2:3: did not expect an indented line"),
        ("write(y)", "unknown name 'y'"),
        ("x = read()\nm = [1, 2]\nfor i in range(3):\n    write(m[i])", "this index may lie outside"),
        (f"{POP}m = [0]\nm[pop(m) % 1] = pop(m)", "depends on the order"),
        ("import os", "did not expect 'os'"),
        ("write(" + "(" * 5000 + "1" + " + 1)" * 5000 + ")", "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_text_that_python_would_run_otherwise_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        execute(text, encoding="python")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('extends = "python"\n[ops]\nsubtract = "{left} + {right}"', "reads both as"),
        ('extends = "c"\n[ops]\nif = "if ({condition}) {body}"', "has ended|reads both as"),
        ('extends = "postfix"\n[ops]\nadd = "{left} + {right}"', "has ended|reads both as"),
        ('extends = "python"\n[ops]\nadd = "{left} + 1"', "loses {right}"),
        ('extends = "python"\n[ops]\nwhile = ""', "there is no form for 'while'"),
        ('extends = "python"\n[ops]\nwhiel = "x"', "did you mean 'while'"),
    ],
)
def test_an_ambiguous_or_incomplete_spec_is_refused_on_load(write, text, words):
    with pytest.raises(InputError, match=rf"(?s)own\.toml:\d+: .*({words})"):
        load_codec(write("own.toml", text), 0)


def test_a_legend_that_names_a_language_is_not_passed_on_to_another(write):
    own = load_codec(write("own.toml", 'extends = "python"\n[ops]\nadd = "{left} plus {right}"'), 0)
    assert "Python 3" not in legend(own)
    assert "plus" in legend(own)
