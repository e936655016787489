"""The text of a perfect response, for each family."""

import json
from collections.abc import Iterable


def state_answer(pointer: int, cells: Iterable[int]) -> str:
    return json.dumps({"pointer": int(pointer), "cells": [int(cell) for cell in cells]})


def function_answer(expression: str) -> str:
    return f"def solve(inputs):\n    return [{expression}]"


def output_answer(output: Iterable[int] | None) -> str:
    """No output means that the program never halts."""
    return json.dumps({"output": None if output is None else [int(byte) for byte in output]})
