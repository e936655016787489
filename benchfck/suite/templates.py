"""Prompt templates: their spec, and rendering in a sandbox that holds only a task's public variables."""

import re
from collections.abc import Mapping
from typing import Any

import jinja2
from jinja2 import meta, nodes
from pydantic import Field, PrivateAttr

from benchfck.base.errors import InputError, Source, suggest
from benchfck.base.hashing import sha256
from benchfck.base.specs import Name, Spec, validate
from benchfck.base.tokens import count_tokens_around
from benchfck.base.toml import Document
from benchfck.families.registry import FAMILIES, FamilyName
from benchfck.suite.records import FrozenTask
from benchfck.suite.sandbox import SANDBOX, run_template

RENDERER_VERSION = 1
MAX_TEMPLATE_CHARACTERS = 50_000
MAX_LOOP_NESTING = 2

# A template is one self-contained text, so that its checksum covers all of it.
_REFUSED: tuple[type[nodes.Node], ...] = (
    nodes.Include,
    nodes.Import,
    nodes.FromImport,
    nodes.Extends,
    nodes.Macro,
    nodes.Pow,
    nodes.Mul,
)
_FENCE = re.compile("`{3,}")


class Template(Spec):
    """The wording of one task family's prompts."""

    id: Name
    """Names the wording in tasks and reports. Defaults to the file's name."""
    version: int = Field(default=1, ge=1)
    """Raise it when the text changes."""
    family: FamilyName = Field(json_schema_extra={"enum": [*FAMILIES]})
    """The task family that it words."""
    description: str = ""
    text: str = Field(max_length=MAX_TEMPLATE_CHARACTERS)
    """A Jinja2 template."""
    examples: int = Field(default=0, ge=0, le=16)
    """How many worked examples it is given, as the list `examples`."""

    _source: Source | None = PrivateAttr(default=None)

    @property
    def sha256(self) -> str:
        return sha256(self.text)

    def render(self, variables: Mapping[str, Any], encoding: str = "") -> str:
        """The template's fences are made longer than any run of backticks in the program."""
        shown = [variables.get("program", ""), *variables.get("edit", {}).values()]
        shown += variables.get("examples", ())
        runs = [run for text in map(str, shown) if "```" in text for run in _FENCE.findall(text)]
        text = _FENCE.sub(lambda fence: fence[0] + max(runs, key=len)[2:], self.text) if runs else self.text
        return self._run(text, variables, encoding, refuse_objects=True)

    def gave(self, prompt: str, variables: Mapping[str, Any]) -> bool:
        """Whether a stored prompt is this template's. Older suites were frozen without `render`'s care."""
        return prompt == self._run(self.text, variables, "", refuse_objects=False) or prompt == self.render(
            variables
        )

    def _run(self, text: str, variables: Mapping[str, Any], encoding: str, *, refuse_objects: bool) -> str:
        try:
            # A task stores `on_tape` only where it is false.
            return run_template(text, {"on_tape": True, **variables}, refuse_objects=refuse_objects)
        except Exception as error:  # a template can raise whatever Python can
            where = f" in the encoding '{encoding}'" if encoding else ""
            raise self._error(f"cannot render the template{where}: {error}", _failing_line(error)) from None

    def _error(self, message: str, line: int, hint: str = "") -> InputError:
        return (self._source or Source(self.text, f"template {self.id}")).error(message, line, hint=hint)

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
            raise self._error(message, 1, "add {{ legend }}, or every entry of `symbols`")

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

    def task(self, variables: dict[str, Any], **condition: Any) -> FrozenTask:
        """The task that this template makes of `variables`; `condition` gives its ids and its encoding."""
        prompt = self.render(variables, condition["encoding"])
        return FrozenTask(
            family=self.family,
            template_id=self.id,
            template_sha256=self.sha256,
            renderer_version=RENDERER_VERSION,
            prompt=prompt,
            prompt_sha256=sha256(prompt),
            prompt_tokens=count_tokens_around(prompt, variables.get("program", "")),
            variables=variables,
            **condition,
        )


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
        for node in tree.find_all(_REFUSED):
            raise source.error("a template cannot include files, define macros or use * and **", node.lineno)
        _refuse_deep_loops(tree, source, MAX_LOOP_NESTING)
        used = meta.find_undeclared_variables(tree)
    except jinja2.TemplateSyntaxError as error:
        raise source.error(f"bad template syntax: {error.message}", error.lineno) from None
    except (RecursionError, SyntaxError):
        raise source.error("the template is nested too deeply", 1) from None
    family = FAMILIES[template.family]
    shows = ("examples",) if template.examples else ()
    known = (*family.variables, *shows)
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
