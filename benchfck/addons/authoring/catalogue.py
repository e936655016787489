"""What ships, and the JSON Schema of each kind of spec."""

from typing import Any

from pydantic import BaseModel

from benchfck.addons.authoring.cases import CaseSpec
from benchfck.addons.questions.question_spec import QuestionSuite
from benchfck.base.columns import columns
from benchfck.base.errors import InputError, hint_line, suggest
from benchfck.base.specs import KINDS, load_document, shipped_specs
from benchfck.tasks.generate.constructor_spec import ConstructorSpec
from benchfck.tasks.generate.suite_spec import SuiteSpec
from benchfck.tasks.suite.templates import Template
from benchfck.toolchain.compiler.pipeline_spec import PipelineSpec
from benchfck.toolchain.encodings.encoding_spec import EncodingSpec

MODELS: dict[str, type[BaseModel]] = {
    "suite": SuiteSpec,
    "encoding": EncodingSpec,
    "constructor": ConstructorSpec,
    "pipeline": PipelineSpec,
    "template": Template,
    "questions": QuestionSuite,
    "case": CaseSpec,
}


def listing() -> str:
    blocks = []
    for kind in KINDS:
        rows = [
            (f"  {name}", load_document(name, kind).data.get("description", ""))
            for name in shipped_specs(kind)
        ]
        blocks.append("\n".join([f"{kind}s", *columns(rows)]))
    return "\n\n".join(blocks)


def schema(kind: str) -> dict[str, Any]:
    if kind not in MODELS:
        raise InputError(f"there is no kind of spec called '{kind}'{hint_line(suggest(kind, MODELS))}")
    described = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **MODELS[kind].model_json_schema(),
    }
    if kind == "case":
        return described
    # A file takes its name from its path, and may take any other key from what it extends.
    required = [key for key in described.pop("required", []) if key not in ("name", "id")]
    described["properties"]["extends"] = {"type": "string", "description": "A shipped name, or a path."}
    return described | {"anyOf": [{"required": ["extends"]}, {"required": required}]}
