"""`benchfck.run_suite`, with a function as the model."""

import asyncio
import json
import threading

import pytest
from harness.loopback import error
from harness.small import TASKS, lines, outcomes

from benchfck import CheckFailed, InputError, Suite, run_suite
from benchfck.measuring.run.scoring.verify_run import verify_run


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


def test_a_function_that_fails_is_tried_again_and_the_run_goes_on(small, run, answers):
    first, asked = next(iter(answers)), []

    def respond(prompt):
        asked.append(prompt)
        if prompt == first or asked.count(prompt) == 1:
            raise ConnectionError("the line dropped")
        return answers[prompt]

    with pytest.warns(UserWarning, match="the line dropped"), pytest.raises(CheckFailed, match="1 transient"):
        run_suite(small.folder, run, respond=respond, retries=2)
    assert (asked.count(first), list(outcomes(run).values())) == (3, ["correct"] * (TASKS - 1))
    assert "in respond" in lines(run / "errors.jsonl")[0]["body"]


def test_a_function_runs_alone_in_the_callers_thread_unless_concurrency_is_given(small, tmp_path, answers):
    threads, barrier = set(), threading.Barrier(5, timeout=60)

    def respond(prompt):
        threads.add(threading.current_thread())
        return answers[prompt]

    run_suite(small.folder, tmp_path / "alone", respond=respond)
    assert threads == {threading.current_thread()}
    run_suite(small.folder, tmp_path / "five", respond=lambda p: str(barrier.wait()), concurrency=5)
    assert len(outcomes(tmp_path / "five")) == TASKS


@pytest.mark.parametrize("concurrency", [None, 5])
def test_an_async_function_is_awaited_even_inside_an_event_loop(small, run, answers, concurrency):
    barrier, flying, most = asyncio.Barrier(concurrency or 1), set(), []

    async def respond(prompt):
        flying.add(prompt)
        most.append(len(flying))
        await barrier.wait()
        flying.remove(prompt)
        return answers[prompt]

    async def cell():
        return run_suite(small.folder, run, respond=respond, concurrency=concurrency, timeout=60)

    assert (asyncio.run(cell()).accuracy["T1"], max(most)) == (1, concurrency or 1)


@pytest.mark.filterwarnings("ignore:no reply to")
def test_an_async_function_that_hangs_times_out(small, run):
    with pytest.raises(CheckFailed):
        run_suite(
            small.folder, run, respond=lambda _: asyncio.sleep(600), timeout=0.01, retries=0, family="T2"
        )
    assert {line["timeout_seconds"] for line in lines(run / "errors.jsonl")} == {0.01}


def test_a_functions_settings_are_recorded_and_frozen(small, run):
    prompts = []
    options = {"respond": lambda prompt: prompts.append(prompt) or "?", "family": "T2", "system": "Be brief."}
    run_suite(small.folder, run, temperature=0.5, param={"adapter": "a"}, **options)
    assert json.loads((run / "run.json").read_text())["settings"] == {"temperature": 0.5, "adapter": "a"}
    assert [message["role"] for message in prompts[0]] == ["system", "user"]
    with pytest.raises(InputError, match="adapter was"):
        run_suite(small.folder, run, temperature=0.5, param={"adapter": "b"}, **options)


def test_a_function_may_say_why_its_reply_ended(small, run, answers):
    def respond(prompt):
        return {"response": f"Maybe {answers[prompt]}", "finish_reason": "length"}

    assert run_suite(small.folder, run, respond=respond, family="T3", tier=[1]).accuracy == {"T3": 0}
    assert list(outcomes(run).values()) == ["truncated"] * 2


def test_an_endpoint_is_run_from_inside_an_event_loop_as_in_a_notebook(small, server, run):
    async def cell():
        return run_suite(small.folder, run, model="m", base_url=server.url, param={"top_p": 0.5})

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
