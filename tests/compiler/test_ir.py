import itertools
import operator

import pytest

from benchfck import InputError, execute, lower
from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.evaluation import Unfinished
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.printer import print_program

OPERATORS = {
    "+": lambda x, y: (x + y) % 256,
    "-": lambda x, y: (x - y) % 256,
    "*": lambda x, y: x * y % 256,
    "//": lambda x, y: x // y if y else 0,
    "%": lambda x, y: x % y if y else x,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda x, y: (x << y) % 256,
    ">>": operator.rshift,
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def load(text):
    return load_program(Source(text, "p.ir"))


@pytest.mark.parametrize("symbol", OPERATORS | COMPARISONS)
def test_each_operator_on_every_pair(symbol):
    value = f"x {symbol} y" if symbol in OPERATORS else f"u8(x {symbol} y)"
    printed = interpret(load(f"input x, y\noutput {value}"), domain(2)).printed
    meaning = (OPERATORS | COMPARISONS)[symbol]
    assert printed.bytes[0].tolist() == [meaning(x, y) for x in range(256) for y in range(256)]


@pytest.mark.parametrize(
    ("text", "data", "output"),
    [
        ("output 2 + 3 * 4 - -1; output (2 + 3) * 4; output 9 - 3 - 2", [], [15, 20, 4]),
        ("output u8(true or false and false); output u8(not true or true)", [], [1, 1]),
        ("param k = 7 # seven\ninput x\nx *= k; x //= 2; x %= 100; x -= 1; output x", [50], [46]),
        ("input x\nif x < 3 { output 1 } else if x < 9 { output 2 } else { output 3 }", [3], [2]),
        ("input x\nwhile x != 0 { output x % 10; x //= 10 }", [207], [7, 0, 2]),
        ("proc f(a) -> u8 { a += 1; return a * a }\ninput x\noutput f(f(x)); output x", [2], [100, 2]),
        ("input x\narray m = [3, 1, 4]\nm[x] += m[5]; output m[1]; output m[m[0]]", [4], [5, 3]),
        ("let n = 2\nwhile n != 0 { array m[2]; m[n] += n; output m[0] + m[1]; n -= 1 }", [], [2, 1]),
        ("proc f(i) -> u8 { array t = [7, 9]; return t[i] }\noutput f(0) + f(3)", [], [16]),
        ("input array\nlet arrays = array\narray = array + arrays\noutput array", [4], [8]),
        ("input a, b, c\noutput c; output a - b", [1, 2, 3], [3, 255]),
    ],
)
def test_fixed_programs_compile_to_their_meaning(text, data, output):
    assert list(execute(lower(text, "E0"), bytes(data)).output) == output
    assert load(print_program(load(text))) == load(text)


def test_the_sample_of_three_inputs_holds_corners_and_small_values():
    sample = set(map(tuple, domain(3).T.tolist()))
    assert len(sample) == domain(3).shape[1] == 65_536
    assert sample >= set(itertools.product((0, 1, 127, 128, 254, 255), repeat=3))
    assert sum(max(column) < 16 for column in sample) > 3000


def test_coverage_is_by_input():
    found = interpret(load("input x\nif x > 253 { x = 0 }\noutput x"), domain(1))
    assert found.covering.nonzero()[0].tolist() == [254, 255]


@pytest.mark.parametrize("body", ["", "output x", "x += y\n" * 500], ids=["empty", "printing", "long"])
def test_an_endless_loop_is_given_up(body):
    with pytest.raises(Unfinished):
        interpret(load(f"input x, y\nwhile true {{ {body} }}"), domain(2))


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("input value\noutput valeu", "2:8", "did you mean 'value'"),
        ("input x\nif x { output 1 }", "2:4", "expected a bool, found a u8"),
        ("input x\noutput x < 3", "2:10", "convert it with u8"),
        ("input x\noutput x / 2", "2:10", "division is written //"),
        ("output 256", "1:8", "does not fit a u8"),
        ("output " + "9" * 5000, "1:8", "does not fit a u8"),
        ("param k = 1\nk = 2", "2:1", "cannot change"),
        ("param k\noutput k", "1:7", "has no value"),
        ("let a = 1\nlet a = 2", "2:5", "already defined"),
        ("if true { let a = 1 }\noutput a", "2:8", "unknown name 'a'"),
        ("let a: int = 1", "1:8", "the types are u8 and bool"),
        ("proc f(a) -> u8 { if a < 1 { return a } }", "1:6", "can end without a result"),
        ("proc f(a) -> u8 { while true { break } }", "1:6", "can end without a result"),
        ("proc f(a) -> u8 { return }", "1:19", "must return a u8"),
        ("proc f(a) { return a }", "1:20", "write `-> u8`"),
        ("proc f() { }\noutput f()", "2:8", "has no result"),
        ("return 1", "1:1", "not inside a procedure"),
        ("proc f() { break }\nwhile true { f() }", "1:12", "not inside a loop"),
        ("for i in range(3) { i += 1 }", "1:21", "counts a `for`"),
        ("for i in range(3) { }\noutput i", "2:8", "unknown name 'i'"),
        ("for i in range(9, 0, -1) { }", "1:20", "range(a, b)"),
        ("array m[2]\nfor v in m { }", "2:12", "for i in range(n)"),
        ("while true { brake }", "1:14", "did you mean 'break'"),
        ("output u8(true && true)", "1:17", "joined with `and`"),
        ("output u8(true & true)", "1:11", "expected a u8"),
        ("array m = [true]", "1:12", "expected a u8"),
        ("proc m() { }\narray m[2]\nlen(m)", "3:1", "not a statement"),
        ("output len(3)", "1:8", "the name of one array"),
        ("array m[256]\noutput len(m)", "2:8", "does not fit a u8"),
        ("proc f(a: array) { output len(a) }\narray m[256]\nf(m)", "1:27", "does not fit a u8"),
        ("proc f(a: array) { }\nf(3)", "2:3", "the name of an array"),
        ("proc f(a) { }\narray m[2]\nf(m)", "3:3", "is an array"),
        ("let a: array = 1", "1:5", "only an argument"),
        ("proc f(a: array) { array t[2]; f(t) }", "1:34", "declare it outside"),
        ("proc f() -> u8 { output 1; return 1 }\narray m[2]\nm[f()] += 1", "3:1", "twice"),
        ("proc f(a) -> u8 { return a }\noutput f(1, 2)", "2:8", "takes 1 argument"),
        ("while true {\noutput 1", "2:9", "never closed"),
        ("array m[2]\noutput m", "2:8", "is an array"),
        ("array m[2]\nm = 1", "2:1", "is an array"),
        ("input x\nx[0] = 1", "2:1", "is not an array"),
        ("array m[2]\nm[true] = 1", "2:3", "expected a u8"),
        ("array m[0]", "1:9", "1 to 256 bytes"),
        ("array m[257]", "1:9", "1 to 256 bytes"),
        ("array m = [1, 300]", "1:15", "does not fit a u8"),
        ("array m", "1:1", "array m[8]"),
        ("ouput 1", "1:7", "did you mean 'output'"),
    ],
    ids=lambda value: value[:24],
)
def test_errors_give_a_place_and_a_way_out(text, place, words):
    with pytest.raises(InputError) as error:
        load(text)
    assert str(error.value).startswith(f"p.ir:{place}: ")
    assert words in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        "output " + "-" * 5000 + "1",
        "output 1" + "+1" * 5000,
        "if true {" * 3000 + "}" * 3000,
        "output 1\n" * 20_000,
        "proc f0(a) -> u8 { return a }\n"
        + "".join(f"proc f{n + 1}(a) -> u8 {{ return f{n}(a) + f{n}(a) }}\n" for n in range(60)),
    ],
    ids=["signs", "sum", "blocks", "length", "inlining"],
)
def test_limits_are_stated(text):
    with pytest.raises(InputError, match="the limit of"):
        load(text)
