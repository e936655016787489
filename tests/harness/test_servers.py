"""What real servers send, and what each thing means."""

import json
from pathlib import Path

import pytest
from harness.loopback import ENDLESS, STREAM, completion, error, serving, streamed
from harness.small import TASKS, lines, outcomes, summary
from harness.test_endpoint_runs import ONE, RIGHT, only, stored

from benchfck.base.messages import user
from benchfck.measuring.run.providers.server_errors import failure_of
from benchfck.measuring.run.scoring.doubts import doubts
from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.measuring.run.store.run_records import Response, RunInfo
from benchfck.tasks.answers.json_answers import NUMBER
from benchfck.tasks.suite.frozen_suite import FrozenSuite

DRAFT = f"Perhaps {RIGHT}, but let me"
T3 = ("--family", "T3", "--encoding", "E0")
CASES = json.loads((Path(__file__).parents[1] / "cases/servers.json").read_text())
STOP = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


def bare(**choice):
    return 200, {"choices": [choice]}, {}


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        *((completion(DRAFT, why), "truncated") for why in ("model_length", "MAX_TOKENS", "repetition")),
        (completion(DRAFT, usage={"completion_tokens": 50}), "truncated"),
        (completion(DRAFT, usage={"completion_tokens": 49}), "correct"),
        (completion(DRAFT, "eos_token"), "correct"),
        *((completion(DRAFT, why), "truncated") for why in (None, "something_new")),
        (completion(DRAFT, "tool_calls"), "unparsed"),
        (completion(f"So it is {RIGHT}.", "tool_calls"), "correct"),
        (completion(f"So it is {RIGHT}.", None), "correct"),
        (
            bare(message={"content": DRAFT}, finish_reason="stop", native_finish_reason="MAX_TOKENS"),
            "truncated",
        ),
        (completion([{"type": "output_text", "text": RIGHT}]), "correct"),
        (completion({"type": "text", "text": RIGHT}), "correct"),
        (completion([RIGHT[:4], RIGHT[4:]]), "correct"),
        (completion([{"text": RIGHT, "thought": True}, {"text": "no"}]), "unparsed"),
        (completion([{"type": "refusal", "refusal": "No."}]), "refused"),
        (bare(finish_reason="content_filter: RECITATION"), "refused"),
        (completion(DRAFT, "SAFETY"), "refused"),
        (error(400, "The prompt was stopped by the content policy.", code="content_filter"), "refused"),
        (error(403, 'This model requires moderation. Your input was flagged for "violence".'), "refused"),
    ],
)
def test_a_reply_means_the_same_under_any_name(ask, server, run, reply, outcome):
    server.script = only(reply)
    assert ask(*T3, "--max-tokens", 50).returncode == 0
    assert (outcomes(run)[ONE], server.tries[ONE]) == (outcome, 1)


def test_the_servers_own_word_is_kept(ask, server, run):
    server.script = only(completion(DRAFT, "model_length"))
    ask(*T3)
    assert (stored(run)["finish_reason"], stored(run)["server_finish_reason"]) == ("length", "model_length")


def test_a_reply_that_holds_only_reasoning_is_unparsed_and_warned_of(ask, server, run):
    server.script = only(completion(None, reasoning_content=RIGHT))
    result = ask(*T3)
    assert (outcomes(run)[ONE], summary(run)["only_reasoning"]) == ("unparsed", 1)
    assert "only reasoning" in result.stderr


TOO_LONG = "The prompt (length 60) is longer than the maximum model length of 50."
UPSTREAM = {"raw": "prompt is too long: 210000 tokens", "provider_name": "Elsewhere"}


@pytest.mark.parametrize(
    ("reply", "kind", "kept"),
    [
        (error(400, TOO_LONG, type="BadRequestError"), "too_long", "length 60"),
        ((400, [{"error": {"message": TOO_LONG}}], {}), "too_long", "length 60"),
        (
            error(429, "Request too large on tokens per min: Limit 30000, Requested 41000."),
            "too_long",
            "41000",
        ),
        (error(400, "Provider returned error", metadata=UPSTREAM), "too_long", "Elsewhere"),
        (error(400, "Unknown parameter: moderation"), "rejected", "Unknown parameter"),
        (completion([{"type": "audio", "data": "UklG"}]), "rejected", "UklG"),
        (completion(251), "rejected", "251"),
        ((200, ENDLESS, {}), "rejected", "limit of 200,000 bytes"),
        ((500, ENDLESS, {}), "rejected", "limit of 200,000 bytes"),
    ],
)
def test_an_error_that_cannot_pass_is_tried_once_and_keeps_its_cause(
    ask, server, run, reply, kind, kept, monkeypatch
):
    monkeypatch.setattr("benchfck.measuring.run.providers.endpoint.MAX_REPLY_BYTES", 200_000)
    server.script = only(reply)
    assert ask(*T3).returncode == 1
    (failure,) = lines(run / "errors.jsonl")
    assert (failure["kind"], server.tries[ONE], len(outcomes(run))) == (kind, 1, 1)
    assert kept in json.dumps(failure)


@pytest.mark.parametrize(
    "message",
    [
        "Rate limit reached: Limit 30000, Used 29000, Requested 4100.",
        "Too many tokens, please wait.",
        "Input tokens per minute exceed the configured limit.",
    ],
)
def test_a_rate_limit_that_will_pass_is_retried(ask, server, message):
    server.script = only(error(429, message), times=1)
    assert (ask(*T3).returncode, server.tries[ONE]) == (0, 2)


@pytest.mark.parametrize(("prompt", "found"), [("Which one? ", ["cut_prompts"]), ("कौन सा? ", [])])
def test_a_quarter_of_our_count_is_a_cut_prompt_unless_tokenizers_differ_that_much(small, prompt, found):
    task = next(small.index())
    task.prompt_tokens = 7889
    reply = Response(task_id=task.task_id, response="B", usage={"prompt_tokens": 2050})
    info = RunInfo(suite_id="", source="file", model="m")
    assert list(doubts(info, task, reply, lambda: [user(prompt * 2000)])) == found


def test_a_stated_context_is_warned_of_before_and_after(ask, server, run):
    server.script = only(completion(RIGHT, usage={"prompt_tokens": 400, "completion_tokens": 1700}))
    assert "--context" not in ask("--dry-run", "--context", 4096, "--max-tokens", 2000).stderr
    result = ask("--context", 2048, "--max-tokens", 2000)
    assert f"in {TASKS} of {TASKS} tasks, the prompt and the output limit" in result.stderr
    assert "in 1 of the replies, prompt and reply together exceed" in result.stderr
    assert "all agree" in verify_run(run)


def test_a_system_message_is_sent_and_frozen(ask, call, server, run, small, tmp_path):
    ask(*T3, "--system", "Be brief.")
    system = {"role": "system", "content": "Be brief."}
    assert [body["messages"][:-1] for body in server.bodies] == [[system]] * 2
    assert json.loads((run / "run.json").read_text())["system"] == "Be brief."
    call("run", small.folder, "-o", tmp_path / "b", "--model", "m", "--batch", "--system", "Be brief.")
    assert lines(tmp_path / "b/batch/requests-1.jsonl")[0]["body"]["messages"][0] == system


def test_a_stream_is_stored_as_the_whole_reply_would_be(ask, server, run):
    thought = {"choices": [{"delta": {"content": None, "reasoning_content": "Hm."}}]}
    usage = {"choices": [], "usage": {"completion_tokens": 9}}
    server.script = only(
        streamed(thought, "\ud83d", "\ude00\u2028", RIGHT[:5], RIGHT[5:], STOP, usage, "[DONE]")
    )
    assert ask(*T3, "--stream").returncode == 0
    line = stored(run)
    assert (line["response"], line["reasoning"]) == ("\U0001f600\u2028" + RIGHT, "Hm.")
    assert (line["finish_reason"], line["usage"], line["model"]) == ("stop", usage["usage"], "served-model")
    assert line["request"] == {"model": "m", "stream": True, "stream_options": {"include_usage": True}}
    assert server.bodies[0]["stream"] is True
    assert list(outcomes(run).values()) == ["correct"] * 2  # the other reply came whole


@pytest.mark.parametrize(
    "events",
    [[DRAFT], [DRAFT, {"error": {"message": "upstream died"}}, "[DONE]"], [DRAFT, 7, STOP], ["[DONE]"]],
)
def test_a_stream_that_breaks_off_is_no_reply(ask, server, run, events):
    server.script = only(streamed(*events))
    assert (ask(*T3, "--stream", "--retries", 1).returncode, server.tries[ONE]) == (1, 2)
    assert ONE not in outcomes(run)


def test_a_stream_that_is_done_is_finished_though_its_connection_stays_open(ask, server, run):
    server.may_close.clear()
    status, body, headers = streamed(RIGHT, STOP, "[DONE]")
    server.script = lambda *_: (status, body, headers | {"Content-Length": len(body) + 1})
    assert ask(*T3, "--stream", "--timeout", 60, "--retries", 0).returncode == 0
    assert outcomes(run)[ONE] == "correct"


@pytest.mark.parametrize(
    "message",
    [
        "The input (9000 tokens) is longer than the model's context length (4096 tokens).",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
        "input length and `max_tokens` exceed context limit: 199000 + 8000 > 200000",
        "Input tokens exceed the configured limit of 272000 tokens.",
        "Your request exceeded model token limit: 8192",
    ],
)
def test_too_long_has_many_wordings(message):
    assert failure_of(("", 0), 400, {"error": {"message": message}}).kind == "too_long"


def reply_of(case, answer):
    """What a case of cases/servers.json sends for a task with this answer."""

    def filled(value):
        text = json.dumps(value).replace("@ANSWER@", json.dumps(answer)[1:-1])
        return text.replace("@N", ", ".join(NUMBER.findall(answer)))

    if "body" in case:
        return case.get("status", 200), filled(case["body"]).encode(), {}
    events = (event if isinstance(event, str) else f"data: {filled(event)}" for event in case["events"])
    return 200, "".join(f"{event}\n\n" for event in events).encode(), STREAM


@pytest.mark.parametrize("case", [case for case in CASES if "suite" not in case])
def test_a_reply_that_is_not_what_it_seems(ask, server, run, case):
    server.script = lambda task_id, tries: reply_of(case, server.answers[task_id])
    few = () if "--budget" in case.get("flags", ()) else (*T3, "--retries", 1)
    result = ask(*few, *case.get("flags", ()), *(["--stream"] if "events" in case else []))
    scored = list(outcomes(run).values()) if (run / "scores.jsonl").exists() else []
    kinds = [line["kind"] for line in lines(run / "errors.jsonl")] if (run / "errors.jsonl").exists() else []
    holds = {
        "too_long": kinds == ["too_long"] * 2 and len(server.asked) == 2,
        "truncated": scored == ["truncated"] * 2,
        "error or warning": "no text at all" in result.stderr,
        "not correct": "correct" not in scored and len(scored + kinds) == 2,
        "at most 5 requests": 3 <= len(server.asked) <= 5,
    }
    assert holds[case["want"]], (scored, kinds, result.stderr)


@pytest.mark.parametrize("case", [case for case in CASES if "suite" in case], ids=lambda case: case["about"])
def test_a_reply_that_is_easily_misread(call, direct, ladder, run, case):
    """`want` holds for every score, or for every error."""
    suite = direct if case["suite"] == "ladder-depth" else FrozenSuite(ladder)
    flags = ("--api", case["api"], "--model", "m", "--max-tokens", 100, "--limit", 2, *case["flags"])
    with serving(suite) as server:
        server.script = lambda task_id, tries: reply_of(case, server.answers[task_id])
        call("run", suite.folder, "-o", run, "--base-url", server.url, *flags)
    rows = lines(run / ("errors.jsonl" if "kind" in case["want"] else "scores.jsonl"))
    assert len(server.asked) == 2
    assert {tuple(row[name] for name in case["want"]) for row in rows} == {tuple(case["want"].values())}


CALL = {"type": "function_call", "name": "answer", "arguments": RIGHT}
CALL_IN_A_STREAM = {"choices": [{"delta": {"tool_calls": [CALL]}}]}


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        ("chat", completion(None, "tool_calls", tool_calls=[CALL])),
        ("chat", completion(None, "stop", tool_calls=[CALL])),
        ("chat", streamed(CALL_IN_A_STREAM, STOP, "[DONE]")),
        ("responses", (200, {"status": "completed", "output": [CALL]}, {})),
        ("anthropic", (200, {"stop_reason": "tool_use", "content": [{"type": "tool_use"}]}, {})),
    ],
)
def test_an_answer_in_a_tool_call_is_unparsed_and_the_warning_says_why(ask, server, run, api, reply):
    server.script = lambda *_: reply
    result = ask(*T3, "--api", api, "--max-tokens", 50)
    assert list(outcomes(run).values()) == ["unparsed"] * 2
    assert ("tool calls are not read" in result.stderr, "no text at all" in result.stderr) == (True, False)
    assert "all agree" in verify_run(run)


def test_a_deadline_in_a_context_is_no_prompt_too_long():
    assert failure_of(("", 0), 500, {"error": "context deadline exceeded"}).kind == "transient"
