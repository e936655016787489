"""Prompt templates: their spec, and rendering in a sandbox that holds only a task's public variables."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import jinja2
from jinja2 import meta, nodes
from pydantic import Field, PrivateAttr, SerializerFunctionWrapHandler, model_serializer, model_validator

from benchfck.base.errors import InputError, Source, suggest
from benchfck.base.hashing import canonical_json, sha256
from benchfck.base.messages import (
    Message,
    as_one_text,
    assistant,
    messages_sha256,
    prefill_of,
    system,
    transcript,
    user,
)
from benchfck.base.specs import AnyCase, Invalid, Name, Spec, validate
from benchfck.base.tokens import count_tokens, count_tokens_around
from benchfck.base.toml import Document
from benchfck.registries import ASKERS
from benchfck.tasks.answers.family_names import FAMILIES, FamilyName
from benchfck.tasks.suite.sandbox import SANDBOX, run_template
from benchfck.tasks.suite.suite_records import FrozenTask

RENDERER_VERSION = 1
MAX_TEMPLATE_CHARACTERS = 50_000
MAX_LOOP_NESTING = 2

# A template is one self-contained text, so that its checksum covers all of it.
_REACHING_OUT = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)
# These could run, or grow, without a bound.
_UNBOUNDED = (nodes.Macro, nodes.Pow, nodes.Mul)
_FENCE = re.compile("`{3,}")
# These are frozen and hashed only where they are set, so that a plain template's bytes do not depend on them.
_OPTIONS = ("examples_as", "examples_no_harder", "system", "prefill", "direct")


class Template(Spec):
    """The wording of one task family's prompts."""

    id: Name
    """Names the wording in tasks and reports. Defaults to the file's name."""
    version: int = Field(default=1, ge=1)
    """Raise it when the text changes."""
    family: FamilyName = Field(json_schema_extra={"enum": [*sorted(FAMILIES)]})
    """The task family that it words."""
    description: str = ""
    text: str = Field(max_length=MAX_TEMPLATE_CHARACTERS)
    """A Jinja2 template."""
    examples: int = Field(default=0, ge=0, le=16)
    """How many worked examples it is given."""
    examples_as: Annotated[Literal["text", "turns"], AnyCase] = "text"
    """With `text`, they are the list `examples`. With `turns`, each is a user turn and an assistant turn."""
    examples_no_harder: bool = False
    """Keep the examples' work and depth within the task's, and give them a loop only if it has one."""
    system: str = Field(default="", max_length=MAX_TEMPLATE_CHARACTERS)
    """A system message, as plain text."""
    prefill: str = Field(default="", max_length=MAX_TEMPLATE_CHARACTERS)
    """A last assistant turn, which the reply continues."""
    direct: bool = False
    """Examples show only the answer, and a reply that works it out first is `reasoned`."""

    _source: Source | None = PrivateAttr(default=None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in self._options.keys() & {"examples_as", "examples_no_harder"}:
            if not self.examples:
                raise Invalid("this needs some examples", name, hint="add a line such as examples = 4")
        if self.prefill != self.prefill.rstrip():
            raise Invalid("a prefill cannot end in white space, which servers strip or refuse", "prefill")
        return self

    @model_serializer(mode="wrap")
    def _without_unset_options(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unset = {*_OPTIONS} - self._options.keys()
        return {name: value for name, value in dump(self).items() if name not in unset}

    @cached_property
    def _options(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _OPTIONS}
        return {name: value for name, value in values.items() if value != _DEFAULTS[name]}

    @cached_property
    def sha256(self) -> str:
        return sha256(canonical_json([self.text, self._options]) if self._options else self.text)

    @property
    def is_conversation(self) -> bool:
        return self.examples_as == "turns" or bool(self.system or self.prefill)

    @property
    def scoring(self) -> dict[str, Any]:
        """The fields that its tasks' keys take from it."""
        return {"prefill": self.prefill or None, "direct": self.direct or None}

    def messages(self, variables: Mapping[str, Any], encoding: str = "") -> list[Message]:
        messages = [system(self.system)] if self.system else []
        turns = variables["examples"] if self.examples_as == "turns" else []
        for number, example in enumerate(turns):
            messages.append(user(self._turn({**variables, **example}, encoding, first=number == 0)))
            messages.append(assistant(example["solution"]))
        messages.append(user(self.last_turn(variables, encoding)))
        return [*messages, assistant(self.prefill)] if self.prefill else messages

    def last_turn(self, variables: Mapping[str, Any], encoding: str = "") -> str:
        """The user turn that asks the task's own question."""
        return self._turn(variables, encoding, first=self.examples_as == "text")

    def render(self, variables: Mapping[str, Any], encoding: str = "") -> str:
        """The whole prompt, for a person to read."""
        return transcript(self.messages(variables, encoding))

    def _turn(self, variables: Mapping[str, Any], encoding: str, *, first: bool) -> str:
        """The template's fences are made longer than any run of backticks in the program."""
        shown = [variables.get("program", ""), *variables.get("edit", {}).values()]
        shown += variables.get("examples", ()) if self.examples_as == "text" else ()
        runs = [run for text in map(str, shown) if "```" in text for run in _FENCE.findall(text)]
        text = _FENCE.sub(lambda fence: fence[0] + max(runs, key=len)[2:], self.text) if runs else self.text
        return self._run(text, {**variables, "first": first}, encoding, refuse_objects=True)

    def gave_task(self, task: FrozenTask) -> bool:
        """Whether a stored task's prompt and messages are this template's, and have the task's checksum."""
        if messages_sha256(task.conversation) != task.prompt_sha256:
            return False
        # Older suites were frozen without `_turn`'s care.
        is_plain = not self._options and task.messages is None
        if is_plain and task.prompt == self._run(self.text, task.variables, "", refuse_objects=False):
            return True
        messages = self.messages(task.variables)
        return task.conversation == messages and task.prompt == as_one_text(messages)

    def _run(self, text: str, variables: Mapping[str, Any], encoding: str, *, refuse_objects: bool) -> str:
        try:
            # A task stores `on_tape` only where it is false.
            given = {"on_tape": True, "first": True, **variables}
            return run_template(text, given, refuse_objects=refuse_objects)
        except Exception as error:  # a template can raise whatever Python can
            where = f" in the encoding '{encoding}'" if encoding else ""
            raise self.error(f"cannot render the template{where}: {error}", _failing_line(error)) from None

    def error(self, message: str, line: int, hint: str = "") -> InputError:
        return (self._source or Source(self.text, f"template {self.id}")).error(message, line, hint=hint)

    def line_of(self, variable: str) -> int:
        uses = SANDBOX.parse(self.text).find_all(nodes.Name)
        return max((use.lineno for use in uses if use.name == variable), default=1)

    def require_symbols(self, encoding: str, variables: Mapping[str, Any] | None = None) -> None:
        """For a shuffled encoding: the key depends on this item's symbols, so the prompt must show them.

        Without a task's `variables`, this sees only whether the text names them.
        """
        if variables is None:
            shown = bool({"legend", "symbols"} & meta.find_undeclared_variables(SANDBOX.parse(self.text)))
        else:
            shown = self._shows_symbols(variables, self.render(variables, encoding))
        if not shown:
            message = f"the encoding '{encoding}' permutes its symbols, and the prompt does not show how"
            raise self.error(message, 1, "add {{ legend }}, or every entry of `symbols`")

    def _shows_symbols(self, variables: Mapping[str, Any], prompt: str) -> bool:
        """Changing a symbol must change the prompt. One may be left out, since the others give it away."""
        legend, symbols = variables["legend"], variables["symbols"]
        if legend in prompt:
            return True
        entries = [line for line in legend.split("\n") if line.startswith(("`", '"'))]
        legends = [{"legend": legend.replace(line, line[::-1])} for line in entries]
        tables = [{"symbols": symbols | {op: symbols[op][::-1] + "?"}} for op in symbols]
        return any(
            sum(self.render({**variables, **change}) == prompt for change in changes) <= 1
            for changes in (legends, tables)
        )

    def task(self, variables: dict[str, Any], *, counted: bool = True, **condition: Any) -> FrozenTask:
        """The task that this template makes of `variables`; `condition` gives its ids and its encoding.

        Unless it is `counted`, its `prompt_tokens` is 0. A stream has no use for them.
        """
        messages = self.messages(variables, condition["encoding"])
        prompt, prefill = as_one_text(messages), prefill_of(messages)
        tokens = count_tokens_around(prompt, variables.get("program", "")) if counted else 0
        return FrozenTask(
            family=self.family,
            template_id=self.id,
            template_sha256=self.sha256,
            renderer_version=RENDERER_VERSION,
            prompt=prompt,
            messages=messages if len(messages) > 1 else None,
            prompt_sha256=messages_sha256(messages),
            prompt_tokens=tokens + count_tokens(prefill) if prefill and counted else tokens,
            variables=variables,
            **condition,
        )


_DEFAULTS = {name: Template.model_fields[name].default for name in _OPTIONS}


def _failing_line(error: BaseException) -> int:
    line, frame = 1, error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == "<template>":
            line = frame.tb_lineno
        frame = frame.tb_next
    return line


def _refuse_deep_loops(node: nodes.Node, source: Source, room: int) -> None:
    if isinstance(node, nodes.For) and (node.recursive or (room := room - 1) < 0):
        raise source.error(f"loops are nested deeper than the limit of {MAX_LOOP_NESTING}", node.lineno)
    for child in node.iter_child_nodes():
        _refuse_deep_loops(child, source, room)


def load_template(document: Document) -> Template:
    template = validate(Template, document)
    template._source = source = document.embedded("text")
    try:
        tree = SANDBOX.parse(template.text)
        for node in tree.find_all(_REACHING_OUT + _UNBOUNDED):
            raise source.error("a template cannot include files, define macros or use * and **", node.lineno)
        _refuse_deep_loops(tree, source, MAX_LOOP_NESTING)
        used = meta.find_undeclared_variables(tree)
    except jinja2.TemplateSyntaxError as error:
        raise source.error(f"bad template syntax: {error.message}", error.lineno) from None
    except (RecursionError, SyntaxError):
        raise source.error("the template is nested too deeply", 1) from None
    family = FAMILIES[template.family]
    if template.examples and template.family not in ASKERS:
        raise document.error(("examples",), "only programs have examples", "write yours into `text`")
    shows = ("examples",) if template.examples and template.examples_as == "text" else ()
    known = (*family.variables, *shows, "first")
    for name in tree.find_all(nodes.Name):
        if name.name in used and name.name not in known:
            message = f"a {template.family} template has no variable '{name.name}'"
            raise source.error(message, name.lineno, hint=suggest(name.name, known))
    for required in (*family.required, *shows):
        if required not in used:
            raise document.error(
                ("text",), f"the prompt never shows '{required}'", f"add {{{{ {required} }}}}"
            )
    return template
