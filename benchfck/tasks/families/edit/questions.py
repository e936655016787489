"""T3's questions: an edit shown in the task's own encoding, and what the edited program prints."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from benchfck.base.errors import Mismatch, Source, require
from benchfck.tasks.answers.json_answers import output_answer
from benchfck.tasks.answers.task_records import Edit, FrozenTask, Item, Key, TaskInfo
from benchfck.tasks.families.edit.choosing import choose_edits, edit_step_cap, edited, flipped, most_output
from benchfck.tasks.families.output.mistakes import tape_mistake
from benchfck.tasks.generate.asker import IGNORE_INPUT, LOOPS_ONCE, Asker, Question, require_answer
from benchfck.tasks.generate.candidate import Candidate, Function
from benchfck.tasks.generate.flawed_runs import WrongAnswer
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.tasks.generate.traces.tape_trace import TapeTrace
from benchfck.toolchain.encodings.row_codec import show_edit
from benchfck.toolchain.machine import stepper
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.program import STEP_CAP, Status, arithmetic_runs
from benchfck.toolchain.machine.variants import End, Variants


class EditAsker(Asker):
    baselines = ("unedited-output", "echo-input")
    needs_tape = True
    has_solutions = True
    max_baseline = 0.10

    def per_item(self, settings: SuiteSpec) -> int:
        return settings.edits.per_item

    def ask(self, candidate: Candidate, settings: SuiteSpec, index: int) -> list[Question]:
        count = settings.edits.per_item
        edits = choose_edits(candidate, range(index * count, (index + 1) * count), settings)
        return [
            Question({"input": candidate.input}, {"answer": output_answer(e.output)}, edit=e) for e in edits
        ]

    def variables(self, question: Question, listing: Listing) -> dict[str, Any]:
        assert question.edit
        program = listing.brainfuck
        shown = show_edit(listing.rows, program, listing.text, edited(program, question.edit))
        return super().variables(question, listing) | {"edit": shown}

    def sample(self, program: str, data: list[int]) -> Question | None:
        for start, end in arithmetic_runs(program)[::-1].tolist():
            edit = Edit(offset=start, old=program[start:end], new=flipped(program[start:end]), band="late")
            try:
                answer = _proven_answer(edited(program, edit), bytes(data), STEP_CAP)
            except Mismatch:
                continue
            return Question({"input": data}, {"answer": answer}, edit=edit)
        return None

    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        text, edit = listing.text, task.variables["edit"]
        passage = edit["before"] + edit["old"] + edit["after"]
        once = text.find(passage) == text.rfind(passage) == edit["offset"] - len(edit["before"])
        require(once, "the edited passage does not occur exactly once, at its offset")
        derived = _proven_answer(_read_edited(listing, edit), bytes(item.input), _step_cap(item))
        require(derived != output_answer(item.output), "the edit changes nothing")
        require_answer(key, derived)

    def blind_answer(self, name: str, task: TaskInfo, key: Key, item: Item) -> str:
        return output_answer(item.input if name == "echo-input" else item.output)

    def shortcuts(self, task: TaskInfo, key: Key, item: Item, function: Function) -> dict[str, str]:
        program = edited(item.brainfuck, item.edits[task.question])
        plan = plan_program(program)
        assert plan, "an edit moves no pointer"
        run = Variants(plan, [0] * len(item.input), _step_cap(item)).unchanged(most_output(item.output))
        return {
            IGNORE_INPUT: output_answer(run.output if run.end == End.HALTED else None),
            LOOPS_ONCE: output_answer(FlawedMachine(Flaw(loops_once=True), program).run(item.input)[2]),
        }

    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        if not flaw.bites_within(STEP_CAP):
            return key.answer
        machine = FlawedMachine(flaw, edited(item.brainfuck, item.edits[task.question]))
        return output_answer(machine.run(item.input)[2])

    def mistake(self, wrong: WrongAnswer) -> str:
        item = wrong.item
        return tape_mistake(wrong, edited(item.brainfuck, item.edits[wrong.task.question]), item.input)

    def solve(self, listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
        """The run of the edited program, to its end or until it repeats a state."""
        trace = TapeTrace(listing.rows, _read_edited(listing, variables["edit"]), variables["input"])
        return trace.lines(), output_answer(trace.machine.output if trace.halts else None)

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        edit, lines = item.edits[task.question], []
        for name, program in {"unedited": item.brainfuck, "edited": edited(item.brainfuck, edit)}.items():
            machine = stepper.Machine(program, bytes(item.input)).run_to(_step_cap(item))
            ending = (
                f"halts after {machine.steps:,} steps, having printed {json.dumps([*machine.output[:100]])}"
            )
            lines.append(f"{name}: {ending if machine.halted else 'enters a cycle, and never halts'}")
        lines.append(f"in Brainfuck, the edit turns {edit.old} into {edit.new} at instruction {edit.offset}")
        return {f"runs on input {item.input}": lines}


def _read_edited(listing: Listing, edit: Mapping[str, Any]) -> str:
    """The program that a reader gets by making the edit that the prompt shows."""
    before, after = listing.text[: edit["offset"]], listing.text[edit["offset"] + len(edit["old"]) :]
    return listing.rows.parse(Source(before + edit["new"] + after, "the edited program"))


def _step_cap(item: Item) -> int:
    return edit_step_cap(int(item.drawn.measures["steps"]))


@lru_cache(maxsize=32)  # every encoding of an edit reads back as the same program
def _proven_answer(program: str, data: bytes, step_cap: int) -> str:
    """What the stepper prints, or null where it confirms a cycle. Raises Mismatch if it can do neither."""
    outcome = stepper.run(program, data, step_cap)
    if outcome.status == Status.HALTED:
        return output_answer(outcome.output)
    plan = plan_program(program)
    cycle = Variants(plan, [*data], step_cap).unchanged() if plan else None
    repeats = (
        cycle and cycle.end == End.CYCLE and stepper.repeats_forever(program, data, cycle.steps, cycle.period)
    )
    require(repeats, "the edited program neither halts within the step cap nor provably repeats")
    return output_answer(None)
