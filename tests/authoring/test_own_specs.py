import ast
import json
import re
from pathlib import Path

import pytest
from suite_files import records

from benchfck import InputError
from benchfck.addons.authoring.catalogue import MODELS, schema
from benchfck.addons.authoring.check import check_spec
from benchfck.addons.authoring.starters import STARTERS, write_starter
from benchfck.addons.checking import check_file, verify_folder
from benchfck.base.specs import KINDS, shipped_specs

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("kind", STARTERS)
def test_a_starter_works_and_overwrites_nothing(kind, tmp_path):
    write_starter(kind, str(tmp_path / "mine"), private=False)
    (path,) = tmp_path.iterdir()
    assert list(check_file(str(path), None, "quick", run=False))[-1].startswith("ok: ")
    with pytest.raises(InputError, match="already exists"):
        write_starter(kind, str(tmp_path / "mine"), private=False)


@pytest.mark.parametrize(
    "kind",
    [pytest.param(k, marks=pytest.mark.slow) if k in ("suite", "constructor") else k for k in KINDS],
)
def test_what_ships_is_listed_and_valid(call, kind):
    listed = call("list").stdout
    for name in shipped_specs(kind):
        assert re.search(rf"^  {name}  +\w", listed, re.M)
        assert list(check_spec(name, None, "quick"))[-1] == f"ok: {name} is a valid {kind}"


@pytest.mark.parametrize(
    "encoding",
    [
        'extends = "words"\nshuffle = true',
        'extends = "mnemonics"\nrow_prefix = "{row}|"',
        'extends = "english"\nseparator = " "',
        'extends = "E2"\ncarrier = "omitted"',
        'extends = "E3"\ncarrier = "expanded"',
        'extends = "E0"\n[ops]\nright = "右"\nadd = "🙂"\nopen = "إذا"\nclose = "{}"',
    ],
)
def test_an_encoding_alone_gets_every_family_with_the_same_keys(build, write, encoding):
    write("own.toml", encoding)
    suite = build('encodings = ["E0", "own.toml"]', count=3)
    assert "derived again" in verify_folder(suite, None, lambda *_: None)[1]
    keys = {key["task_id"]: key["answer"] for key in records(suite, "private/keys.jsonl")}
    own = [task_id for task_id in keys if ":own:" in task_id]
    assert len(own) == 3 * 5
    assert all(keys[task_id] == keys[task_id.replace(":own:", ":E0:")] for task_id in own)


@pytest.mark.parametrize("kind", MODELS)
def test_the_published_schema_is_the_models(kind):
    """To refresh them: make schemas"""
    assert json.loads((ROOT / f"docs/schemas/{kind}.json").read_text()) == schema(kind)


def test_no_python_names_a_constructor_or_an_encoding():
    # A statement, a part of one, a spec key, a level, and a cell's prefix.
    other_meanings = {"branch", "branches", "mnemonics", "cells", "c"}
    names = {*shipped_specs("constructor"), *shipped_specs("encoding")} - other_meanings
    naming = [
        (path.name, node.value)
        for path in (ROOT / "benchfck").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in names
    ]
    # A grammar's shape, its key `chain`, a lowering, and a group of a pattern.
    namesakes = {(name, "unrolled") for name in ("grammar_spec.py", "constructor.py", "outlines.py")}
    namesakes |= {("constructor.py", "chain"), ("lowerings.py", "chain"), ("cell_formats.py", "digits")}
    naming = [found for found in naming if found not in namesakes]
    # The defaults of `exec`, of `execute`, and of examples.constructor.
    assert sorted(naming) == [("one_program.py", "E0"), ("programs.py", "E0"), ("suite_spec.py", "mixing")]
