"""Wording questions in one encoding."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchfck.build.candidate import Candidate
from benchfck.build.recipe import Recipe
from benchfck.encodings.codec import AnyCodec
from benchfck.encodings.edits import show_edit
from benchfck.encodings.legend import legend
from benchfck.families.edit.questions import edited
from benchfck.families.function.answer import function_answer
from benchfck.families.function.expression import token_cap
from benchfck.families.json_answers import output_answer
from benchfck.suite.records import Edit, FrozenTask, Item, Key

Tasks = Iterator[tuple[FrozenTask, Key]]


class Variables:
    """What each family's templates are given, for one printed program."""

    def __init__(self, codec: AnyCodec, text: str) -> None:
        self._codec, self._text = codec, text
        self._common = {"program": text, "legend": legend(codec), "symbols": codec.symbols}

    def state(self, cells: int, data: list[int], step: int) -> dict[str, Any]:
        return self._common | {"input": data, "step": step, "cells": cells}

    def function(self, input_count: int, cap: int) -> dict[str, Any]:
        return self._common | {"input_count": input_count, "token_cap": cap}

    def edit(self, program: str, data: list[int], edit: Edit) -> dict[str, Any]:
        shown = show_edit(self._codec, program, self._text, edited(program, edit))
        return self._common | {"input": data, "edit": shown}


class TaskWriter:
    def __init__(self, recipe: Recipe, item: Item, label: str, candidate: Candidate, codec: AnyCodec) -> None:
        self._recipe, self._item, self._label = recipe, item, label
        self._candidate, self._codec = candidate, codec

    def states(self, text: str, answers: Mapping[int, str]) -> Tasks:
        shown, cells = Variables(self._codec, text), self._candidate.cells
        for question, (step, answer) in enumerate(answers.items()):
            variables = shown.state(cells, self._item.input, step)
            yield from self._word("T1", question, variables, {"answer": answer}, step=step)

    def function(self, text: str, twin: str = "") -> Tasks:
        candidate = self._candidate
        cap = token_cap(candidate.reference_tokens)
        table = candidate.function.table.tobytes().hex()
        key = {"answer": function_answer(candidate.reference), "table": table, "token_cap": cap}
        return self._word(
            "T2", 0, Variables(self._codec, text).function(len(candidate.input), cap), key, twin=twin
        )

    def edits(self, text: str, edits: Sequence[Edit]) -> Tasks:
        for question, edit in enumerate(edits):
            variables = Variables(self._codec, text).edit(self._item.brainfuck, self._item.input, edit)
            yield from self._word("T3", question, variables, {"answer": output_answer(edit.output)})

    def _word(
        self,
        family: str,
        question: int,
        variables: dict[str, Any],
        key: dict[str, Any],
        *,
        step: int = 0,
        twin: str = "",
    ) -> Tasks:
        item, encoding = self._item, self._codec.spec.name
        for template in self._recipe.templates_of(family):
            parts = [item.item_id, f"{family}.{question}", encoding + (twin and f"~{twin}"), template.id]
            task = template.task(
                variables,
                task_id=":".join(parts),
                item_id=item.item_id,
                encoding=encoding,
                question=question,
                constructor=self._label,
                tier=item.tier,
                step=step,
                twin=twin,
            )
            yield task, Key(task_id=task.task_id, family=family, **key)
