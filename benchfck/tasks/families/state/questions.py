"""T1's questions: which steps an item is probed at, and the machine's state there."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from benchfck.base.columns import columns
from benchfck.base.errors import require
from benchfck.base.seeds import Rng
from benchfck.tasks.answers.task_records import FrozenTask, Item, Key, TaskInfo
from benchfck.tasks.families.state.answer import state_answer
from benchfck.tasks.generate import flawed_runs as mistakes
from benchfck.tasks.generate.asker import IGNORE_INPUT, LOOPS_ONCE, Asker, Question, require_answer
from benchfck.tasks.generate.candidate import Candidate, Function, NotAsked, Rejected
from benchfck.tasks.generate.flawed_runs import WrongAnswer
from benchfck.tasks.generate.listing import Listing
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.tasks.generate.traces.tape_trace import TapeTrace
from benchfck.toolchain.machine.flawed import Flaw, FlawedMachine
from benchfck.toolchain.machine.lane_plan import plan_program
from benchfck.toolchain.machine.program import INPUT, cells_used
from benchfck.toolchain.machine.stepper import Machine

_SAMPLE_STEP = 32
# How far back a run that stopped early is looked for.
_EARLIER_STEPS = 256
_SHOWN_BEFORE, _SHOWN_AFTER = 6, 2


class StateAsker(Asker):
    baselines = ("initial-state", "echo-input")
    needs_tape = True
    has_solutions = True

    def per_item(self, settings: SuiteSpec) -> int:
        return min(settings.probes.per_item, len(settings.probes.ladder))

    def _planned(self, settings: SuiteSpec, index: int) -> list[int]:
        """A step from each part of the ladder. Items take turns, so that every step is asked as often."""
        ladder, bands = settings.probes.ladder, self.per_item(settings)
        steps = []
        for band in range(bands):
            rungs = ladder[band * len(ladder) // bands : (band + 1) * len(ladder) // bands]
            block, place = divmod(index, len(rungs))
            steps.append(Rng(settings.seed, "rungs", band, block).shuffled(rungs)[place])
        return steps

    def reach(self, settings: SuiteSpec, index: int) -> int:
        return max(self._planned(settings, index))

    def ask(self, candidate: Candidate, settings: SuiteSpec, index: int) -> list[Question]:
        """A planned step that the run does not reach is replaced by the highest one that it does."""
        planned, length = self._planned(settings, index), candidate.steps
        # Before the input is read, every program of a layout is in the same state.
        reached = range(0 if candidate.padded else candidate.proof.program.find(",") + 1, length)
        steps = [step for step in planned if step in reached]
        spare = [step for step in reversed(settings.probes.ladder) if step in reached and step not in steps]
        steps += spare[: len(planned) - len(steps)]
        if candidate.padded and len(steps) < len(planned):
            raise Rejected("probes", f"the run ends after {length:,} steps")
        if not steps:
            raise NotAsked("no step of probes.ladder lies between its input and its end")
        return _probe(candidate.proof.program, candidate.input, sorted(steps))

    def sample(self, program: str, data: list[int]) -> Question:
        return _probe(program, data, [Machine(program, bytes(data)).run_to(_SAMPLE_STEP).steps])[0]

    def check(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> None:
        step, cells = task.variables["step"], task.variables["cells"]
        machine = Machine(listing.brainfuck, bytes(item.input)).run_to(step)
        require(machine.steps == step == task.step, "the run does not reach the probed step")
        require(cells >= cells_used(listing.brainfuck), "the question leaves out cells that the program uses")
        require_answer(key, state_answer(machine.pointer, machine.cells(cells)))

    def blind_answer(self, name: str, task: TaskInfo, key: Key, item: Item) -> str:
        cells = len(json.loads(key.answer)["cells"])  # the prompt says how many
        start = item.input if name == "echo-input" else []
        return state_answer(0, [*start, *[0] * cells][:cells])

    def shortcuts(self, task: TaskInfo, key: Key, item: Item, function: Function) -> dict[str, str]:
        """Whoever ignores the input runs on zeros, and still puts each byte in the cell that read it."""
        width = len(json.loads(key.answer)["cells"])
        machine = Machine(item.brainfuck, bytes(len(item.input))).run_to(task.step)
        cells, plan = machine.cells(width), plan_program(item.brainfuck)
        assert plan, "the program has run as lanes"
        read = item.input[: machine.configuration()[2]]
        for cell, value in zip(plan.cells[plan.kinds == INPUT], read, strict=False):
            cells[cell] = (cells[cell] + value) % 256
        pointer, tape, _ = FlawedMachine(Flaw(loops_once=True), item.brainfuck).run(item.input, task.step)
        return {
            IGNORE_INPUT: state_answer(machine.pointer, cells),
            LOOPS_ONCE: state_answer(pointer, tape[:width]),
        }

    def flawed(self, flaw: Flaw, task: FrozenTask, key: Key, item: Item) -> str:
        pointer, tape, _ = FlawedMachine(flaw, item.brainfuck).run(item.input, task.step)
        return state_answer(pointer, tape[: task.variables["cells"]])

    def mistake(self, wrong: WrongAnswer) -> str:
        if wrong.only_unwrapped:
            return mistakes.NO_WRAP
        program, data, step = wrong.item.brainfuck, wrong.item.input, wrong.task.step
        right = json.loads(wrong.key.answer)
        width = len(right["cells"])

        def states(machines: Iterable[FlawedMachine]) -> Iterator[str]:
            runs = (machine.run(data, step) for machine in machines)
            return (state_answer(pointer, tape[:width]) for pointer, tape, _ in runs)

        def earlier() -> Iterator[str]:
            machine = Machine(program, bytes(data))
            for stop in range(max(1, step - _EARLIER_STEPS), step):
                yield state_answer(machine.run_to(stop).pointer, machine.cells(width))

        misread = [FlawedMachine(Flaw(), text) for text in wrong.misread(program) if isinstance(text, str)]
        beside = [state_answer(right["pointer"] + by, right["cells"]) for by in (1, -1)]
        return wrong.first_match(
            [
                (mistakes.POINTER, lambda: beside),
                (mistakes.NO_WRAP, lambda: states([FlawedMachine(Flaw(saturates=True), program)])),
                (mistakes.USUAL_MEANINGS, lambda: states(misread)),
                (mistakes.STOPPED_EARLY, earlier),
                (mistakes.POINTER, lambda: states(mistakes.slipping_machines(program, step))),
            ]
        )

    def solve(self, listing: Listing, variables: Mapping[str, Any]) -> tuple[list[str], str]:
        """The run up to the step that is asked, with the steps counted."""
        trace = TapeTrace(listing.rows, listing.brainfuck, variables["input"])
        lines = trace.lines(stop=variables["step"])
        return lines, state_answer(trace.machine.pointer, trace.machine.cells(variables["cells"]))

    def explain(self, task: FrozenTask, key: Key, item: Item, listing: Listing) -> dict[str, list[str]]:
        codec, cells = listing.rows, task.variables["cells"]
        units, machine = codec.units(item.brainfuck), Machine(item.brainfuck, bytes(item.input))
        ends, unit_name = codec.unit_ends(item.brainfuck), "row" if codec.spec.level == "explicit" else "at"
        rows = [["", "step", unit_name, "ran", *(f" c{cell}" for cell in range(cells))]]
        for step in range(max(1, task.step - _SHOWN_BEFORE), task.step + _SHOWN_AFTER + 1):
            if machine.run_to(step - 1).halted:
                break
            unit = bisect_right(ends, machine.position)
            values = enumerate(machine.run_to(step).cells(cells))
            tape = [f"[{value}]" if cell == machine.pointer else f" {value}" for cell, value in values]
            mark = "->" if step == task.step else ""
            rows.append([mark, str(step), str(unit), codec.write(units[:, [unit]]), *tape])
        return {"tape after each step; the pointer's cell is in brackets": columns(rows)}


def _probe(program: str, data: list[int], steps: list[int]) -> list[Question]:
    machine, cells = Machine(program, bytes(data)), cells_used(program)
    answers = [state_answer(machine.run_to(step).pointer, machine.cells(cells)) for step in steps]
    return [
        Question({"input": data, "step": step, "cells": cells}, {"answer": answer}, step=step)
        for step, answer in zip(steps, answers, strict=True)
    ]
