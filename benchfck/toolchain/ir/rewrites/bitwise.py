"""A bitwise operator becomes arithmetic, or a call of a procedure that works one bit at a time."""

from dataclasses import replace
from functools import cache

from benchfck.base.errors import Source
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Binary, Constant, Procedure, Program
from benchfck.toolchain.ir.parser import parse
from benchfck.toolchain.ir.rewrites.editing import FreshNames, declared_in, renamed

# A sum counts twice each bit that both have.
_BIT_BY_BIT = """
proc {name}(a, b) -> u8 {{
    let sum = a + b
    let both = 0
    let bit = 1
    while b != 0 {{
        both += (a % 2) * (b % 2) * bit
        a //= 2; b //= 2; bit *= 2
    }}
    return {result}
}}"""
_SHIFT = """
proc {name}(a, b) -> u8 {{
    while a != 0 and b != 0 {{ a {step} 2; b -= 1 }}
    return a
}}"""
_TEXTS = {
    "&": _BIT_BY_BIT.format(name="bit_and", result="both"),
    "|": _BIT_BY_BIT.format(name="bit_or", result="sum - both"),
    "^": _BIT_BY_BIT.format(name="bit_xor", result="sum - 2 * both"),
    "<<": _SHIFT.format(name="shift_left", step="*="),
    ">>": _SHIFT.format(name="shift_right", step="//="),
}
_LOW_BITS = (1, 3, 7, 15, 31, 63, 127)


def remove(program: Program) -> Program:
    names = FreshNames.beside(program)
    helpers: dict[str, Procedure] = {}

    def change(node: nodes.Node) -> nodes.Node:
        match node:
            case Binary("<<" | ">>", left, Constant(count)) if count >= 8:
                return Binary("*", left, Constant(0))
            case Binary("<<" | ">>" as shift, left, Constant(count)):
                return Binary("*" if shift == "<<" else "//", left, Constant(2**count))
            case Binary("&", left, Constant(mask)) if mask in _LOW_BITS:
                return Binary("%", left, Constant(mask + 1))
            case Binary(operator, left, right) if operator in _TEXTS:
                if operator not in helpers:
                    helpers[operator] = _helper(operator, program, names)
                return nodes.Call(helpers[operator].name, (left, right))
        return node

    changed = nodes.transformed(program, change)
    return replace(changed, procedures=(*helpers.values(), *changed.procedures))


def _helper(operator: str, program: Program, names: FreshNames) -> Procedure:
    helper = _parsed(operator)
    own = FreshNames(parameter.name for parameter in program.parameters)
    helper = renamed(helper, {name: own.new(name) for name in declared_in(helper)})
    return replace(helper, name=names.new(helper.name))


@cache
def _parsed(operator: str) -> Procedure:
    return parse(Source(_TEXTS[operator])).procedures[0]
