"""T2's question, which is the same for every program, and its key: the output on every input."""

from benchfck.base.columns import columns
from benchfck.base.errors import require
from benchfck.tasks.answers.expression import MAX_TOKEN_CAP, token_cap
from benchfck.tasks.answers.task_records import FrozenTask, Item, Key, TaskInfo
from benchfck.tasks.families.function.answer import FunctionKey, function_answer
from benchfck.tasks.generate.asker import IGNORE_INPUT, Asker, Question
from benchfck.tasks.generate.candidate import Candidate, Function
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.rerunning import output_of, printed_by
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine
from benchfck.toolchain.machine.program import STEP_CAP

_INPUTS_TRIED = 256


class FunctionAsker(Asker):
    baselines = ("echo-input",)
    needs_reference = has_twins = True

    def ask(self, candidate: Candidate, settings: SuiteSpec, index: int) -> list[Question]:
        cap, table = token_cap(candidate.reference.tokens), candidate.function.table.tobytes().hex()
        key = {"answer": function_answer(candidate.reference.text), "table": table, "token_cap": cap}
        return [Question({"input_count": len(candidate.input), "token_cap": cap}, key)]

    def sample(self, program: str, data: list[int]) -> Question:
        return Question({"input_count": len(data), "token_cap": MAX_TOKEN_CAP})

    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        printed, lane = printed_by(listing.program, len(item.input)), int.from_bytes(bytes(item.input))
        require((printed.lengths == 1).all(), "some input does not print one byte")
        stepped = output_of(listing.program, bytes(item.input))
        require(stepped == printed.of(lane), "the tuned VM and the stepper disagree")
        table = printed.bytes[0].tobytes().hex()
        key = FunctionKey.of(key)
        require(key.table == table == item.drawn.table, "the key's table is wrong")
        require(key.token_cap == task.variables["token_cap"], "the key's token cap is not the prompt's")

    def blind_answer(self, name: str, task: TaskInfo, key: Key, item: Item) -> str:
        return function_answer("inputs[0]")

    def shortcuts(self, task: TaskInfo, key: Key, item: Item, function: Function) -> dict[str, str]:
        return {IGNORE_INPUT: function_answer(str(int(FunctionKey.of(key).table[:2], 16)))}

    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        """A machine cannot write an expression. It gives the reference unless its runs contradict it."""
        table, machine = bytes.fromhex(FunctionKey.of(key).table), FlawedMachine(flaw, item.brainfuck)
        if flaw.bites_within(STEP_CAP):
            stride = len(table) // _INPUTS_TRIED * 37 | 1  # odd, so it visits every value of the last input
            for index in (n * stride % len(table) for n in range(_INPUTS_TRIED)):
                output = machine.run(list(index.to_bytes(len(item.input))))[2]
                if output != [table[index]]:
                    return function_answer(str(output[0] if output else 0))
        return key.answer

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        outputs = bytes.fromhex(FunctionKey.of(key).table)
        prefix = "" if len(outputs) == 256 else "0, "
        rows = [[f"from [{prefix}{at}]:", *map(str, outputs[at : at + 16])] for at in range(0, 256, 16)]
        return {"source": [item.drawn.ir.strip()], "first outputs": columns(rows)}
