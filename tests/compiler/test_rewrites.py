"""The passes from IR to IR: alone, in any company, and on the way to the tape."""

import pytest
from constructs import CASES, EXAMPLE

from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.ir.checker import load_program
from benchfck.ir.interpreter import interpret
from benchfck.ir.printer import print_program
from benchfck.ir.rewrites import CONSTRUCTS, constructs_in, rewrite

TEXTS = {name: "input x\n" + text for name, (text, _, _) in CASES.items()} | {"example": EXAMPLE}


def require_same_meaning(program, without, inputs):
    rewritten = rewrite(program, without)
    assert not constructs_in(rewritten) & set(without)
    assert load_program(Source(print_program(rewritten))) == rewritten
    expected = interpret(program, inputs).printed
    assert not interpret(rewritten, inputs).printed.differs_from(expected).any()


@pytest.mark.parametrize("name", TEXTS)
def test_each_construct_can_go_alone_or_with_all_the_others(name):
    program = load_program(Source(TEXTS[name]))
    for without in ([*CONSTRUCTS], *([each] for each in constructs_in(program))):
        require_same_meaning(program, without, domain(1)[:, :40])
