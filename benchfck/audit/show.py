"""One task laid open: its prompt, its key, and the run that gives the key."""

import json

from benchfck.audit.frozen import frozen_recipe
from benchfck.base.columns import columns
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.encodings.codec import codec_with
from benchfck.families.edit.questions import edited
from benchfck.machine.explicit import row_ends, rows_of
from benchfck.machine.program import STEP_CAP
from benchfck.machine.stepper import Machine
from benchfck.suite.reader import FrozenSuite
from benchfck.suite.records import FrozenTask, Item, Key

_STEPS_BEFORE, _STEPS_AFTER = 6, 2
_TABLE_ROW = 16


def show_task(suite: FrozenSuite, task_id: str) -> str:
    task = _find(suite, task_id)
    sections = {f"prompt of {task.task_id}": [task.prompt]}
    if not suite.has_private:
        sections["key"] = ["not shown: the suite's private/ folder is absent"]
    else:
        keys = suite.keys()
        key = next(key for key in keys if key.task_id == task.task_id)
        item = next(item for item in suite.items() if item.item_id == task.item_id)
        sections["key"] = [key.answer]
        if task.family == "T1":
            sections["tape after each step; the pointer's cell is in brackets"] = _tape(suite, task, item)
        elif task.family == "T2":
            sections["source"] = [item.drawn.ir.strip()]
            sections["first outputs"] = _outputs(key)
        elif task.family == "T3":
            sections[f"runs on input {item.input}"] = _edited_run(task, item)
    return "\n\n".join("\n".join([f"== {title} ==", *lines]) for title, lines in sections.items())


def _find(suite: FrozenSuite, task_id: str) -> FrozenTask:
    begun: list[str] = []
    for entry in suite.index():
        if entry.task_id == task_id:
            return suite.task_at(entry.offset)
        if entry.task_id.startswith(task_id[:5]) and len(begun) < 1000:
            begun.append(entry.task_id)
    hint = suggest(task_id, begun[:8] if task_id.count(":") < 3 else begun)
    hint = hint or f"task ids look like {next(suite.index()).task_id}"
    raise InputError(f"{suite.folder}: there is no task {task_id!r}{hint_line(hint)}")


def _tape(suite: FrozenSuite, task: FrozenTask, item: Item) -> list[str]:
    spec = next(spec for spec in frozen_recipe(suite).encodings if spec.name == task.encoding)
    codec = codec_with(spec, task.variables["symbols"])
    units = codec.units(item.brainfuck)
    ends = row_ends(rows_of(item.brainfuck, spec.carrier)) if spec.level == "explicit" else None
    machine, cells = Machine(item.brainfuck, bytes(item.input)), task.variables["cells"]
    rows = [["", "step", "row" if ends is not None else "at", "ran", *(f" c{cell}" for cell in range(cells))]]
    for step in range(max(1, task.step - _STEPS_BEFORE), task.step + _STEPS_AFTER + 1):
        if machine.run_to(step - 1).halted:
            break
        unit = machine.position if ends is None else int(ends.searchsorted(machine.position, "right"))
        values = enumerate(machine.run_to(step).cells(cells))
        tape = [f"[{value}]" if cell == machine.pointer else f" {value}" for cell, value in values]
        rows.append(
            ["->" if step == task.step else "", str(step), str(unit), codec.write(units[:, [unit]]), *tape]
        )
    return columns(rows)


def _outputs(key: Key) -> list[str]:
    outputs = bytes.fromhex(key.table or "")
    prefix = "" if len(outputs) == 256 else "0, "
    starts = range(0, 256, _TABLE_ROW)
    return columns([[f"from [{prefix}{at}]:", *map(str, outputs[at : at + _TABLE_ROW])] for at in starts])


def _edited_run(task: FrozenTask, item: Item) -> list[str]:
    edit, lines = item.edits[task.question], []
    for name, program in {"unedited": item.brainfuck, "edited": edited(item.brainfuck, edit)}.items():
        machine = Machine(program, bytes(item.input)).run_to(STEP_CAP)
        ending = f"halts after {machine.steps:,} steps, having printed {json.dumps([*machine.output[:100]])}"
        lines.append(f"{name}: {ending if machine.halted else 'enters a cycle, and never halts'}")
    return [*lines, f"in Brainfuck, the edit turns {edit.old} into {edit.new} at instruction {edit.offset}"]
