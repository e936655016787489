"""The Responses and Messages APIs, through their vendors' clients, against loopback."""

import json
from typing import get_args

import pytest
from harness import vendors
from harness.loopback import STREAM, serving, streamed
from harness.small import lines, outcomes, summary
from harness.test_endpoint_runs import ONE, RIGHT, stored
from harness.test_servers import DRAFT

from benchfck.measuring.run.budget import dollars_spent
from benchfck.measuring.run.scoring.verify_run import verify_run
from benchfck.measuring.run.store.stored_run import StoredRun

ONLY_ONE = ("--family", "T3", "--encoding", "E0", "--tier", 0, "--max-tokens", 500)
OTHER_APIS = pytest.mark.parametrize("api", ["responses", "anthropic"])
# What a draft that holds the right answer comes to. None is no reply.
STOP_REASONS = {
    "end_turn": "correct",
    "stop_sequence": "correct",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "tool_use": "unparsed",
    "pause_turn": "truncated",
    "refusal": "refused",
    "schema_enforcement_failed": None,
}
STATUSES = {"completed": "correct", "incomplete": "truncated"} | dict.fromkeys(
    ("failed", "in_progress", "cancelled", "queued")
)
INCOMPLETE_REASONS = {"content_filter": "refused"} | dict.fromkeys(
    ("max_output_tokens", "max_messages", "steered", "reasoning_deadline_exceeded"), "truncated"
)


@pytest.fixture
def outcome_of(ask, server, run):
    def outcome(api, reply, *more):
        server.script = lambda *_: reply
        ask("--api", api, *ONLY_ONE, "--retries", 0, *more)
        assert (server.apis, server.asked) == ({api}, [ONE])
        return outcomes(run)[ONE] if (run / "scores.jsonl").exists() else None

    return outcome


@OTHER_APIS
@pytest.mark.parametrize("stream", [False, True])
def test_thinking_is_stored_apart_and_counted(outcome_of, run, api, stream):
    reply = vendors.REPLIES[api](RIGHT, thinking='Is it {"output": [1]}?', thought=91, stream=stream)
    assert outcome_of(api, reply, "--price", "1e6,1e6", *["--stream"] * stream) == "correct"
    line, totals = stored(run), summary(run)
    assert (line["response"], line["reasoning"]) == (RIGHT, 'Is it {"output": [1]}?')
    assert (line["finish_reason"], line["model"], line["request"].get("stream", False)) == (
        ("stop", "served-model", stream)
    )
    assert [totals[f"{name}_tokens"] for name in ("prompt", "completion", "reasoning")] == [400, 100, 91]
    assert totals["dollars"] == 400 + 200 / 4 + 100  # 200 tokens were written to the cache
    assert "all agree" in verify_run(run)


def test_each_api_is_sent_its_own_names_and_nothing_else(ask, server, small, tmp_path):
    flags = (*ONLY_ONE, "--reasoning-effort", "low", "--system", "Be brief.")
    question = {"role": "user", "content": next(t.prompt for t in small.tasks() if t.task_id == ONE)}
    for api, more in (("responses", ("--param", 'reasoning={"summary": "auto"}')), ("anthropic", ())):
        server.script = lambda *_, api=api: vendors.REPLIES[api](RIGHT)
        assert ask("--api", api, *flags, *more, "-o", tmp_path / api).returncode == 0
    assert server.bodies == [
        {
            "model": "m",
            "input": [{"role": "system", "content": "Be brief."}, question],
            "max_output_tokens": 500,
            "reasoning": {"effort": "low", "summary": "auto"},
            "store": False,
        },
        {
            "model": "m",
            "system": "Be brief.",
            "messages": [question],
            "max_tokens": 500,
            "output_config": {"effort": "low"},
        },
    ]


def test_the_vendor_keeps_no_task_unless_the_user_says_so(ask, server, run, tmp_path):
    server.script = lambda *_: vendors.responses(RIGHT)
    ask("--api", "responses", *ONLY_ONE)
    ask("--api", "responses", *ONLY_ONE, "--param", "store=true", "-o", tmp_path / "kept")
    assert [body["store"] for body in server.bodies] == [False, True]
    assert stored(run)["request"]["store"] is False
    assert "store" not in json.loads((run / "run.json").read_text())["settings"]


@pytest.mark.parametrize(("limit", "stream"), [(21_333, False), (64_000, True)])
def test_a_reply_that_may_take_over_ten_minutes_is_streamed_from_anthropic(outcome_of, server, limit, stream):
    assert (
        outcome_of("anthropic", vendors.anthropic(RIGHT, stream=stream), "--max-tokens", limit) == "correct"
    )
    assert server.bodies[0].get("stream", False) == stream


BUSY = {
    "type": "error",
    "error": {"type": "too_many_requests", "code": "rate_limit_exceeded", "message": "Wait."},
}
BROKEN = {"type": "error", "error": {"type": "server_error", "message": "It broke."}}
CREATED = {"type": "response.created", "response": {"output": []}}


@pytest.mark.parametrize(
    ("api", "events", "is_free"),
    [
        ("responses", [CREATED, BUSY], True),
        ("responses", [CREATED, {"type": "response.failed", "response": {"error": BUSY["error"]}}], True),
        (
            "responses",
            [CREATED, {"type": "response.output_item.added", "item": {"type": "reasoning"}}, BUSY],
            False,
        ),
        ("responses", [CREATED, BROKEN], False),  # it may have thought for minutes, unseen
        (
            "chat",
            [{"choices": [{"delta": {"role": "assistant", "content": ""}}]}, {"error": {"code": 429}}],
            True,
        ),
        ("chat", ["So far", {"error": {"code": 429}}], False),
        ("anthropic", [{"type": "message_start"}, {"error": {"type": "overloaded_error"}}], True),
        ("anthropic", [{"type": "content_block_start"}, {"error": {"type": "overloaded_error"}}], False),
    ],
)
def test_a_stream_that_is_turned_away_before_any_output_is_free(outcome_of, run, api, events, is_free):
    assert outcome_of(api, streamed(*events), "--stream", "--price", "1,1") is None
    assert (dollars_spent(StoredRun(run)) == 0) == is_free


def test_every_stop_reason_in_the_clients_types_is_tested_here():
    from anthropic.types import StopReason
    from openai.types.responses import ResponseStatus
    from openai.types.responses.response import IncompleteDetails

    reasons, _ = get_args(IncompleteDetails.model_fields["reason"].annotation)
    assert set(get_args(StopReason)) <= STOP_REASONS.keys()
    assert set(get_args(ResponseStatus)) <= STATUSES.keys()
    assert set(get_args(reasons)) <= INCOMPLETE_REASONS.keys()


@pytest.mark.slow
@pytest.mark.parametrize(("reason", "outcome"), [*STOP_REASONS.items(), (None, "truncated")])
def test_a_stop_reason_of_anthropic(outcome_of, reason, outcome):
    assert outcome_of("anthropic", vendors.anthropic(DRAFT, reason, stream=True)) == outcome


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "reason", "outcome"),
    [(status, None, outcome) for status, outcome in STATUSES.items()]
    + [("incomplete", reason, outcome) for reason, outcome in INCOMPLETE_REASONS.items()],
)
def test_a_status_of_responses(outcome_of, status, reason, outcome):
    assert outcome_of("responses", vendors.responses(DRAFT, status, reason)) == outcome


@OTHER_APIS
def test_an_unknown_stop_reason_is_no_finished_reply(outcome_of, api):
    status, body, headers = vendors.REPLIES[api](DRAFT)
    assert outcome_of(api, (status, body | {"status": "new", "stop_reason": "new"}, headers)) == "truncated"


@pytest.mark.slow
@pytest.mark.parametrize(("api", "cut"), [("responses", 1), ("anthropic", 2)])
@pytest.mark.parametrize("error", ["", 'event: error\ndata: {"type": "error", "message": "Overloaded"}\n\n'])
def test_a_stream_that_breaks_off_is_no_reply_and_may_have_been_billed(outcome_of, run, api, cut, error):
    _, events, _ = vendors.REPLIES[api](RIGHT, stream=True, cut=cut)
    assert outcome_of(api, (200, events + error.encode(), STREAM), "--stream") is None
    assert ("Overloaded" if error else "stopped before") in lines(run / "errors.jsonl")[0]["message"]
    assert len(lines(run / "tries.jsonl")) == 1


@OTHER_APIS
def test_a_stream_is_finished_by_its_last_event(outcome_of, server, api):
    server.may_close.clear()
    _, events, _ = vendors.REPLIES[api](RIGHT, stream=True)
    reply = 200, events, STREAM | {"Content-Length": len(events) + 1}
    assert outcome_of(api, reply, "--stream", "--timeout", 60) == "correct"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["", "/v1/", "/v1/messages"])
def test_anthropics_address_may_end_in_v1_or_not(outcome_of, server, run, ending):
    root = server.url.removesuffix("/v1")
    assert outcome_of("anthropic", vendors.anthropic(RIGHT), "--base-url", root + ending) == "correct"
    assert json.loads((run / "run.json").read_text())["base_url"] == root


@pytest.mark.parametrize(
    ("api", "key"), [("chat", "for-openai"), ("responses", "for-openai"), ("anthropic", "for-anthropic")]
)
def test_a_server_gets_the_apis_key_and_no_other_header_from_the_environment(
    outcome_of, server, monkeypatch, api, key
):
    for vendor in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{vendor}_API_KEY", f"for-{vendor.lower()}")
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "private")
    assert outcome_of(api, vendors.REPLIES[api](RIGHT)) == "correct"
    sent = str(server.headers[0])
    assert ("private" in sent, sent.count("for-"), key in sent) == (False, 1, True)


@pytest.mark.parametrize(("api", "more"), [("anthropic", True), ("transformers", False)])
def test_a_missing_extra_gets_its_command(call, small, server, run, monkeypatch, api, more):
    monkeypatch.setattr("benchfck.measuring.run.providers.apis.find_spec", lambda name: None)
    flags = ("--base-url", server.url, "--max-tokens", 9) if more else ()
    result = call("run", small.folder, "-o", run, "--model", "m", "--api", api, *flags)
    assert (result.returncode, f'pip install ".[{api}]"' in result.stderr, run.exists()) == (2, True, False)


@pytest.mark.slow
@OTHER_APIS
def test_an_adaptive_run_stops_at_its_budget_and_resumes(call, direct, run, api):
    with serving(direct) as server:
        server.script = lambda task_id, _: vendors.REPLIES[api](server.answers[task_id])
        command = ["run", direct.folder, "-o", run, "--api", api, "--model", "m", "--base-url", server.url]
        command += ["--adaptive", 6, "--max-tokens", 10, "--price", "0,1e5", "--budget"]
        assert "stopped at the budget" in call(*command, 3).stderr
        assert len(server.asked) == 3
        assert call(*command, 7).returncode == 0
    assert "6 choices" in verify_run(run)
