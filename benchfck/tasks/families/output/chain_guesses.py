"""What a lazy reader answers for a program with no input."""

from benchfck.tasks.generate.candidate import Function
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.calls import calls_in
from benchfck.toolchain.ir.faults import Fault, outputs_with


def chain_guesses(function: Function) -> dict[str, list[int]]:
    """Each by its name. Where a guess has several forms, the reader is given the luckiest."""
    program, output = function.program, function.run.printed.of(0)
    if program.procedures:  # the start value is an argument
        (procedure,) = program.procedures
        (call,) = calls_in(program.body)
        body, printed = procedure.body, set(nodes.names_in(procedure.result))
        given = zip(procedure.arguments, call.arguments, strict=True)
        starts = [value for argument, value in given if argument.name in printed]
    else:
        body = program.body
        printed = {name for each in body if isinstance(each, nodes.Output) for name in nodes.names_in(each)}
        starts = [each.value for each in body if isinstance(each, nodes.Let) and each.name in printed]
    steps = [each for each in body if _changes(each, printed)]
    constants = [node.value for node in nodes.nodes_in(tuple(steps)) if isinstance(node, nodes.Constant)]
    # Two steps may read the same, so they are told apart by identity.
    numbers = {id(statement): number for number, statement in enumerate(function.flat.statements)}
    skips = [Fault.skip(numbers[id(step)]) for step in steps]
    forms = {
        "start-value": [[start.value] for start in starts if isinstance(start, nodes.Constant)],
        "last-constant": [constants[-1:]],
        "skip-a-step": [each or [] for each in outputs_with(function.flat, [], skips)],
    }
    return {name: output if output in guesses else [] for name, guesses in forms.items()}


def _changes(statement: nodes.Statement, names: set[str]) -> bool:
    inside = nodes.statements_in((statement,))
    return any(isinstance(each, nodes.Assign) and each.name in names for each in inside)
