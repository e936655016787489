"""A syntax tree to IR text that parses back to the same tree."""

from collections.abc import Iterator
from typing import assert_never

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block, Expression, Program

_NOT, _COMPARISON, _NEGATE = 3, 4, 11
_PRECEDENCE = {
    **{"or": 1, "and": 2},
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], _COMPARISON),
    **{"|": 5, "^": 6, "&": 7, "<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "//": 10, "%": 10},
}
_INDENT = "    "


def print_program(program: Program) -> str:
    lines = [f"param {p.name}" + ("" if p.value is None else f" = {p.value}") for p in program.parameters]
    if program.inputs:
        lines.append("input " + ", ".join(binding.name for binding in program.inputs))
    for procedure in program.procedures:
        arguments = ", ".join(f"{argument.name}: {argument.type}" for argument in procedure.arguments)
        result = f" -> {procedure.type}" if procedure.type else ""
        lines += [f"proc {procedure.name}({arguments}){result} {{", *_block(procedure.whole, _INDENT), "}"]
    return "\n".join([*lines, *_block(program.body, "")])


def _block(block: Block, indent: str) -> Iterator[str]:
    for statement in block:
        match statement:
            case nodes.Let(name, type, value):
                yield f"{indent}let {name}{f': {type}' if type else ''} = {_expression(value)}"
            case nodes.Assign(name, value):
                yield f"{indent}{name} = {_expression(value)}"
            case nodes.Array(name, values):
                yield f"{indent}array {name}" + (f" = {list(values)}" if any(values) else f"[{len(values)}]")
            case nodes.Store(name, index, value):
                yield f"{indent}{name}[{_expression(index)}] = {_expression(value)}"
            case nodes.Output(value):
                yield f"{indent}output {_expression(value)}"
            case nodes.If(condition, then, otherwise):
                yield f"{indent}if {_expression(condition)} {{"
                yield from _block(then, indent + _INDENT)
                if otherwise:
                    yield f"{indent}}} else {{"
                    yield from _block(otherwise, indent + _INDENT)
                yield f"{indent}}}"
            case nodes.While(condition, body):
                yield f"{indent}while {_expression(condition)} {{"
                yield from _block(body, indent + _INDENT)
                yield f"{indent}}}"
            case nodes.For(name, start, stop, body):
                bounds = [stop] if start == nodes.Constant(0) else [start, stop]
                yield f"{indent}for {name} in range({', '.join(map(_expression, bounds))}) {{"
                yield from _block(body, indent + _INDENT)
                yield f"{indent}}}"
            case nodes.ArrayOf(name, elements):
                yield f"{indent}array {name} = [{', '.join(map(_expression, elements))}]"
            case nodes.Perform(call):
                yield indent + _expression(call)
            case nodes.Break():
                yield f"{indent}break"
            case nodes.Continue():
                yield f"{indent}continue"
            case nodes.Return(result):
                # The `;` keeps a statement that follows from being read as the value.
                yield f"{indent}return {_expression(result)}" if result else f"{indent}return;"
            case _:
                assert_never(statement)


def _expression(expression: Expression, weakest: int = 0) -> str:
    """In parentheses if it binds less tightly than `weakest`."""
    match expression:
        case nodes.Name():
            return expression.name
        case nodes.Constant():
            return str(expression.value if expression.type == "u8" else bool(expression.value)).lower()
        case nodes.Binary():
            level = _PRECEDENCE[expression.operator]
            first = _expression(expression.left, level + (level == _COMPARISON))
            text = f"{first} {expression.operator} {_expression(expression.right, level + 1)}"
        case nodes.Element(name, index):
            return f"{name}[{_expression(index)}]"
        case nodes.Length(name):
            return f"len({name})"
        case nodes.Call(name, arguments):
            return f"{name}({', '.join(map(_expression, arguments))})"
        case nodes.Unary(operator, operand):
            level, prefix = (_NOT, "not ") if operator == "not" else (_NEGATE, "-")
            text = prefix + _expression(operand, level)
        case _:
            assert_never(expression)
    return f"({text})" if level < weakest else text
