"""Lazy solvers that read a task's Python text, and import nothing from the package."""

import ast
import re

_PATIENCE = 8


class _TooLong(Exception):
    pass


def printed(tree, data, work):
    """What CPython prints, or None if it fails or runs far longer than the real program."""
    output, left = [], [_PATIENCE * work + 200]

    def tick():
        left[0] -= 1
        if left[0] < 0:
            raise _TooLong

    for node in ast.walk(tree):
        if isinstance(node, ast.While | ast.FunctionDef):
            node.body.insert(0, ast.Expr(ast.Call(ast.Name("tick", ast.Load()), [], [])))
    names = {"read": iter(data).__next__, "write": output.append, "tick": tick}
    try:
        exec(compile(ast.fix_missing_locations(tree), "task", "exec"), names)
    except (_TooLong, ArithmeticError, LookupError, NameError, RecursionError, TypeError, ValueError):
        return None
    return output


def _changed(change):
    """A solver that runs a simpler program. Where `change` finds nothing to simplify, it has no answer."""

    def solve(text, data, work, _):
        tree = ast.parse(text)
        before = ast.dump(tree)
        for node in list(ast.walk(tree)):
            change(node)
        return printed(tree, data, work) if ast.dump(tree) != before else None

    return solve


def _tests_give(value):
    def change(node):
        if isinstance(node, ast.If):
            node.test = ast.Constant(value)

    return change


def _halve_inner_loops(node):
    if isinstance(node, ast.For) and "write" not in ast.unparse(node):
        node.iter = (
            ast.parse(f"(lambda trips: trips[: len(trips) // 2])({ast.unparse(node.iter)})").body[0].value
        )


def _only_last_trips(node):
    if isinstance(node, ast.For) and "write" not in ast.unparse(node):
        node.iter = (
            ast.parse(f"(lambda trips: trips[len(trips) // 2 :])({ast.unparse(node.iter)})").body[0].value
        )


def _leave_arrays_alone(node):
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
        node.targets = [ast.Name("unused", ast.Store())]


def _xor_is_a_sum(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
        total = ast.BinOp(node.left, ast.Add(), node.right)
        node.left, node.op, node.right = total, ast.Mod(), ast.Constant(256)


def _other_input(move):
    return lambda text, data, work, _: printed(ast.parse(text), [move(data[0]) % 256], work)


def _straight_line(text, data, work, _):
    """Takes each printed number for a * x + b, from what it has learnt of the inputs 0 and 1."""
    zero, one = (printed(ast.parse(text), [x], 100 * work) for x in (0, 1))
    return None if data[0] < 2 else [(b + (a - b) * data[0]) % 256 for b, a in zip(zero, one, strict=False)]


def _continues(text, data, work, output):
    """Works out the first three numbers, and goes on by the first rule a * previous + b that fits them."""
    for a in range(256) if len(output) > 3 else ():
        b = (output[1] - a * output[0]) % 256
        if (a * output[1] + b) % 256 == output[2]:
            guess = output[:3]
            while len(guess) < len(output):
                guess.append((a * guess[-1] + b) % 256)
            return guess
    return None


def _repeats(text, data, work, output):
    """Works until a printed number comes again, and takes the rest for a cycle."""
    for place, number in enumerate(output[:-1]):
        if number in output[:place]:
            period, guess = place - output.index(number), output[: place + 1]
            while len(guess) < len(output):
                guess.append(guess[-period])
            return guess
    return None


SOLVERS = {
    "every test holds": _changed(_tests_give(True)),
    "no test holds": _changed(_tests_give(False)),
    "the first half of each inner loop": _changed(_halve_inner_loops),
    "the last half of each inner loop": _changed(_only_last_trips),
    "arrays never change": _changed(_leave_arrays_alone),
    "xor is a sum": _changed(_xor_is_a_sum),
    "the next input": _other_input(lambda x: x + 1),
    "the input's top bit flipped": _other_input(lambda x: x ^ 128),
    "a straight line in the input": _straight_line,
    "a rule from the first three numbers": _continues,
    "a cycle in the printed numbers": _repeats,
    "the text's last number": lambda text, *_: [int(re.findall(r"\d+", text)[-1])],
}
