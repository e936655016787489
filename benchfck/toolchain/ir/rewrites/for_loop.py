"""`for i in range(a, b) { ... }` becomes `let i = a; let stop = b; while i < stop { ...; i += 1 }`."""

from collections import Counter

from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.nodes import Block, Program
from benchfck.toolchain.ir.rewrites.editing import FreshNames, declared_in, renamed, step, with_own_jumps


def remove(program: Program) -> Program:
    names, declarations = FreshNames.beside(program), Counter(declared_in(program))

    def as_while(loop: nodes.Node) -> nodes.Node | Block:
        if not isinstance(loop, nodes.For):
            return loop
        # The counter now outlives its loop, where its name may be wanted again.
        counter = loop.name if declarations[loop.name] == 1 else names.new(loop.name)
        before, stop = [nodes.Let(counter, None, loop.start)], loop.stop
        if not isinstance(stop, nodes.Constant | nodes.Length):
            stop = nodes.Name(names.new("stop"))
            before.append(nodes.Let(stop.name, None, loop.stop))
        advance = step(counter, "+")
        body = with_own_jumps(
            renamed(loop.body, {loop.name: counter}),
            lambda jump: (advance, jump) if isinstance(jump, nodes.Continue) else (jump,),
        )
        return *before, nodes.While(nodes.Binary("<", nodes.Name(counter), stop), (*body, advance))

    return nodes.transformed(program, as_while)
