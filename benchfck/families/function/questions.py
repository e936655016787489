"""T2's question, which is the same for every program, and its key: the output on every input."""

from functools import lru_cache

from benchfck.base.columns import columns
from benchfck.base.domain import domain
from benchfck.base.errors import Mismatch, require
from benchfck.families.candidate import Candidate
from benchfck.families.function.answer import function_answer
from benchfck.families.function.expression import MAX_TOKEN_CAP, token_cap
from benchfck.families.questions import Listing, Question, Questions
from benchfck.families.settings import Settings
from benchfck.machine import stepper
from benchfck.machine.flawed import Flaw, FlawedMachine
from benchfck.machine.lanes import run_plan
from benchfck.machine.plan import plan_program
from benchfck.suite.records import FrozenTask, Item, Key

_INPUTS_TRIED = 256


class FunctionQuestions(Questions):
    baselines = ("echo-input",)
    has_twins = True

    def ask(self, candidate: Candidate, settings: Settings, index: int) -> list[Question]:
        cap, table = token_cap(candidate.reference_tokens), candidate.function.table.tobytes().hex()
        key = {"answer": function_answer(candidate.reference), "table": table, "token_cap": cap}
        return [Question({"input_count": len(candidate.input), "token_cap": cap}, key)]

    def sample(self, program: str, data: list[int]) -> Question:
        return Question({"input_count": len(data), "token_cap": MAX_TOKEN_CAP})

    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        table = _table(listing.brainfuck, bytes(item.input))
        require(key.table == table == item.drawn.table, "the key's table is wrong")
        require(key.token_cap == task.variables["token_cap"], "the key's token cap is not the prompt's")

    def blind_answer(self, name: str, key: Key, item: Item) -> str:
        return function_answer("inputs[0]")

    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        """A machine cannot write an expression. It gives the reference unless its runs contradict it."""
        table, machine = bytes.fromhex(key.table or ""), FlawedMachine(flaw, item.brainfuck)
        if flaw.saturates or flaw.slips_after is not None:
            stride = len(table) // _INPUTS_TRIED * 37 | 1  # odd, so it visits every value of the last input
            for index in (n * stride % len(table) for n in range(_INPUTS_TRIED)):
                output = machine.run(list(index.to_bytes(len(item.input))))[2]
                if output != [table[index]]:
                    return function_answer(str(output[0] if output else 0))
        return key.answer

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        outputs = bytes.fromhex(key.table or "")
        prefix = "" if len(outputs) == 256 else "0, "
        rows = [[f"from [{prefix}{at}]:", *map(str, outputs[at : at + 16])] for at in range(0, 256, 16)]
        return {"source": [item.drawn.ir.strip()], "first outputs": columns(rows)}


@lru_cache(maxsize=8)  # every encoding of an item reads back as the same program
def _table(program: str, data: bytes) -> str:
    if not (plan := plan_program(program)):
        raise Mismatch("the pointer drifts or leaves the tape")
    runs = run_plan(plan, domain(len(data)))
    require(runs.halted.all() and (runs.written == 1).all(), "some input does not print one byte")
    table, lane, stepped = runs.output[0].tobytes(), int.from_bytes(data), stepper.run(program, data)
    agree = (stepped.output, stepped.steps) == (table[lane : lane + 1], runs.steps[lane])
    require(agree, "the tuned VM and the stepper disagree")
    return bytes(table).hex()


QUESTIONS = FunctionQuestions()
