"""A template is refused if two different questions would read the same under it."""

import pytest

from benchfck import InputError, compile_suite
from benchfck.base.specs import load_document, shipped_specs
from benchfck.base.toml import Document
from benchfck.tasks.suite.distinct import require_distinct, require_distinct_in_any_suite
from benchfck.tasks.suite.templates import load_template

PROGRAM = "x = read()\nwhile x:\n    x = x - 1\n    write(x)\nwrite(x + 3)"
EDIT = {"before": "+>", "old": "++", "new": "--", "after": "<.", "offset": 9}
VARIABLES = {
    **{
        "program": PROGRAM,
        "legend": "",
        "symbols": {},
        "input": [79, 213],
        "output": [5, 6, 7],
        "edit": EDIT,
    },
    **{"step": 9, "cells": 3, "input_count": 2, "token_cap": 20, "examples": []},
    **{"question": "Why?", "context": "", "options": ["a", "b", "c"], "labels": ["A", "B", "C"]},
}


def template(text, family="T4"):
    return load_template(Document({"id": "mine", "family": family, "text": text}))


@pytest.mark.parametrize(
    ("family", "text", "blamed"),
    [
        ("T4", "{{ program }}{% if false %}{{ input }}{% endif %}", "input"),
        ("T4", "{{ program|truncate(20) }} {{ input }}", "program"),
        ("T4", "{{ program[5:] }} {{ input }}", "program"),
        ("T4", "{{ program|replace('    ', '') }} {{ input }}", "program"),
        ("T4", "{{ program }} {{ input|join }}", "input"),
        ("T4", "{{ program }} {{ input|sort }}", "input"),
        ("T4", "{{ program }} {{ input[0] }}", "input"),
        ("T4", "{{ program }} {% for byte in input %}{{ '%x' % byte }}{% endfor %}", "input"),
        ("T4", "{{ program }} {% for byte in input %}{{ byte % 128 }} {% endfor %}", "input"),
        ("T5", "{{ program }} {{ output[:2] }}", "output"),
        ("T1", "{{ program }} {{ input }} {{ step // 2 }}", "step"),
        ("T3", "{{ program }} {{ input }} {{ edit.old }} {{ edit.new }}", "edit"),
        ("T3", "{{ program }} {{ input }} {{ edit.offset }}", "edit"),
        ("choice", "{{ question }} {{ options|sort }}", "options"),
        ("choice", "{{ question }} {{ options|join }}", "options"),
        ("choice", "{{ question }} {{ options|map('truncate', 80)|list }}", "options"),
    ],
)
def test_a_template_that_loses_part_of_the_question_is_refused(family, text, blamed):
    with pytest.raises(InputError, match=f"read the same.*`{blamed}`"):
        require_distinct(template(text, family), VARIABLES)


@pytest.mark.parametrize(
    "text",
    [
        "{{ program|indent(2) }} {{ input|join(' ') }}",
        "{% for line in program.split('\\n') %}{{ loop.index }}: {{ line }}\n{% endfor %}{{ input }}",
        "{{ program|upper }} {% for byte in input %}{{ '%02x' % byte }}{% endfor %}",
    ],
)
def test_another_layout_is_fine(text):
    require_distinct_in_any_suite(template(text), VARIABLES)


def test_the_shipped_templates_lose_nothing():
    for name in shipped_specs("template"):
        require_distinct_in_any_suite(load_template(load_document(name, "template")), VARIABLES)


def test_what_is_enough_depends_on_the_task():
    one_byte = VARIABLES | {"input": [79]}
    require_distinct_in_any_suite(template("{{ program }} {{ input[0] }}"), one_byte)
    require_distinct(template("{{ program }} {{ input|join }}"), one_byte)
    with pytest.raises(InputError, match=r"for \[11, 1\] and for \[1, 11\]"):
        require_distinct_in_any_suite(template("{{ program }} {{ input|join }}"), one_byte)


def test_compile_names_the_file_and_line(write, tmp_path):
    write("cut.toml", "family = 'T4'\ntext = '''\n{{ input }}\n{{ program|truncate(20) }}'''")
    spec = write("suite.toml", "extends = 'ladder'\ntemplates = ['cut.toml']\nencodings = ['python']")
    with pytest.raises(InputError, match=r"cut\.toml:4.*read the same"):
        compile_suite(spec, tmp_path / "suite", count=1)
