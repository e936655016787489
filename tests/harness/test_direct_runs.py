"""Conversations in a run, and the evidence that a model did or did not think before a direct answer."""

import json

import pytest
from harness import vendors
from harness.loopback import completion, error, serving
from harness.small import lines, outcomes, summary, write_lines

from benchfck import run_suite
from benchfck.measuring.run.scoring.verify_run import verify_run

PREFILL = '{"output": ['
COUNTS = {"prompt_tokens": 500, "completion_tokens": 4}
NO_THINKING = {"completion_tokens_details": {"reasoning_tokens": 0}}


@pytest.fixture
def server(direct):
    with serving(direct) as server:
        yield server


@pytest.fixture
def ask(call, direct, server, run):
    return lambda *more: call(
        "run", direct.folder, "-o", run, "--model", "m", "--base-url", server.url, *more
    )


def conversation(direct, task_id):
    return next(task.conversation for task in direct.tasks() if task.task_id == task_id)


@pytest.mark.parametrize("echoes", [False, True])
def test_the_turns_are_sent_and_an_echo_of_the_prefill_changes_nothing(
    ask, call, server, direct, run, echoes
):
    server.script = lambda task_id, _: completion(
        server.answers[task_id].removeprefix("" if echoes else PREFILL)
    )
    result = ask("--limit", 2)
    assert result.returncode == 0
    assert server.bodies[0]["messages"] == conversation(direct, server.asked[0])
    assert server.bodies[0]["messages"][-1] == {"role": "assistant", "content": PREFILL}
    assert list(outcomes(run, "strict_exact").values()) == ["correct"] * 2
    assert f"; {0 if echoes else 2} of 2 continued the prefill" in result.stdout
    assert f"  | [assistant]\n  | {PREFILL}\n" in call("trace", run, server.asked[0]).stdout


def test_no_prefill_leaves_out_the_last_turn_and_is_frozen(ask, server, direct, run):
    assert ask("--limit", 1, "--no-prefill").returncode == 0
    assert server.bodies[0]["messages"] == conversation(direct, server.asked[0])[:-1]
    assert json.loads((run / "run.json").read_text())["no_prefill"] is True
    assert list(outcomes(run).values()) == ["correct"]
    assert summary(run)["prefilled"] == 0
    assert "no_prefill was true" in ask().stderr


def test_a_batch_and_a_function_are_given_the_messages(call, direct, tmp_path):
    call("run", direct.folder, "-o", tmp_path / "batch", "--model", "m", "--batch", "--limit", 1)
    (request,) = lines(tmp_path / "batch/batch/requests-1.jsonl")
    assert request["body"]["messages"] == conversation(direct, request["custom_id"])
    given = []
    with pytest.warns(UserWarning, match="--limit"):
        run_suite(
            direct.folder, tmp_path / "run", respond=lambda turns: given.append(turns) or "1]}", limit=1
        )
    assert given == [request["body"]["messages"]]


@pytest.mark.parametrize(
    ("sent", "witness"),
    [
        ({"usage": COUNTS | NO_THINKING}, "clean"),
        ({"usage": COUNTS | NO_THINKING, "reasoning_content": "\n\n"}, "clean"),
        ({"usage": COUNTS}, "unwitnessed"),
        ({}, "unwitnessed"),
        ({"usage": dict.fromkeys(COUNTS, 0) | NO_THINKING}, "unwitnessed"),
        ({"usage": COUNTS | {"completion_tokens_details": {"reasoning_tokens": 1}}}, "reasoned"),
        ({"usage": COUNTS | NO_THINKING, "reasoning_content": "17 + 4"}, "reasoned"),
        ({"usage": COUNTS | NO_THINKING | {"total_tokens": 510}}, "reasoned"),
        ({"usage": COUNTS | NO_THINKING | {"completion_tokens": 60}}, "reasoned"),
    ],
)
def test_a_right_answer_is_wrong_if_the_server_shows_thinking(ask, server, run, sent, witness):
    server.script = lambda task_id, _: completion(server.answers[task_id], **sent)
    result = ask("--limit", 1)
    outcome = "reasoned" if witness == "reasoned" else "correct"
    assert [(row["witness"], row["outcome"]) for row in lines(run / "scores.jsonl")] == [
        (witness, outcome)
    ] * 2
    assert summary(run)["unwitnessed"] == (witness == "unwitnessed")
    assert ("direct answers:" in result.stdout) == (witness != "clean")
    assert "all agree" in verify_run(run)


def test_a_stored_copy_of_the_answer_keeps_its_score(ask, call, server, direct, run):
    """The copy is dropped when a reply arrives, so one that an earlier release stored is read as it was."""
    server.script = lambda task_id, _: completion(answer := server.answers[task_id], reasoning_content=answer)
    ask("--limit", 1)
    assert list(outcomes(run).values()) == ["correct"]
    (reply,) = lines(run / "responses.jsonl")
    replies = write_lines(run / "responses.jsonl", [reply | {"reasoning": reply["response"]}])
    call("score", direct.folder, replies, "-o", run)
    assert list(outcomes(run).values()) == ["reasoned"]


def test_redacted_thinking_in_a_chat_reply_is_evidence(ask, server, run):
    hidden = {"type": "redacted_thinking", "data": "abcd"}
    server.script = lambda task_id, _: completion(
        [hidden, server.answers[task_id]], usage=COUNTS | NO_THINKING
    )
    ask("--limit", 1)
    assert list(outcomes(run).values()) == ["reasoned"]


def test_a_block_of_thinking_with_no_text_is_evidence_too(ask, server, run):
    server.script = lambda task_id, _: vendors.anthropic(server.answers[task_id], thinking="")
    ask("--api", "anthropic", "--max-tokens", 99, "--limit", 1)
    assert list(outcomes(run).values()) == ["reasoned"]


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (lambda answer: vendors.chat(answer, thought=80), "--reasoning-effort"),
        (lambda answer: vendors.chat(f"First x is 3, and then it is 7, so {answer}"), "a JSON schema"),
    ],
)
def test_a_run_stops_once_if_its_first_replies_mostly_reason(ask, server, run, reply, advice):
    server.script = lambda task_id, _: reply(server.answers[task_id])
    assert ask("--limit", 2).returncode == 0
    result = ask("--concurrency", 1)
    assert (result.returncode, len(server.asked)) == (1, 5)
    assert "5 of the first 5 replies reasoned" in result.stderr
    assert advice in result.stderr
    assert (ask().returncode, list(outcomes(run).values())) == (0, ["reasoned"] * 12)


def test_replies_that_run_on_after_their_answer_do_not_stop_a_run(ask, server, run):
    more = '\n\nx = 90\nx = x + 9\nprint(x)\n\n{"output": [99]}\n\nx ='
    server.script = lambda task_id, _: completion(server.answers[task_id] + more, "length")
    result = ask()
    assert (result.returncode, list(outcomes(run).values())) == (0, ["correct"] * 12)
    assert "thinking" not in result.stderr


def test_a_few_replies_that_reason_do_not_stop_a_run(ask, server):
    server.script = lambda task_id, _: vendors.chat(server.answers[task_id], thought=len(server.asked) % 2)
    assert (ask("--concurrency", 1).returncode, len(server.asked)) == (0, 12)


@pytest.mark.parametrize(
    "message",
    [
        "This model does not support assistant message prefill.",
        "Requests ending with a model turn are not supported.",
        "Expected last role User or Tool",
    ],
)
def test_a_refused_prefill_stops_the_run_at_once_and_the_advice_works(ask, server, message):
    def script(*_):
        return error(400, message) if server.bodies[-1]["messages"][-1]["role"] == "assistant" else None

    server.script = script
    result = ask("--concurrency", 64)
    assert (result.returncode, "add --no-prefill" in result.stderr) == (1, True)
    assert len(server.asked) <= 8
    assert ask("--no-prefill").returncode == 0


def test_a_refusal_in_other_words_gets_the_same_advice_later(ask, server):
    server.script = lambda *_: error(400, "Invalid conversation.")
    result = ask("--concurrency", 1)
    assert (len(server.asked), "add --no-prefill" in result.stderr) == (10, True)
