"""Prompt templates: their spec, and rendering in a sandbox that holds only a task's public variables."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import Field, PrivateAttr

from benchfck.base.errors import Source, suggest
from benchfck.base.hashing import sha256
from benchfck.base.specs import Name, Spec, validate
from benchfck.base.tokens import count_tokens_around
from benchfck.base.toml import Document
from benchfck.families.registry import FAMILIES, FamilyName
from benchfck.suite.records import FrozenTask

RENDERER_VERSION = 1
MAX_TEMPLATE_CHARACTERS = 50_000
MAX_LOOP_NESTING = 2
MAX_PROMPT_CHARACTERS = 30_000_000

# A template is one self-contained text, so that its checksum covers all of it.
_REFUSED = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends, nodes.Macro, nodes.Pow, nodes.Mul)
_SANDBOX = ImmutableSandboxedEnvironment(
    undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, optimized=False
)
_SANDBOX.globals.clear()
del _SANDBOX.filters["random"]  # a prompt must render the same every time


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

    _source: Source | None = PrivateAttr(default=None)

    @property
    def sha256(self) -> str:
        return sha256(self.text)

    def render(self, variables: Mapping[str, Any]) -> str:
        parts, size = [], 0
        try:
            for part in _compile(self.text).generate(variables):
                parts.append(part)
                if (size := size + len(part)) > MAX_PROMPT_CHARACTERS:
                    raise ValueError(f"the prompt passes the limit of {MAX_PROMPT_CHARACTERS:,} characters")
        except Exception as error:  # a template can raise whatever Python can
            source = self._source or Source(self.text, f"template {self.id}")
            raise source.error(f"cannot render the template: {error}", _failing_line(error)) from None
        return "".join(parts)

    def task(self, variables: dict[str, Any], **condition: Any) -> FrozenTask:
        """The task that this template makes of `variables`; `condition` gives its ids and its encoding."""
        prompt = self.render(variables)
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


@lru_cache(maxsize=64)
def _compile(text: str) -> jinja2.Template:
    return _SANDBOX.from_string(text)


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
        tree = _SANDBOX.parse(template.text)
        for node in tree.find_all(_REFUSED):
            raise source.error("a template cannot include files, define macros or use * and **", node.lineno)
        _refuse_deep_loops(tree, source, MAX_LOOP_NESTING)
        used = meta.find_undeclared_variables(tree)
    except jinja2.TemplateSyntaxError as error:
        raise source.error(f"bad template syntax: {error.message}", error.lineno) from None
    except (RecursionError, SyntaxError):
        raise source.error("the template is nested too deeply", 1) from None
    family = FAMILIES[template.family]
    known = family.variables
    for name in tree.find_all(nodes.Name):
        if name.name in used and name.name not in known:
            message = f"a {template.family} template has no variable '{name.name}'"
            raise source.error(message, name.lineno, hint=suggest(name.name, known))
    for required in family.required:
        if required not in used:
            raise document.error(
                ("text",), f"the prompt never shows '{required}'", f"add {{{{ {required} }}}}"
            )
    return template
