"""T4's questions: one for each of an item's inputs."""

from collections.abc import Mapping
from typing import Any

from benchfck.base.columns import columns
from benchfck.base.errors import require
from benchfck.base.seeds import Rng
from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.answers.task_records import FrozenTask, Item, Key, TaskInfo
from benchfck.tasks.families.output.answer import OutputFamily, OutputKey
from benchfck.tasks.families.output.chain_guesses import chain_guesses
from benchfck.tasks.families.output.mistakes import mistake
from benchfck.tasks.generate.asker import IGNORE_INPUT, LOOPS_ONCE, Asker, Question, require_answer
from benchfck.tasks.generate.candidate import Candidate, Function
from benchfck.tasks.generate.flawed_runs import WrongAnswer
from benchfck.tasks.generate.listing import Listing, function_of
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.toolchain.ir.faults import Fault, outputs_with
from benchfck.toolchain.ir.measures import live_data
from benchfck.toolchain.ir.nodes import Program
from benchfck.toolchain.ir.trace import trace
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine


def _rerun(program: str | Program, data: list[int]) -> str:
    from benchfck.tasks.generate.rerunning import output_of  # loads the VM, which asking does not need

    return output_answer(output_of(program, bytes(data)))


class OutputAsker(Asker):
    baselines = ("echo-input",)
    max_baseline = 0.05
    minds_padding = False
    has_solutions = True

    def per_item(self, settings: SuiteSpec) -> int:
        return settings.inputs_per_item

    def ask(self, candidate: Candidate, settings: SuiteSpec, index: int) -> list[Question]:
        questions = []
        for case in candidate.cases:
            key = {"answer": output_answer(case.output), "work_at": case.work_at}
            questions.append(Question({"input": case.input}, key, case=case))
        return questions

    def sample(self, program: str, data: list[int]) -> Question:
        return Question({"input": data}, {"answer": _rerun(program, data)})

    def input_of(self, task: TaskInfo, key: Key, item: Item) -> list[int]:
        return item.all_inputs[task.question]

    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        data = task.variables["input"]
        require_answer(key, _rerun(listing.program, data))
        run = trace(function_of(item.drawn.ir).flat, data)
        work_at = OutputKey.of(key).work_at
        require(work_at == run.work_at, "the key does not say rightly when each number is printed")

    def blind_answer(self, name: str, task: TaskInfo, key: Key, item: Item) -> str:
        return output_answer(self.input_of(task, key, item))

    def shortcuts(self, task: TaskInfo, key: Key, item: Item, function: Function) -> dict[str, str]:
        if not function.program.inputs:
            return {name: output_answer(guess) for name, guess in chain_guesses(function).items()}
        answers = {IGNORE_INPUT: output_answer(function.run.printed.of(0))}
        if function.flat.loops:  # else that is no shortcut, but the whole work
            (once,) = outputs_with(function.flat, self.input_of(task, key, item), [Fault.loops_once()])
            answers[LOOPS_ONCE] = output_answer(once)
        return answers

    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        if not flaw.bites_within(item.drawn.measures["most_steps"]):
            return key.answer
        return output_answer(FlawedMachine(flaw, item.brainfuck).run(task.variables["input"])[2])

    def slipped(self, task: TaskInfo, item: Item, at: int, rng: Rng) -> str:
        flat, data = function_of(item.drawn.ir).flat, item.all_inputs[task.question]
        run = trace(flat, data)
        names = live_data(run, [at])[0] if at < run.work else []
        output = outputs_with(flat, data, [Fault.slip(at, rng.choice(names))])[0] if names else run.output
        return output_answer(output)

    def mistake(self, wrong: WrongAnswer) -> str:
        return mistake(wrong, OutputFamily().judge(wrong.key, wrong.answer).details.get("slip_between"))

    def solve(self, listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
        """The whole run, at the level at which the prompt shows the program."""
        # These load the VM, and most suites show no working.
        from benchfck.tasks.generate.traces.source_trace import source_trace
        from benchfck.tasks.generate.traces.tape_trace import TapeTrace

        if isinstance(listing.program, Program):
            lines, output = source_trace(listing.text, listing.program, variables["input"])
            return lines, output_answer(output)
        trace = TapeTrace(listing.rows, listing.program, variables["input"])
        return trace.lines(), output_answer(trace.machine.output)

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        run = trace(function_of(item.drawn.ir).flat, task.variables["input"])
        rows = [(f"{work:,}", number) for work, number in zip(run.work_at, run.output, strict=True)]
        return {"source": [item.drawn.ir.strip()], "output": columns([("after work", "prints"), *rows])}
