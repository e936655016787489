"""Running a Jinja2 template within limits of time and size, and without letting it print Python's objects."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

MAX_PROMPT_CHARACTERS = 30_000_000
MAX_SECONDS = 3
# All the text that a template handles, whether or not it reaches the prompt.
_MAX_HANDLED = 10 * MAX_PROMPT_CHARACTERS
# Most prompts need less than this, and to read the clock would take longer than to word them.
_UNTIMED_CALLS, _UNTIMED_CHARACTERS = 200, 20_000
_CONTAINERS, _SCALARS = (list, tuple, dict), (str, int, float, jinja2.Undefined)
_WIDTH = re.compile(r"[0-9]{7}")
# What `map` gives, or a method that is never called, once it has been turned into text.
_OBJECT = re.compile(r"<(?:generator|built-in|bound method|function|[\w.]+ object)[^<>]*(?:<[^<>]*>[^<>]*)*>")
_NOT_TEXT = "it prints a Python object, not text; add a filter such as |join(', '), or the () of a call"


@dataclass
class _Budget:
    refuses_objects: bool
    handled: int = 0
    calls: int = 0
    deadline: float = 0

    def spend(self, characters: int) -> None:
        self.handled += characters
        if characters > MAX_PROMPT_CHARACTERS or self.handled > _MAX_HANDLED:
            raise ValueError(f"the prompt passes the limit of {MAX_PROMPT_CHARACTERS:,} characters")
        self.calls += 1
        if self.calls < _UNTIMED_CALLS and self.handled < _UNTIMED_CHARACTERS:
            return
        self.deadline = self.deadline or time.thread_time() + MAX_SECONDS
        if time.thread_time() > self.deadline:
            raise ValueError(f"it passes the limit of {MAX_SECONDS} seconds for one prompt")

    def size(self, value: object) -> int:
        """About how long the value is as text. Measuring it is paid for."""
        if isinstance(value, _CONTAINERS):
            size = 1 + sum(map(self.size, value.items() if isinstance(value, dict) else value))
        else:
            size = len(value) if isinstance(value, str) else 1
        self.spend(size)
        return size


_BUDGET: ContextVar[_Budget] = ContextVar("budget")
# Filters, methods and operators whose result can be far longer than their arguments.
_ALIGNING = {"center", "ljust", "rjust", "zfill", "expandtabs", "indent"}
_TAKING_A_LENGTH = _ALIGNING | {"batch", "slice", "tojson", "to_bytes", "round"}
_FORMATTING = {"format", "format_map", "%"}
_GROWING = _TAKING_A_LENGTH | _FORMATTING | {"replace", "join", "wordwrap", "translate", "sum"}


def _call_within_budget(
    name: str, function: Callable[..., Any], subject: object, *args: Any, **kwargs: Any
) -> Any:
    """Refuses beforehand a call that could fill the memory, as `"x"|center(999999999)` would."""
    budget, given = _BUDGET.get(), [subject, *args, *kwargs.values()]
    takes_length = name in _TAKING_A_LENGTH
    sizes = [abs(value) if takes_length and type(value) is int else budget.size(value) for value in given]
    *_, second, longest = sorted([1, *sizes])
    formats = name in _FORMATTING and any(_WIDTH.search(str(value)) for value in given)
    if formats or (name in _GROWING and longest * second > _MAX_HANDLED):
        budget.spend(_MAX_HANDLED)
    result = function(*args, **kwargs)
    budget.size(result)
    return _trips(result, 1) if isinstance(result, Iterator) else result


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def metered(*args: Any, **kwargs: Any) -> Any:
        listed = [list(value) if isinstance(value, Iterator) else value for value in args]
        return _call_within_budget(name, function, None, *listed, **kwargs)

    return metered


def _trips(values: Iterable[Any], characters: int) -> Iterator[Any]:
    for value in values:
        _BUDGET.get().spend(characters)
        yield value


def _is_plain(value: object) -> bool:
    if isinstance(value, _CONTAINERS):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return isinstance(value, _SCALARS)


def _printable(value: object) -> object:
    budget = _BUDGET.get()
    budget.size(value)
    if budget.refuses_objects and not _is_plain(value):
        raise ValueError(_NOT_TEXT)
    return value


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset("+%")

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        method = getattr(function, "__wrapped__", function)
        listed = [list(value) if isinstance(value, Iterator) else value for value in args]
        name, subject = getattr(method, "__name__", ""), getattr(method, "__self__", None)
        return _call_within_budget(name, super().call, subject, context, function, *listed, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return _call_within_budget(operator, self.binop_table[operator], None, left, right)


SANDBOX = _Sandbox(
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,
    finalize=_printable,
)
SANDBOX.globals.clear()
del SANDBOX.filters["random"]  # a prompt must render the same every time
SANDBOX.filters.update({name: _metered(name, function) for name, function in SANDBOX.filters.items()})
SANDBOX.filters.update({"_trips": _trips, "_printable": _printable})


class _Meter(NodeTransformer):
    """Makes each trip of a loop, and each `~`, draw on the budget."""

    def visit_For(self, node: nodes.For) -> nodes.Node:
        text = sum(len(data.data) for data in node.find_all(nodes.TemplateData))
        self.generic_visit(node)
        node.iter = _filtered(node.iter, "_trips", nodes.Const(text))
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        node.nodes = [_filtered(part, "_printable") for part in node.nodes]
        return node


def _filtered(value: nodes.Node, name: str, *arguments: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(value, name, list(arguments), [], None, None, lineno=value.lineno)


@lru_cache(maxsize=64)
def _compile(text: str) -> jinja2.Template:
    tree = _Meter().visit(SANDBOX.parse(text))
    return SANDBOX.from_string(tree.set_environment(SANDBOX))


def run_template(text: str, variables: Mapping[str, Any], *, refuse_objects: bool) -> str:
    """Raises whatever the template does, and ValueError past a limit."""
    _BUDGET.set(budget := _Budget(refuse_objects))
    prompt = "".join(parts := list(_compile(text).generate(variables)))
    budget.spend(len(prompt))
    given = (text, *variables.values())
    for part in parts if refuse_objects and "<" in prompt else []:
        if part not in given and (found := _OBJECT.search(part)) and found[0] not in repr(given) + text:
            raise ValueError(_NOT_TEXT)
    return prompt
