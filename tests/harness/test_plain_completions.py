"""`--api completions`, and the key's probability from a server that echoes the prompt."""

import json
import math
import re

import pytest
from harness.loopback import error, serving, streamed
from harness.small import lines, outcomes, summary

from benchfck.measuring.run.providers.key_chance import key_span
from benchfck.measuring.run.scoring.verify_run import verify_run

# OpenAI's client says so of this API, which other servers keep.
pytestmark = pytest.mark.filterwarnings("ignore:deprecated:DeprecationWarning")
PREFILL = '{"output": ['


def continuation(text, **more):
    return 200, {"choices": [{"text": text, "finish_reason": "stop", **more}]}, {}


def echo(prompt, pattern=r"[\s\S]", spoil=lambda values: values):
    """As vLLM does. A token costs 0.01 for each of its characters, and the model then writes a 7."""
    tokens = ["<s>", *re.findall(pattern, prompt), "7"]
    values = [None, *(-0.01 * len(token) for token in tokens[1:])]
    return continuation(f"{prompt}7", logprobs={"tokens": tokens, "token_logprobs": spoil(values)})


@pytest.fixture
def server(direct):
    def script(task_id, _):
        body = server.bodies[-1]
        right = continuation(server.answers[task_id].removeprefix(PREFILL))
        return server.echo(body["prompt"]) if body.get("echo") else right

    with serving(direct) as server:
        server.script, server.echo = script, echo
        yield server


@pytest.fixture
def ask(call, direct, server, run):
    flags = "--api", "completions", "--model", "m", "--base-url", server.url, "--concurrency", 1
    return lambda *more: call("run", direct.folder, "-o", run, *flags, *more)


def prompt_of(direct, task_id):
    return next(task.prompt for task in direct.tasks() if task.task_id == task_id)


def test_the_turns_are_sent_as_one_text_that_ends_in_the_prefill(ask, call, server, direct, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-secret-key")
    assert ask().returncode == 0
    prompt = f"{prompt_of(direct, server.asked[0])}\n\n{PREFILL}"
    assert server.bodies[0] == {"model": "m", "prompt": prompt, "max_tokens": 32, "stop": ["\n\n"]}
    assert (server.apis, server.headers[0]["Authorization"]) == ({"completions"}, "Bearer a-secret-key")
    assert (list(outcomes(run).values()), summary(run)["continued_prefill"]) == (["correct"] * 12, 12)
    assert json.loads((run / "run.json").read_text())["plain"] is True
    assert "all agree" in verify_run(run)
    assert prompt.replace("\n", "\n  | ") in call("trace", run, server.asked[0]).stdout


def test_without_a_prefill_the_blank_line_before_the_answer_does_not_stop_it(ask, server, direct):
    ask("--limit", 1, "--no-prefill", "--max-completion-tokens", 9, "--system", "Be brief.")
    prompt = f"Be brief.\n\n{prompt_of(direct, server.asked[0])}"
    assert server.bodies == [{"model": "m", "prompt": prompt, "max_tokens": 9}]


def test_a_stream_is_joined(ask, server, run):
    pieces = [{"choices": [{"text": text}]} for text in ("1", "7]", "}")]
    server.script = lambda *_: streamed(
        *pieces, {"choices": [{"text": "", "finish_reason": "stop"}]}, "[DONE]"
    )
    ask("--limit", 1, "--stream")
    assert [(r["response"], r["finish_reason"]) for r in lines(run / "responses.jsonl")] == [("17]}", "stop")]


@pytest.mark.parametrize(
    ("pattern", "others"),
    [(r"[\s\S]", ""), (r" \[\d|[\s\S]", " ["), (r"\]\}\n\n|[\s\S]", "\n\n")],
    ids=["letters", "joined to the prefill", "joined to the blank line"],
)
def test_the_chance_is_that_of_the_tokens_that_hold_the_key(ask, server, run, pattern, others):
    server.echo = lambda prompt: echo(prompt, pattern)
    assert ask("--key-probability", "--stream", "--temperature", 0, "--param", "lora_path=a").returncode == 0
    for reply in lines(run / "responses.jsonl"):
        assert reply["key_logprob"] == pytest.approx(-0.01 * len(reply["response"] + others))
    keyed, asked = server.bodies[:2]
    assert keyed["prompt"] == asked["prompt"] + server.answers[server.asked[0]].removeprefix(PREFILL) + "\n\n"
    assert (keyed["lora_path"], keyed["temperature"], "stream" in keyed) == ("a", 1, False)
    assert "key_probability was true" in ask("--temperature", 0, "--param", "lora_path=a").stderr


@pytest.mark.parametrize(
    "reply",
    [
        lambda _: continuation("7"),
        lambda _: continuation("7", logprobs={"content": [{"token": "7", "logprob": -0.1}]}),
        lambda prompt: continuation(prompt, logprobs={"tokens": [prompt[-6:]], "token_logprobs": [-0.1]}),
        lambda prompt: echo(prompt, spoil=lambda values: [None] * (len(values) - 1) + [-0.1]),
        lambda prompt: echo(prompt, spoil=lambda values: [math.nan] * len(values)),
        lambda prompt: echo(prompt, spoil=lambda values: values[1:]),
        lambda _: error(500, "Only no echo is supported"),
    ],
)
def test_a_server_that_echoes_no_chances_gets_an_error_and_never_a_number(ask, server, run, reply):
    server.echo = reply
    result = ask("--key-probability")
    assert (result.returncode, len(server.asked), lines(run / "responses.jsonl")) == (1, 1, [])
    assert "cannot give the key's probability" in result.stderr
    assert ask().returncode == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--api", "chat", "--plain"], "--plain needs --api transformers"),
        (["--api", "chat", "--key-probability"], "--key-probability needs --api transformers"),
        (["--key-probability", "--token-budget", 9000], "each prompt twice"),
        (["--param", "echo=true"], "only the reply is read"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_sent(ask, server, flags, words):
    result = ask(*flags)
    assert (result.returncode, words in result.stderr, server.asked) == (2, True, [])


def test_a_task_that_allows_working_has_no_key_probability(call, small, server, run):
    flags = "--api", "completions", "--model", "m", "--base-url", server.url, "--key-probability"
    result = call("run", small.folder, "-o", run, *flags)
    assert (result.returncode, "the answer alone" in result.stderr, run.exists()) == (2, True, False)


def test_a_key_is_found_in_tokens_that_split_its_letters():
    tokens = [bytes([byte]) for byte in "الجواب: ب\n\nالجواب: ب\n\n".encode()]
    span = key_span(tokens, lambda part: b"".join(part).decode(errors="replace"), "ب\n\nالجواب:", " ب")
    assert span == slice(len(tokens) - 4, len(tokens) - 2)
