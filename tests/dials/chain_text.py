"""A chain's Python text, taken apart and run in CPython. It imports nothing from the package."""

import ast
import json
from collections import Counter

from suite_files import keyed_tasks


class Chain:
    def __init__(self, task):
        self.depth, self.text = task["depth"], task["variables"]["program"]
        self.kind, self.examples = (
            task.get("kind"),
            [each["program"] for each in task["variables"]["examples"]],
        )
        (self.answer,) = json.loads(task["answer"])["output"]
        *lines, last = ast.parse(self.text).body
        self.name = last.value.args[0].id
        self.tables = [line for line in lines if isinstance(getattr(line, "value", None), ast.List)]
        start, *self.steps = [line for line in lines if self.name in _names(line)]
        self.start = start.value.value

    def after(self, steps, start):
        """None where a lookup falls outside the table."""
        names = {self.name: start}
        try:
            exec(compile(ast.Module([*self.tables, *steps], []), "<chain>", "exec"), names)
        except IndexError:
            return None
        return names[self.name]

    def printed(self):
        output = []
        exec(self.text, {"print": output.append})
        return output

    def constants(self):
        nodes = [node for node in ast.walk(ast.parse(self.text)) if isinstance(node, ast.Constant)]
        return [node.value for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset))]


def _names(tree):
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def is_sum(step):
    return isinstance(getattr(getattr(step, "value", None), "op", None), ast.Add | ast.Sub)


def chains_in(folder):
    return [Chain(task) for task in keyed_tasks(folder) if task["encoding"] == "python"]


def places_of_the_answer(chains):
    return Counter(
        (side, place)
        for chain in chains
        for side in (1, -1)
        for place, constant in enumerate(chain.constants()[::side])
        if constant == chain.answer
    )


def kind_of(step):
    if isinstance(step, ast.If):
        return "branches"
    return "sums" if is_sum(step) else "look-ups" if isinstance(step.value, ast.Subscript) else "products"
