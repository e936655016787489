"""T5's questions: an output that few inputs give, and a key that holds every one of them."""

import json
from functools import lru_cache
from itertools import islice

import numpy as np

from benchfck.base.domain import MAX_LISTED_INPUTS, domain
from benchfck.base.errors import require
from benchfck.tasks.answers.task_records import FrozenTask, Item, Key, TaskInfo
from benchfck.tasks.families.input.answer import InputKey, input_answer
from benchfck.tasks.generate.asker import LOOPS_ONCE, Asker, Question
from benchfck.tasks.generate.candidate import Candidate, Function, NotAsked
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.rerunning import output_of, printed_by
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.toolchain.ir.evaluation import Printed
from benchfck.toolchain.ir.flat import FlatProgram
from benchfck.toolchain.ir.interpreter import interpret
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine

MAX_SHARE = 0.02
_INPUTS_SHOWN = 50


class InputAsker(Asker):
    max_baseline = 0.05
    minds_padding = False

    def per_item(self, settings: SuiteSpec) -> int:
        return settings.inputs_per_item

    def ask(self, candidate: Candidate, settings: SuiteSpec, index: int) -> list[Question]:
        """It avoids the item's own inputs, or another family's prompt would show its answer."""
        function, count = candidate.function, len(candidate.input)
        if count > MAX_LISTED_INPUTS:
            raise NotAsked(f"with more than {MAX_LISTED_INPUTS} inputs, the key could not hold every answer")
        taken = function.outcomes[[case.lane for case in candidate.cases]]
        lanes = (function.share_alike <= MAX_SHARE) & ~np.isin(function.outcomes, taken)
        found = islice(candidate.other_cases(lanes), self.per_item(settings))
        cases = {bytes(case.output): case for case in found}
        if not cases:
            raise NotAsked(f"it has no other output that at most {MAX_SHARE:.0%} of its inputs give")
        questions = []
        for case in cases.values():
            inputs = _inputs_giving(function.run.printed, case.output, count)
            key = {"answer": input_answer(case.input), "inputs": inputs}
            questions.append(Question({"output": case.output, "input_count": count}, key, case=case))
        return questions

    def sample(self, program: str, data: list[int]) -> Question:
        variables = {"output": output_of(program, bytes(data)), "input_count": len(data)}
        return Question(variables, {"answer": input_answer(data)})

    def input_of(self, task: TaskInfo, key: Key, item: Item) -> list[int]:
        return list(json.loads(key.answer)["input"])

    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        output, count = task.variables["output"], task.variables["input_count"]
        require(count == len(item.input), "the prompt miscounts the inputs")
        inputs = _inputs_giving(printed_by(listing.program, count), output, count)
        require(InputKey.of(key).inputs == inputs, "the key does not hold exactly the inputs that print this")
        require(len(inputs) <= MAX_SHARE * 256**count, f"more than {MAX_SHARE:.0%} of the inputs answer it")
        stepped = output_of(listing.program, bytes(self.input_of(task, key, item)))
        require(stepped == output, f"the key's answer prints {stepped}")

    def shortcuts(self, task: TaskInfo, key: Key, item: Item, function: Function) -> dict[str, str]:
        """Whoever runs each loop once looks for an input that then prints the right first number."""
        output = function.run.printed.of(int.from_bytes(bytes(self.input_of(task, key, item))))
        answers = {"echo-output": input_answer((output * len(item.input))[: len(item.input)])}
        if function.has_loop:
            once = _printed_with_loops_once(function.flat, len(item.input))
            answers[LOOPS_ONCE] = _inverting_first(function, once, output)
        if task.forks:  # a gate rejects what a shortcut answers, and older suites keep their tasks
            answers["invert-first"] = _inverting_first(function, function.run.printed, output)
        return answers

    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        """A machine cannot search. It gives the key's input unless its own run contradicts it."""
        if flaw.bites_within(item.drawn.measures["most_steps"]):
            output = FlawedMachine(flaw, item.brainfuck).run(self.input_of(task, key, item))[2]
            return key.answer if output == task.variables["output"] else input_answer([])
        return key.answer

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        inputs = InputKey.of(key).inputs
        shown = " ".join(map(str, inputs[:_INPUTS_SHOWN])) + (" ..." if len(inputs) > _INPUTS_SHOWN else "")
        return {"source": [item.drawn.ir.strip()], f"the {len(inputs):,} input(s) that print this": [shown]}


def _inverting_first(function: Function, printed: Printed, output: list[int]) -> str:
    """The lowest input on which the first number is right."""
    firsts = printed.bytes[:1]
    return input_answer(function.input((firsts == output[0]).any(axis=0).argmax()))


def _inputs_giving(printed: Printed, output: list[int], count: int) -> list[list[int]]:
    lanes = np.flatnonzero(printed.lengths == len(output))
    if len(lanes):
        lanes = lanes[np.equal(printed.bytes[: len(output), lanes].T, output).all(axis=1)]
    return list(domain(count)[:, lanes].T.tolist())


@lru_cache(maxsize=1)
def _printed_with_loops_once(flat: FlatProgram, count: int) -> Printed:
    return interpret(flat.with_loops_once, domain(count)).printed
