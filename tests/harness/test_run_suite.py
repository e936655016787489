"""`benchfck.run_suite`, with a function as the model."""

import asyncio

import pytest
from harness.loopback import error
from harness.small import TASKS, lines, outcomes

from benchfck import CheckFailed, InputError, Suite, run_suite
from benchfck.run.scoring.verify import verify_run


@pytest.fixture
def answers(small):
    return {task.prompt: task.answer for task in Suite(small.folder)}


def test_a_function_that_raises_loses_nothing_and_resumes(small, run, answers):
    asked = []

    def respond(prompt):
        asked.append(prompt)
        if len(asked) == 6:
            raise MemoryError
        return answers[prompt]

    with pytest.raises(MemoryError):
        run_suite(small.folder, run, respond=respond)
    assert len(lines(run / "responses.jsonl")) == 5
    result = run_suite(Suite(small.folder), str(run), respond=respond)
    assert (len(asked), result.accuracy) == (TASKS + 1, {"T1": 1, "T2": 1, "T3": 1})
    assert "all agree" in verify_run(result.path)


def test_a_function_may_say_why_its_reply_ended(small, run, answers):
    def respond(prompt):
        return {"response": f"Maybe {answers[prompt]}", "finish_reason": "length"}

    assert run_suite(small.folder, run, respond=respond, family="T3", tier=[1]).accuracy == {"T3": 0}
    assert list(outcomes(run).values()) == ["truncated"] * 2


def test_an_endpoint_is_run_from_inside_an_event_loop_as_in_a_notebook(small, server, run):
    async def cell():
        return run_suite(
            small.folder, run, model="m", base_url=server.url, param={"top_p": 0.5}, price=(1, 2)
        )

    server.script = lambda *_: error(401, "Bad key")
    with pytest.raises(CheckFailed, match="Bad key"):
        asyncio.run(cell())
    server.script = lambda *_: None
    assert (asyncio.run(cell()).summary.responses, server.bodies[-1]["top_p"]) == (TASKS, 0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"respond": lambda prompt: None}, "returned None"),
        ({"respond": str, "batch": True}, "respond is the model"),
        ({"respond": str, "repeat": 2}, "did you mean 'repeats'"),
        ({"respond": str, "limit": 0}, "--limit"),
        ({}, "give --model"),
    ],
)
def test_bad_arguments_are_named(small, run, options, cause):
    with pytest.raises(InputError, match=cause):
        run_suite(small.folder, run, **options)
