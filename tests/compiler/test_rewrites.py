"""The passes from IR to IR: alone, in any company, and on the way to the tape."""

import dataclasses
from pathlib import Path

import pytest
from constructs import CASES, EXAMPLE, QUICKSORT

from benchfck import CheckFailed, InputError, compile_suite, execute, lower
from benchfck.addons.authoring.cases import load_case
from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.base.seeds import Rng
from benchfck.toolchain.compiler.population import random_program
from benchfck.toolchain.ir import nodes
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.constructs import CONSTRUCTS, constructs_in
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.ir.rewrites import REWRITES, rewrite

TEXTS = {name: "input x\n" + text for name, (text, _, _) in CASES.items()} | {"example": EXAMPLE}
GOLDEN = Path(__file__).parents[2] / "golden" / "rewrites"


def require_same_meaning(program, without, inputs):
    rewritten = rewrite(program, without)
    assert not constructs_in(rewritten) & set(without)
    assert load_program(Source(print_program(rewritten))) == rewritten
    expected = interpret(program, inputs).printed
    assert not interpret(rewritten, inputs).printed.differs_from(expected).any()


@pytest.mark.parametrize("name", TEXTS)
def test_each_construct_can_go_alone_or_with_all_the_others(name):
    program = load_program(Source(TEXTS[name]))
    for without in ([*CONSTRUCTS], ["len", "forward_call"], *([each] for each in constructs_in(program))):
        require_same_meaning(program, without, domain(1)[:, :40])


@pytest.mark.slow
def test_any_set_of_constructs_can_go_from_random_programs():
    for index in range(600):
        program = random_program("subsets", index)
        if constructs_in(program):
            without = [name for name in CONSTRUCTS if Rng(index, name).below(2)]
            require_same_meaning(program, without, domain(len(program.inputs)))


def test_a_plain_program_is_left_alone():
    program = load_program(Source("input x; proc f(a) -> u8 { return a * a }; while x > 9 { x = f(x) % 9 }"))
    assert rewrite(program, CONSTRUCTS) is program


def test_a_recursive_quicksort_runs_as_brainfuck():
    brainfuck = lower(QUICKSORT, "E0")
    assert set(brainfuck) <= set("<>+-,.[]\n")
    assert list(execute(brainfuck, bytes([0x2A])).output) == sorted([10, 9, 4, 15, 2, 1, 12, 7])


ONE_OF_EACH_KIND = """
extends = "workloads"
count = 6
inputs_per_item = 1
constructors = ["crc", "union-find", "heapify", "knapsack", "stack-machine", "quicksort"]
encodings = ["E0", "E1", "E2", "E3"]
dials = { work = [256] }
audit = { max_shape_share = 1.0 }
"""


@pytest.mark.slow
def test_an_algorithm_of_each_kind_verifies_on_the_tape(call, write, tmp_path):
    compile_suite(write("six.toml", ONE_OF_EACH_KIND), tmp_path / "suite")
    assert "ok: 24 keys derived again" in call("verify", tmp_path / "suite").stdout


def test_with_too_many_inputs_to_try_the_stack_has_room_for_the_limit():
    text = (
        "input x, y, z; proc f(n) -> u8 { if n == 1 { return 1 }; return f(n - 1) + n }; output f(x % 64 + 1)"
    )
    assert "[64]" in print_program(rewrite(load_program(Source(text)), CONSTRUCTS))
    require_same_meaning(load_program(Source(text)), CONSTRUCTS, domain(3)[:, -500:].copy())


def test_recursion_that_may_go_too_deep_is_not_compiled():
    with pytest.raises(InputError, match=r"on input \[64\] the recursion goes deeper than the limit of 64"):
        lower("input x; proc f(n) { if n != 0 { f(n - 1) } }; f(x)", "E0")


@pytest.mark.parametrize(
    "body",
    [
        "if n == 1 { return };" * 150,
        "if n == 1 { return };" * 2000,
        "if n > 9 { f(n - 100) };" * 200,
        "array t[200]; if n < 50 { f(n + 1) }; output t[n]",
    ],
    ids=["exits", "many exits", "calls", "stack"],
)
def test_a_rewrite_states_its_limits(body):
    with pytest.raises(InputError, match="the limit of"):
        rewrite(load_program(Source(f"proc f(n) {{ {body} }}; f(0)")), CONSTRUCTS)


def stops_being(old, new):
    return lambda node: new if node == old else node


def drops(unwanted):
    return lambda node: () if unwanted(node) else node


# For each pass, the slip that its author would most likely make.
PLANTED = {
    "array_of": drops(lambda node: isinstance(node, nodes.Store)),
    "order": stops_being(nodes.Name("value"), nodes.Element("m", nodes.Constant(0))),
    "for": stops_being(nodes.Name("stop"), nodes.Name("x")),
    "recursion": drops(lambda node: isinstance(node, nodes.Store) and node.name == "saved_n"),
    "early_return": stops_being(nodes.Name("running"), nodes.Constant(1, "bool")),
    "rich_procedure": stops_being(nodes.Name("n2"), nodes.Constant(1)),
    "len": stops_being(nodes.Constant(3), nodes.Constant(2)),
    "loop_exit": drops(lambda node: node == nodes.Assign("looping", nodes.Constant(0, "bool"))),
    "bitwise": stops_being(nodes.Binary("*", nodes.Constant(2), nodes.Name("both")), nodes.Name("both")),
    "forward_call": stops_being(
        nodes.Call("first", (nodes.Name("x"),)), nodes.Call("second", (nodes.Name("x"),))
    ),
}


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_a_fault_in_a_rewrite_is_found_and_named(name, monkeypatch):
    sound = REWRITES[name]
    faulty = dataclasses.replace(
        sound, remove=lambda given: nodes.transformed(sound.remove(given), PLANTED[name])
    )
    monkeypatch.setitem(REWRITES, name, faulty)
    with pytest.raises(CheckFailed, match=f"pass '{name}' changed the meaning"):
        lower(print_program(load_case(GOLDEN / f"{name}.case.toml").program), "E0")
