"""The T2 language against Python's own parser and integers."""

import ast
import operator

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchfck.tasks.answers.expression import ExpressionError, parse_expression
from benchfck.tasks.answers.family_names import new_key
from benchfck.tasks.answers.scoring import score_reply
from benchfck.tasks.families.function.answer import function_answer

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
POWER_56 = "256*256*256*256*256*256*256"
EXPRESSIONS = st.recursive(
    st.sampled_from(["inputs[0]", "inputs[0]", "0", "1", "128", "256", f"({POWER_56})"])
    | st.integers(0, 256).map(str),
    lambda inner: (
        st.tuples(inner, st.sampled_from(["+", "-", "*", "//", "%", "&", "|", "^"]), inner).map(" ".join)
        | inner.map("({})".format)
        | inner.map("-{}".format)
    ),
    max_leaves=12,
)


def by_python(node, x):
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Subscript):
        return x
    if isinstance(node, ast.UnaryOp):
        value = -by_python(node.operand, x)
    else:
        value = _OPERATORS[type(node.op)](by_python(node.left, x), by_python(node.right, x))
    if not -(2**63) <= value < 2**63:
        raise OverflowError
    return value


@settings(max_examples=300, deadline=None)
@given(EXPRESSIONS)
@example(f"{POWER_56} * inputs[0] % 7")
@example(f"{POWER_56} * -inputs[0] // -1 % 7")
@example(f"-({POWER_56} * -128 + inputs[0]) & 255")
@example(f"({POWER_56} * -128) % (inputs[0] - 2)")
def test_values_and_faults_are_pythons(text):
    tree, expected = ast.parse(text, mode="eval").body, []
    for x in range(256):
        try:
            expected.append(by_python(tree, x))
        except ArithmeticError:
            expected.append(None)
    values, defined = parse_expression(text).evaluate(1)
    assert [int(value) if known else None for value, known in zip(values, defined, strict=True)] == expected


@pytest.mark.parametrize(
    ("text", "tokens"),
    [("inputs[0]", 1), ("-inputs[0]", 2), ("(inputs[0] + 1) % 256", 7), ("inputs[0] * (2 + -3 * (4))", 3)],
)
def test_tokens_are_counted_after_folding(text, tokens):
    assert parse_expression(text).tokens == tokens


@pytest.mark.parametrize(
    "text",
    ["", "257", "1 / 2", "2 ** 3", "1 << 2", "~1", "+1", "1.0", "True", "inputs[-1]", "07", "(1", "1 2"],
)
def test_what_is_outside_the_language_is_refused(text):
    with pytest.raises(ExpressionError):
        parse_expression(text)


def test_depth_does_not_recurse():
    assert parse_expression("-(" * 5000 + "inputs[0]" + ")" * 5000).evaluate(1)[0].tolist() == list(
        range(256)
    )


def test_one_wrong_input_in_65536_is_found():
    table = bytearray((a - b) % 256 for a in range(256) for b in range(256))
    key = new_key(task_id="", family="T2", answer="", table=table.hex(), token_cap=21)
    reply = function_answer("(inputs[0] - inputs[1]) % 256")
    assert score_reply(key, reply).strict_exact.correct
    table[200 * 256 + 7] = 0
    key.table = table.hex()
    shown = score_reply(key, reply).strict_exact.details.get("counterexample")
    assert shown == {"input": [200, 7], "expected": 0, "got": 193}
