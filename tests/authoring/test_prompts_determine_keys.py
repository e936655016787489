import json
import re

import pytest
from suite_files import keyed_tasks

from benchfck import InputError
from benchfck.addons.authoring.check import check_spec
from benchfck.addons.checking import verify_folder


@pytest.fixture
def check(write):
    def checked(text):
        return list(
            check_spec(str(write("own.toml", f'family = "T4"\ntext = {json.dumps(text)}')), None, "quick")
        )

    return checked


ASKS = "{{ program }} on {{ input }}"


@pytest.mark.parametrize(
    "shown", ["", "{{ legend | length }}", "{% if false %}{{ legend }}{% endif %}", "{{ symbols['+'] }}"]
)
def test_a_prompt_must_show_the_permutation(check, build, shown):
    with pytest.raises(InputError, match="the encoding 'E1' permutes its symbols"):
        check(ASKS + shown)
    with pytest.raises(InputError, match="the encoding 'E1' permutes its symbols"):
        build('templates = ["own.toml"]')


def test_check_renders_every_encoding(check):
    lines = "\n".join(check("{{ legend }}" + ASKS))
    assert re.findall(r"== in (\w+) ==", lines) == ["E0", "E1", "E2", "E3"]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("{{ symbols['+'] }}", "in the encoding 'E2'"),
        ("{{ input | map('string') }}", "a Python object"),
        ("{{ program.upper }}", "a Python object"),
        ("{{ 'x' | center(999999999) }}", "limit of 30,000,000 characters"),
        (
            "{% for a in program | center(90000) %}{% for b in program | center(90000) %}"
            "x{% endfor %}{% endfor %}",
            "limit of",
        ),
    ],
)
def test_a_template_that_cannot_give_a_sound_prompt_is_refused(check, more, words):
    with pytest.raises(InputError, match=words):
        check("{{ legend }}" + ASKS + more)


def test_backticks_in_a_program_do_not_close_its_fence(build, write):
    write("ticks.toml", 'extends = "words"\nseparator = "\\n"\n[ops]\nadd = "```"')
    suite = build('encodings = ["ticks.toml"]', count=1)
    for task in keyed_tasks(suite):
        fence = re.search(r"Program:\n(`+)\n", task["prompt"])[1]
        assert f"\n{task['variables']['program']}\n{fence}\n" in task["prompt"]
        assert fence not in task["variables"]["program"]
    assert "derived again" in verify_folder(suite, None, lambda *_: None)[1]
