"""Both shipped wordings, read as a model would: from the prompt's text alone."""

import re

import pytest

from benchfck.tasks.answers.scoring import score_reply
from benchfck.tasks.suite.frozen_suite import FrozenSuite

SPEC = """
extends = "quick"
count = 2
encodings = ["E0", "E1", "E2", "E3", "words", "english", "mnemonics"]
templates = ["t1-plain", "t2-plain", "t3-plain", "t1-terse", "t2-terse", "t3-terse"]
"""


@pytest.fixture(scope="module")
def tasks(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordings")
    (folder / "both.toml").write_text(SPEC)
    assert cli("compile", folder / "both.toml", "-o", folder / "suite", "--jobs", "1").returncode == 0
    suite = FrozenSuite(folder / "suite")
    pairs = list(zip(suite.tasks(), suite.keys(), strict=True))
    assert len({(task.template_id, task.encoding) for task, _ in pairs}) == 6 * 7
    return pairs


def test_the_passages_of_a_t3_prompt_make_the_edit(tasks):
    for task in (task for task, _ in tasks if task.family == "T3"):
        program, old, new = re.findall(r"^```\n(.*?)\n```$", task.prompt, re.DOTALL | re.MULTILINE)
        edit = task.variables["edit"]
        assert program == task.variables["program"]
        assert program.find(old) == program.rfind(old)
        assert program.replace(old, new) == (
            program[: edit["offset"]] + edit["new"] + program[edit["offset"] + len(edit["old"]) :]
        )


def test_a_prompt_states_its_legend_and_every_number_of_its_question(tasks):
    for task, key in tasks:
        shown, question = task.variables, task.prompt.rpartition("```")[2]
        assert shown["legend"] in task.prompt
        if task.family == "T2":
            assert f"t most {key.token_cap} tokens" in question
        else:
            assert str(shown["input"]) in question
        if task.family == "T1":
            assert f"exactly {shown['step']} steps" in question
            assert f"0 to {shown['cells'] - 1}" in question


def test_echoing_a_prompt_earns_nothing_but_the_null_that_t3_must_mention(tasks):
    for task, key in tasks:
        answer = score_reply(key, task.prompt).permissive_extract.answer
        assert answer == ('{"output": null}' if task.family == "T3" else None)
