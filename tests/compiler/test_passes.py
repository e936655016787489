import dataclasses
import json
import re

import pytest

from benchfck import CheckFailed, compile_suite
from benchfck.addons.authoring.selfcheck_shards import shard_indexes
from benchfck.api.one_program import load_codec, lower_source
from benchfck.base.domain import domain
from benchfck.base.errors import Source
from benchfck.base.specs import load_document, shipped_specs, validate
from benchfck.base.tokens import count_tokens
from benchfck.toolchain.compiler import core
from benchfck.toolchain.compiler.cells import Op
from benchfck.toolchain.compiler.equivalence import check_stages, prove
from benchfck.toolchain.compiler.lowerings import LOWERINGS
from benchfck.toolchain.compiler.passes.layout import LAYOUTS
from benchfck.toolchain.compiler.pipeline import PASSES, lower
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.compiler.population import random_program
from benchfck.toolchain.encodings import codec
from benchfck.toolchain.encodings.row_codec import RowCodec
from benchfck.toolchain.ir.checker import load_program
from benchfck.toolchain.ir.constructs import CONSTRUCTS, constructs_in
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.ir.printer import print_program
from benchfck.toolchain.machine.program import ADD, MAX_STEP_CAP, OUTPUT

EVERY_STATEMENT = """
input x
let y = x * (x % 7) + 100
if y < x { y = y // (x % 5) } else { y = u8(x != 3) }
array m = [3, 0, 200]
m[x] = y
output m[y] + 3 * x
output x
"""
PROGRAM = load_program(Source(EVERY_STATEMENT))


def lowered(seed=0, size=0, **settings):
    stages = lower(PROGRAM, PipelineSpec(name="p", **{"passes": list(PASSES)} | settings), seed, size)
    check_stages(stages, interpret(PROGRAM, domain(1)).printed, domain(1))
    return stages[-1].program


@pytest.mark.parametrize("kind", LOWERINGS)
def test_each_statement_has_three_correct_and_different_lowerings(kind):
    assert len({lowered(lowerings={kind: [way]}) for way in LOWERINGS[kind]}) >= 3


def test_the_layouts_differ_and_the_default_holds_one_out():
    assert len({lowered(layouts=[name]) for name in LAYOUTS}) == 5
    default, held_out = (
        validate(PipelineSpec, load_document(n, "pipeline")) for n in ("default", "held-out")
    )
    assert sorted([*default.layouts, *held_out.layouts, "short"]) == sorted(LAYOUTS)


def plainly(text):
    program = load_program(Source(text))
    return program, lower(program, validate(PipelineSpec, load_document("plain", "pipeline")), 0)


BUSY = """
input x; let y = 7; let z = 29; let i = 44
while i != 0 {
    let j = 250
    while j != 0 { x += y; if x < z { y += 3 } else { z += x }; y += z; j -= 1 }
    output x; i -= 1
}"""


def test_plain_text_is_short():
    assert plainly("input x; x = x + 3; output x")[1][-1].program == ",+++."
    assert len(plainly("output 100")[1][-1].program) < 30
    assert len(plainly(BUSY)[1][-1].program) < 350
    assert len(plainly("input x; array m[64]; m[x] = 1; output m[0]")[1][-1].program) < 900


def test_long_runs_are_proved_after_every_pass():
    program, stages = plainly(BUSY)
    run = interpret(program, domain(1))
    check_stages(stages[:-1], run.printed, domain(1))
    runs = prove(stages, run.printed, domain(1), MAX_STEP_CAP).runs
    assert run.work.min() > 65_536
    assert runs.halted.all()
    assert runs.steps.min() > 2**31


@pytest.mark.parametrize("way", LOWERINGS["index"])
@pytest.mark.parametrize("length", [1, 7, 16, 256])
def test_every_index_reaches_its_element(way, length):
    values = [(n * 37 + 5) % 256 for n in range(length)]
    program = load_program(Source(f"input x; array m = {values}; m[x + 1] += x; output m[x]; output m[0]"))
    expected = interpret(program, domain(1)).printed
    for x in (0, length - 1, 255):
        after = list(values)
        after[(x + 1) % 256 % length] = (after[(x + 1) % 256 % length] + x) % 256
        assert expected.of(x) == [after[x % length], after[0]]
    pipeline = PipelineSpec(name="p", passes=list(PASSES), layouts=["short"], lowerings={"index": [way]})
    assert prove(lower(program, pipeline, 0), expected, domain(1), MAX_STEP_CAP).runs.halted.all()


def test_needless_clears_are_dropped():
    assert len(lowered(passes=[name for name in PASSES if name != "drop_clears"])) > len(lowered())


def test_only_independent_statements_are_reordered():
    program = load_program(Source("input x\nlet a = x % 3\nlet b = x % 5\noutput a * b"))
    pipeline = PipelineSpec(name="p", passes=list(PASSES))
    orders = {lower(program, pipeline, seed)[2].text() for seed in range(60)}
    assert len(orders) == 6  # the ways to interleave two chains of two statements


def test_the_seed_alone_decides():
    assert lowered(seed=1) == lowered(seed=1) != lowered(seed=2)


def test_padding_reaches_its_size_and_varies():
    program = lowered(size=10_000)
    windows = [program[start : start + 100] for start in range(len(program) - 99)]
    assert 9_000 < count_tokens(program) < 11_000
    assert len(set(windows)) > len(windows) / 2


def off_by_one(level, program):
    """Add 1 to what the program prints last."""
    if level == "tape":
        return "+.".join(program.rsplit(".", 1))
    if level == "core":
        at = max(index for index, statement in enumerate(program) if isinstance(statement, core.Write))
        name = program[at].source
        return (*program[:at], core.Linear(name, 1, ((name, 1),)), *program[at:])
    at = max(index for index, op in enumerate(program) if op.kind == OUTPUT)
    return [*program[:at], Op(ADD, program[at].cell, 1), *program[at:]]


@pytest.mark.parametrize("name", PASSES)
def test_a_fault_in_a_pass_stops_the_build_and_is_named(name, monkeypatch, tmp_path):
    sound = PASSES[name]
    faulty = dataclasses.replace(sound, apply=lambda *given: off_by_one(sound.gives, sound.apply(*given)))
    monkeypatch.setitem(PASSES, name, faulty)
    with pytest.raises(CheckFailed) as error:
        compile_suite("quick", tmp_path / "suite", count=1)
    pattern = rf"pass '{name}' changed the meaning: on input \[0\] the source prints (.+), and .* prints (.+)"
    right, wrong = map(json.loads, re.search(pattern, str(error.value)).groups())
    assert wrong == [(right[0] + 1) % 256]
    assert not list(tmp_path.iterdir())


def test_a_fault_on_a_single_input_is_found(monkeypatch):
    sound = PASSES["expand"]
    other = load_program(Source("input x\noutput x + u8(x == 201)"))
    faulty = dataclasses.replace(sound, apply=lambda _, context: sound.apply(other, context))
    monkeypatch.setitem(PASSES, "expand", faulty)
    with pytest.raises(CheckFailed, match=r"'expand'.* input \[201\] .* \[201\].* \[202\]"):
        lower_source(Source("input x\noutput x"), load_codec("E0", 0), 0, 0, "default")


SOURCE_LEVEL = [name for name in shipped_specs("encoding") if load_codec(name, 0).spec.level == "source"]


@pytest.mark.parametrize("name", SOURCE_LEVEL)
@pytest.mark.parametrize(
    ("printed", "words"),
    [
        ("input x\noutput x + u8(x == 201)", r"changed the meaning: on input \[201\]"),
        ("input x\nx = x\noutput x", "takes 2 units of work, not 1"),
    ],
    ids=["output", "work"],
)
def test_a_fault_in_a_source_encoding_is_named(name, printed, words, monkeypatch):
    sound = codec.SourceCodec.printout

    def misprint(self, program):
        return sound(self, program)._replace(text=sound(self, load_program(Source(printed))).text)

    monkeypatch.setattr(codec.SourceCodec, "printout", misprint)
    with pytest.raises(CheckFailed, match=f"encoding '{name}' {words}"):
        lower_source(Source("input x\noutput x"), load_codec(name, 0), 0, 0, "default")


@pytest.mark.parametrize("name", [name for name in shipped_specs("encoding") if name not in SOURCE_LEVEL])
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: off_by_one("tape", text), "changed the meaning: on input"),
        ("{}+-".format, "takes .* steps"),
    ],
    ids=["output", "steps"],
)
def test_a_fault_in_an_encoding_is_named(name, damage, words, monkeypatch):
    sound = RowCodec.print
    monkeypatch.setattr(RowCodec, "print", lambda self, program: sound(self, damage(program)))
    with pytest.raises(CheckFailed, match=f"encoding '{name}' {words}"):
        lower_source(Source(EVERY_STATEMENT), load_codec(name, 0), 0, 0, "default")


def test_a_slice_of_the_population_in_two_workers(cli):
    done = cli("selfcheck", "--shard", "3/80", "--jobs", 2)
    assert done.stdout.startswith("ok: 125 programs agree"), done.stderr


def test_shards_are_balanced_and_disjoint():
    shards = [shard_indexes(10_000, shard, 4) for shard in (1, 2, 3, 4)]
    assert [len(shard) for shard in shards] == [2500] * 4
    assert sorted(index for shard in shards for index in shard) == list(range(10_000))


def test_the_population_covers_every_construct():
    programs = [random_program(0, index) for index in range(300)]
    assert set().union(*map(constructs_in, programs)) == set(CONSTRUCTS)
    text = "\n".join(map(print_program, programs))
    operators = [f" {re.escape(o)} " for o in ("+", "-", "*", "//", "%", "==", "!=", "<", "<=", ">", ">=")]
    words = [" and ", " or ", "not ", "= -", r"u8\(", r"= f0\(", "^param", "^input x, y, z", "else", ": bool"]
    words += [r"^array m0\[", r"^ +array m. = ", r"^ +m0\[x\] = ", r"m0\[m0\["]
    words += [" & ", r" \| ", r" \^ ", " << ", " >> ", "continue", "return;", "r0: array, r1: array"]
    nested = ["^ +while", "^ {8}if", r"\b(\w+) \* \1\b", r"\b(\w+) // \1\b", r"\+ 255", r"// 0\b"]
    assert [pattern for pattern in operators + words + nested if not re.search(pattern, text, re.M)] == []
