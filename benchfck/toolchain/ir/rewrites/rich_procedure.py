"""A procedure that has no result, outputs or takes an array is copied into each of its callers."""

from dataclasses import replace

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import CallGraph
from benchfck.toolchain.ir.constructs import rich_procedures
from benchfck.toolchain.ir.nodes import Block, Procedure, Program
from benchfck.toolchain.ir.rewrites.editing import FreshNames, declared_in, renamed, with_whole
from benchfck.toolchain.ir.rewrites.hoisting import Hoister


def remove(program: Program) -> Program:
    graph, names = CallGraph(program), FreshNames.beside(program)
    rich = rich_procedures(graph)
    hoister = Hoister(graph, rich, names)
    done: dict[str, Procedure] = {}

    def inline(node: nodes.Node) -> nodes.Node | Block:
        match node:
            case nodes.Let(_, _, nodes.Call() as call) | nodes.Perform(call) if call.name in rich:
                copy = _copy_for(call, done[call.name], names)
                if isinstance(node, nodes.Let) and copy.result is not None:
                    return *copy.body, replace(node, value=copy.result)
                return copy.body
            case nodes.Perform(call):
                return nodes.Let(names.new("unused"), None, call)
        return node

    for (name,) in graph.groups:  # callees first
        procedure = graph.procedures[name]
        done[name] = with_whole(procedure, nodes.transformed(hoister.block(procedure.whole), inline))
    procedures = tuple(done[name] for name in graph.procedures if name not in rich)
    body = nodes.transformed(hoister.block(program.body), inline)
    return replace(program, procedures=procedures, body=body)


def _copy_for(call: nodes.Call, procedure: Procedure, names: FreshNames) -> Procedure:
    """It names the caller's arrays and has new names for all else, and starts by setting its arguments."""
    new = {name: names.new(name) for name in dict.fromkeys(declared_in(procedure))}
    lets = []
    for argument, value in zip(procedure.arguments, call.arguments, strict=True):
        if argument.type == "array" and isinstance(value, nodes.Name):
            new[argument.name] = value.name
        else:
            lets.append(nodes.Let(new[argument.name], None, value))
    copy = renamed(procedure, new)
    return replace(copy, body=(*lets, *copy.body))
