"""An early `return` keeps its value, breaks out of any loops, and skips the rest of the procedure."""

from dataclasses import replace

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block, Procedure, Program
from benchfck.toolchain.ir.rewrites.editing import FreshNames
from benchfck.toolchain.ir.rewrites.skipping import clear, skipping_after


def remove(program: Program) -> Program:
    names = FreshNames.beside(program)
    return replace(program, procedures=tuple(_single_exit(each, names) for each in program.procedures))


def _single_exit(procedure: Procedure, names: FreshNames) -> Procedure:
    if not any(isinstance(statement, nodes.Return) for statement in nodes.statements_in(procedure.body)):
        return procedure
    result, running = names.new("result"), names.new("running")
    body = skipping_after(running, _flagged(procedure.whole, result, running, in_loop=False))
    if procedure.type is None:
        return replace(procedure, body=body)
    declare = nodes.Let(result, None, nodes.Constant(0, procedure.type))
    return replace(procedure, body=(declare, *body), result=nodes.Name(result))


def _flagged(block: Block, result: str, running: str, *, in_loop: bool) -> Block:
    changed: list[nodes.Statement] = []
    for statement in block:
        if isinstance(statement, nodes.Return):
            if statement.value is not None:
                changed.append(nodes.Assign(result, statement.value))
            changed += [clear(running), nodes.Break()] if in_loop else [clear(running)]
        elif isinstance(statement, nodes.If):
            then = _flagged(statement.then, result, running, in_loop=in_loop)
            otherwise = _flagged(statement.otherwise, result, running, in_loop=in_loop)
            changed.append(nodes.If(statement.condition, then, otherwise))
        elif isinstance(statement, nodes.Loop):
            body = _flagged(statement.body, result, running, in_loop=True)
            changed.append(replace(statement, body=body))
            if in_loop and running in nodes.names_in(body):
                changed.append(nodes.If(nodes.Unary("not", nodes.Name(running)), (nodes.Break(),), ()))
        else:
            changed.append(statement)
    return tuple(changed)
